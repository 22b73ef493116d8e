"""Writing executed notebooks: the same bytes for the same run, and nobody's work lost."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mlfound_utils.files import back_up, replace_file, replace_files
from mlfound_utils.jupyter import WIDGET_VIEW
from mlfound_utils.runner.notebook import (
    PACKAGED,
    STAMP,
    Notebook,
    fingerprint,
    read_if_notebook,
    tags,
    unedited_result_of,
)
from mlfound_utils.runner.vector_figures import plan_pdfs, take_pdfs


def save_in_place(result: NotebookNode, source: Notebook) -> bool:
    """Store the result in its source unless that has changed meanwhile, and say whether it was."""
    content = _stable_bytes(result)
    if not (source.path.is_file() and source.path.read_bytes() == source.stored):
        return False
    replace_file(source.path.resolve(), content)
    return True


def save_result(
    result: NotebookNode, source: str, path: Path, pdf: bool = False
) -> Iterator[tuple[Path, Path]]:
    """Write the notebook and its figures, yielding each file that had to be backed up, and where.

    None is needed for the same cells, or for an unedited result of this ``source`` or the package.
    """
    earlier, pdfs = read_if_notebook(path), take_pdfs(result) if pdf else {}
    result.metadata[STAMP] = {"source": source, "fingerprint": fingerprint(result)}
    same_cells = earlier.cells and fingerprint(earlier) == fingerprint(result)
    if path.exists() and not (same_cells or unedited_result_of(earlier) in (source, PACKAGED)):
        yield path, back_up(path)
    changes: dict[Path, bytes | None] = {path: _stable_bytes(result)}

    folder, images = path.with_name(f"{path.stem}-figures"), _images(result)
    figures = {folder / f"figure-{n:02}.png": image for n, image in enumerate(images, start=1)}
    drawn_by_a_run = {*images, *_images(earlier)}
    for old in sorted({*folder.glob("figure-[0-9][0-9].png"), *filter(Path.exists, figures)}):
        if old.read_bytes() not in drawn_by_a_run:
            yield old, back_up(old)
        if old not in figures:
            changes[old] = None
    if pdf:
        yield from plan_pdfs(pdfs, folder, changes)
    replace_files(changes | figures)


def _images(notebook: NotebookNode) -> list[bytes]:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [
        b64decode(out.data["image/png"]) for out in outputs if "image/png" in out.get("data", {})
    ]


def _stable_bytes(notebook: NotebookNode) -> bytes:
    """The notebook, stripped of all that differs between two identical runs."""
    for key in ("papermill", "widgets"):
        notebook.metadata.pop(key, None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in notebook.cells:
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        if not tags(cell):
            cell.metadata.pop("tags", None)
        if cell.cell_type == "code":
            cell.outputs = _stable_outputs(cell.outputs)
    return (nbformat.writes(notebook) + "\n").encode()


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
