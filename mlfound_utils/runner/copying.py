"""A working copy of the course's notebooks."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mlfound_utils.files import create_file
from mlfound_utils.resources import NOTEBOOKS
from mlfound_utils.runner.catalogue import notebooks_in
from mlfound_utils.runner.notebook import Notebook, fingerprint, read_if_notebook, tags


def copy_course(folder: Path, *, solutions: bool) -> tuple[list[Path], dict[Path, str]]:
    """Copy the notebooks. Return those written, and how each that exists differs, if it does."""
    written, kept = [], {}
    for source in map(Notebook.read, notebooks_in(NOTEBOOKS)):
        notebook, path = source.content, folder / source.path.relative_to(NOTEBOOKS)
        if not solutions:
            notebook.cells = [blank for cell in notebook.cells for blank in _for_students(cell)]
        if create_file(path, (nbformat.writes(notebook) + "\n").encode()):
            written.append(path)
        else:
            kept[path] = _difference(read_if_notebook(path), notebook, solutions)
    return written, kept


def _difference(theirs: NotebookNode, packaged: NotebookNode, solutions: bool) -> str:
    if not solutions and any("solution" in tags(cell) for cell in theirs.cells):
        return "differs from the students' edition: it still holds solutions"
    if fingerprint(theirs) != fingerprint(packaged):
        return "differs from the packaged one"
    return "" if theirs == packaged else "differs from the packaged one only in outputs or metadata"


def _for_students(cell: NotebookNode) -> list[NotebookNode]:
    if "solution" not in tags(cell):
        return [cell]
    return [nbformat.v4.new_code_cell("# Your answer", id=cell.id)] * (cell.cell_type == "code")
