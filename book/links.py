"""Links from a lesson's names to the reference, and from both to the package's source."""

import ast
import inspect
import re
from collections.abc import Iterator
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from mlfound_utils.resources import PACKAGE
from mlfound_utils.runner.notebook import Notebook

PATH = re.compile(r"mlfound_utils/[\w/]+\.py")
#: In highlighted code, a name that is no attribute, with the attribute that may follow it.
CODE_NAME = re.compile(
    r'(?<!<span class="o">\.</span>)<span class="n">(\w+)</span>'
    r'(?:<span class="o">\.</span><span class="n">(\w+)</span>)?(?!<span class="o">=</span>)'
)
PROSE_NAME = re.compile(
    r'<code class="docutils literal[^"]*"><span class="pre">([\w.]+)</span></code>'
)


def page_of(path: Path) -> str:
    return f"source/{path.relative_to(PACKAGE).with_suffix('').as_posix()}"


def source_of(domain: str, found: dict[str, str]) -> str | None:
    """The address of a definition, from the reference."""
    thing = reduce(
        lambda owner, name: getattr(owner, name, None),
        found["fullname"].split("."),
        import_module(found["module"]),
    )
    thing = inspect.unwrap(getattr(thing, "fget", None) or getattr(thing, "func", thing))
    if not (inspect.isroutine(thing) or inspect.isclass(thing)):
        return None
    path, line = Path(inspect.getfile(thing)).resolve(), inspect.getsourcelines(thing)[1]
    return f"../{page_of(path)}.html#line-{line}" if path.is_relative_to(PACKAGE) else None


def source_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    for path in PACKAGE.rglob("*.py"):
        if path.parent.name != "runner":
            title, text = (
                path.relative_to(PACKAGE.parent).as_posix(),
                path.read_text(encoding="utf-8"),
            )
            code = app.builder.highlighter.highlight_block(text, "python", linespans="line")
            yield page_of(path), {"title": title, "body": f"<h1>{title}</h1>{code}"}, "page.html"


def link_paths(app: Sphinx, page: nodes.document) -> None:
    """A file of the package, named in backticks or as the target of a link, leads to its page."""

    def link(path: str, *content: nodes.Node) -> nodes.reference:
        address = app.builder.get_relative_uri(app.env.docname, page_of(PACKAGE.parent / path))
        return nodes.reference("", "", *content, refuri=address, internal=True)

    for node in list(page.findall(nodes.Element)):
        if found := PATH.search(node.get("reftarget", "")):
            node.replace_self(link(found[0], *node.children))
        elif isinstance(node, nodes.literal) and PATH.fullmatch(node.astext()):
            node.parent.replace(node, link(node.astext(), node.deepcopy()))


def names_in(notebook: Notebook, documented: dict[str, str]) -> dict[str, str]:
    """The full name in the package of each name that a lesson imports, or could mean."""
    cells = [cell.source for cell in notebook.content.cells if cell.cell_type == "code"]
    imported, own = {}, set()
    for node in ast.walk(ast.parse("\n".join(cells))):
        match node:
            case ast.ImportFrom(str(module), names):
                imported |= {name.asname or name.name: f"{module}.{name.name}" for name in names}
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                own.add(name)
            case ast.arg(name):
                own.add(name)
    # Prose may mention a class, or a function with a compound name, that the code never uses.
    mentioned = {
        full.rpartition(".")[2]: full
        for full, kind in documented.items()
        if kind == "class" or (kind == "function" and "_" in full.rpartition(".")[2])
    }
    return {name: full for name, full in (mentioned | imported).items() if name not in own}


def link_names(app: Sphinx, name: str, _: str, context: dict[str, Any], page: object) -> None:
    if not name.startswith("notebooks/"):
        return
    objects = app.env.domains["py"].objects
    documented = {full: entry.objtype for full, entry in objects.items() if not entry.aliased}
    known = names_in(Notebook.read(Path(app.env.doc2path(name))), documented)
    reference = app.builder.get_relative_uri(name, "book/api")

    def linked(html: str, first: str, *rest: str | None) -> str:
        start = known.get(first, "")
        for full in (".".join(filter(None, [start, *rest])), start):
            if start and full in documented:
                return f'<a class="api" href="{reference}#{objects[full].node_id}">{html}</a>'
        return html

    body = CODE_NAME.sub(lambda found: linked(found[0], *found.groups()), context["body"])
    context["body"] = PROSE_NAME.sub(lambda found: linked(found[0], *found[1].split(".")), body)


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.linkcode")
    app.config.linkcode_resolve = source_of
    app.connect("doctree-read", link_paths)
    app.connect("html-page-context", link_names)
    app.connect("html-collect-pages", source_pages)
