"""Sphinx settings for the book. The source folder is the root of the repository."""

import re
import sys
from importlib.metadata import version as version_of
from pathlib import Path

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "book"))

project = html_title = "mlfound"
author = "the mlfound contributors, after the report by T. Cunha (2023)"
root_doc = "README"
include_patterns = ["README.md", "notebooks/**", "docs/**", "data/README.md", "book/*.*"]
exclude_patterns = ["**/.ipynb_checkpoints", "notebooks/**/build", "notebooks/build"]
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.mathjax", "sphinx.ext.napoleon"]
extensions += ["sphinx.ext.githubpages", "indexes", "lessons", "links"]

nb_execution_mode = "off"
myst_enable_extensions = ["amsmath", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
autodoc_default_options = {"members": True, "inherited-members": "BaseException, BaseEstimator"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
# The usual style would take one of two names on a line for the type of the other.
napoleon_custom_sections = [("Attributes", "params_style")]
strip_signature_backslash = True  # or coef_ would lose its underscore

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "home_page_in_toc": True,
    "navbar_persistent": [],  # the sidebar already has a search box
}
html_context = {"default_mode": "auto"}
html_show_copyright = html_copy_source = html_use_index = html_domain_indices = False
html_static_path = [str(ROOT / "build/mathjax/tex-svg-full.js"), "book.css", "book.js"]
html_search_scorer = str(ROOT / "book/search.js")
html_show_search_summary = False  # excerpts would be raw TeX, and cannot be fetched from file://
mathjax_path = "tex-svg-full.js"
html_css_files, html_js_files = ["book.css"], ["book.js"]


def contents() -> str:
    """The navigation, in the order of the start page and of the README's table."""
    start = nbformat.read(ROOT / "notebooks/index.ipynb", as_version=4)
    parts = {"Start": ["notebooks/index", "book/run"]}
    for section in "\n".join(cell.source for cell in start.cells).split("\n### ")[1:]:
        links = re.findall(r"^\| \[.*?\]\((.*?)\.ipynb\)", section, flags=re.MULTILINE)
        parts[section.splitlines()[0]] = [f"notebooks/{link}" for link in links]
    table = (ROOT / "README.md").read_text(encoding="utf-8").partition("## The manual")[2]
    parts["Look up"] = ["book/terms", "book/results", "book/api"]
    parts["Manual"] = re.findall(r"\]\((.*?)\.md\)", table)
    return "".join(
        "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```\n"])
        for caption, pages in parts.items()
    )


def prepare(app: Sphinx, name: str, source: list[str]) -> None:
    if name == root_doc:
        source[0] += contents()
    elif name == "book/run":
        source[0] = source[0].replace("WHEEL", f"mlfound-{version_of('mlfound')}-py3-none-any.whl")


def keep_tags(app: Sphinx, page: nodes.document) -> None:
    """Sphinx would wrap a formula with a matrix in ``split``, where MathJax refuses a tag."""
    for formula in page.findall(nodes.math_block):
        if "\\tag" in formula.astext():
            formula[:] = [nodes.Text(rf"\[{formula.astext()}\]")]
            formula["nowrap"] = formula["no-wrap"] = True


def skip_foreign(app: Sphinx, kind: str, name: str, member: object, *_: object) -> bool | None:
    """What the estimators inherit from libraries is documented there."""
    module = getattr(member, "__module__", "mlfound") or ""
    return name.endswith("_request") or not module.startswith("mlfound") or None


def setup(app: Sphinx) -> None:
    app.connect("source-read", prepare)
    app.connect("doctree-read", keep_tags)
    app.connect("autodoc-skip-member", skip_foreign)
