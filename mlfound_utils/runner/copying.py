"""A working copy of the course's notebooks."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mlfound_utils.resources import NOTEBOOKS
from mlfound_utils.runner.catalogue import notebooks_in


def copy_course(folder: Path, *, solutions: bool) -> tuple[list[Path], list[Path]]:
    """Copy the notebooks, and return those written and those left alone because they exist."""
    written, kept = [], []
    for source in notebooks_in(NOTEBOOKS):
        notebook, path = nbformat.read(source, as_version=4), folder / source.relative_to(NOTEBOOKS)
        if not solutions:
            notebook.cells = [blank for cell in notebook.cells for blank in _for_students(cell)]
        content = (nbformat.writes(notebook) + "\n").encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            file = path.open("xb")
        except FileExistsError:
            kept.append(path)
            continue
        try:
            with file:
                file.write(content)
        except BaseException:
            # Half a notebook would pass for the user's own on the next copy.
            path.unlink()
            raise
        written.append(path)
    return written, kept


def _for_students(cell: NotebookNode) -> list[NotebookNode]:
    if "solution" not in cell.metadata.get("tags", []):
        return [cell]
    return [nbformat.v4.new_code_cell("# Your answer", id=cell.id)] * (cell.cell_type == "code")
