"""Writing executed notebooks: the same bytes for the same run, and never half a file."""

from base64 import b64decode
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mlfound_utils.files import replace_file

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def save_notebook(notebook: NotebookNode, path: Path) -> None:
    """Write the notebook, stripped of all that differs between two identical runs."""
    for key in ("papermill", "widgets"):
        notebook.metadata.pop(key, None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in notebook.cells:
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
        elif "injected-parameters" in cell.metadata.tags and "id" in cell:
            cell.id = "injected-parameters"
        if cell.cell_type == "code":
            cell.outputs = _stable_outputs(cell.outputs)
    replace_file(path, (nbformat.writes(notebook) + "\n").encode())


def save_figures(notebook: NotebookNode, folder: Path) -> None:
    """Write the figures as ``figure-01.png`` onwards, and remove those of a longer earlier run."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    images = [out.data["image/png"] for out in outputs if "image/png" in out.get("data", {})]
    figures = {folder / f"figure-{n:02}.png": image for n, image in enumerate(images, start=1)}
    for path, image in figures.items():
        replace_file(path, b64decode(image))
    for stale in set(folder.glob("figure-[0-9][0-9].png")) - set(figures):
        stale.unlink()


def _stable_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    merged: list[NotebookNode] = []
    for output in outputs:
        # A stored widget is dead; without its view, a reader gets the picture beside it.
        output.get("data", {}).pop(WIDGET_VIEW, None)
        if merged and output.output_type == "stream" and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged
