"""A notebook as a page: its figures, its sliders, its download, and the way to JupyterLab."""

import json
import re
from base64 import b64decode
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any

import nbformat
from downloads import offer
from frames import controls_of, folder_of, has_slider
from nbformat import NotebookNode
from PIL import Image
from sphinx.application import Sphinx

from mlfound_utils.runner.notebook import Notebook, tags

#: What a lesson may tell its reader to do, that a page cannot.
NEEDS_A_KERNEL = re.compile(
    r"\b(run all|rerun|run th(at|is) cell|try other values|add a cell|cell of your own)\b", re.I
)


class Page:
    def __init__(self, app: Sphinx, name: str) -> None:
        self.notebook = Notebook.read(Path(app.env.doc2path(name)))
        self.site, self.up = Path(app.outdir), "../" * name.count("/")
        self.to_lab = f'<a href="{self.up}book/run.html">in JupyterLab</a>'

    def publish(self, place: str, content: bytes) -> str:
        """Put a file in the site, and return its address."""
        (self.site / place).parent.mkdir(parents=True, exist_ok=True)
        (self.site / place).write_bytes(content)
        return self.up + place

    def text(self) -> str:
        content = nbformat.from_dict(self.notebook.content)
        for cell in content.cells:
            if cell.cell_type == "markdown":
                self.rewrite_prose(cell)
            else:
                self.rewrite_code(cell)
        title, _, rest = content.cells[0].source.partition("\n")
        content.cells[0].source = f"{title}\n\n{self.toolbar()}\n{rest}"
        return nbformat.writes(content)

    def toolbar(self) -> str:
        blank = nbformat.from_dict(self.notebook.content)
        # The page already has the outputs, and they would add a third to the book's size.
        for cell in blank.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        offer(self.site, self.notebook.path.name, nbformat.writes(blank) + "\n")
        file = f"{self.up}downloads/{self.notebook.path.name}"
        items = [f'<a href="{file}" download>Download the notebook</a>', f"Run it {self.to_lab}"]
        if any("solution" in tags(cell) for cell in blank.cells):
            box = '<input type="checkbox" id="print-solutions" checked>'
            items.append(f"<label>{box} Include the solutions in print</label>")
        return f'<p class="toolbar">{"".join(f"<span>{item}</span>" for item in items)}</p>'

    def note(self, text: str) -> str:
        return f'<p class="in-lab">{text}</p>'

    def rewrite_prose(self, cell: NotebookNode) -> None:
        cell.source = re.sub(r"`(docs/[\w-]+\.md)`", r"[`\1`](/\1)", cell.source)
        if "answer" in tags(cell):
            cell.source = self.note(f"Write your answer on paper, or {self.to_lab}.")
        elif NEEDS_A_KERNEL.search(cell.source):
            note = self.note(f"A page cannot run code. For that, open the notebook {self.to_lab}.")
            paragraphs = cell.source.split("\n\n")
            first = next(n for n, text in enumerate(paragraphs) if NEEDS_A_KERNEL.search(text))
            # What a colon announces stays with it.
            paragraphs.insert(first + 1 + paragraphs[first].endswith(":"), note)
            cell.source = "\n\n".join(paragraphs)

    def rewrite_code(self, cell: NotebookNode) -> None:
        if title := re.match(r"# @title (.*)\n", cell.source):
            prompts = dict.fromkeys(["code_prompt_show", "code_prompt_hide"], f"Code: {title[1]}")
            cell.metadata.setdefault("mystnb", {}).update(prompts)
            cell.source = cell.source[title.end() :]
        if "feedback" in tags(cell):
            note = self.note(f"To have your function tried, write it {self.to_lab}.")
            cell.outputs = [nbformat.v4.new_output("display_data", {"text/html": note})]
        for output in cell.outputs:
            if "image/png" in output.get("data", {}):
                output.data = {"text/html": self.figure(cell, b64decode(output.data["image/png"]))}

    def figure(self, cell: NotebookNode, png: bytes) -> str:
        place = f"figures/{self.notebook.name}/{cell.metadata.name}"
        picture, webp = Image.open(BytesIO(png)), BytesIO()
        picture.save(webp, "webp", lossless=True)  # the same pixels in two fifths of the size
        address, alt = (
            self.publish(f"{place}.webp", webp.getvalue()),
            cell.metadata.mystnb.image.alt,
        )
        size = f'width="{picture.width}" height="{picture.height}"'
        image = f'<img src="{address}" alt="{escape(alt)}" {size}>'
        if not has_slider(cell):
            return f'<figure class="plot">{image}</figure>'
        cache = folder_of(self.notebook)
        for frame in (cache / cell.metadata.name).iterdir():
            self.publish(f"{place}/{frame.name}", frame.read_bytes())
        caption = self.caption(controls_of(cache)[cell.metadata.name])
        return f'<figure class="plot" data-frames="{self.up}{place}">{caption}{image}</figure>'

    def caption(self, controls: list[dict[str, Any]]) -> str:
        """The sliders, and for print or a page without scripts, the setting that is shown."""
        rows, shown = [], []
        for control in controls:
            name, labels, default = escape(control["name"]), control["labels"], control["default"]
            value = escape(labels[default])
            rows.append(
                f'<label><span>{name}</span><input type="range" min="0" max="{len(labels) - 1}" '
                f'value="{default}" autocomplete="off" aria-label="{name}" '
                f'data-labels="{escape(json.dumps(labels))}"><output>{value}</output></label>'
            )
            shown.append(f"{name} = {value}")
        if any(control["thinned"] for control in controls):
            rows.append(self.note(f"There are more positions {self.to_lab}."))
        still = f"Shown at {', '.join(shown)}. The other settings can be tried {self.to_lab}."
        return (
            f'<figcaption><div class="sliders" hidden>{"".join(rows)}</div>'
            f'<p class="setting">{still}</p></figcaption>'
        )


def prepare(app: Sphinx, name: str, source: list[str]) -> None:
    if name.startswith("notebooks/"):
        source[0] = Page(app, name).text()


def setup(app: Sphinx) -> None:
    app.connect("source-read", prepare)
