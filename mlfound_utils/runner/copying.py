"""A working copy of the course's notebooks, or of some of them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path

import nbformat
from click import UsageError
from nbformat import NotebookNode

from mlfound_utils.files import create_file
from mlfound_utils.resources import NOTEBOOKS
from mlfound_utils.runner.catalogue import notebooks_in
from mlfound_utils.runner.editions import Edition, cells_for, holds_a_solution
from mlfound_utils.runner.notebook import Notebook, fingerprint, read_if_notebook

#: How to install and start, for whoever is handed a copy.
NOTE = Path(__file__).with_name("START-HERE.md")
LINK = re.compile(r"\[([^\]]*)\]\([\w./-]*?([\w-]+)\.ipynb\)")


def copy_course(
    folder: Path, names: Sequence[str] = (), edition: Edition = Edition.FULL
) -> tuple[list[Path], dict[Path, str]]:
    """Copy the notebooks. Return those written, and how each that exists differs, if it does."""
    course = {path.stem: path for path in notebooks_in(NOTEBOOKS)}
    for name in names:
        if name not in course:
            raise UsageError(f"No notebook {name!r}. Choose from: {', '.join(course)}.")
    # nbgrader looks in no subfolder of an assignment.
    places = {
        name: Path(path.name) if edition is Edition.NBGRADER else path.relative_to(NOTEBOOKS)
        for name, path in course.items()
    }
    chosen = list(dict.fromkeys(names or course))
    present = {name: at for name, at in places.items() if name in chosen or (folder / at).exists()}
    written, kept = [], {}
    for name in chosen:
        notebook, path = Notebook.read(course[name]).content, folder / places[name]
        notebook.cells = cells_for(edition, notebook.cells)
        notebook = _linked(notebook, places[name].parent, present)
        if create_file(path, (nbformat.writes(notebook) + "\n").encode()):
            written.append(path)
        else:
            kept[path] = _difference(read_if_notebook(path), notebook, edition)
    if edition is Edition.STUDENTS:
        for path in notebooks_in(folder):
            if any(map(holds_a_solution, read_if_notebook(path).cells)):
                kept[path] = f"differs from {edition.value}: it still holds solutions"
    create_file(folder / NOTE.name, NOTE.read_bytes())
    return written, kept


def _linked(notebook: NotebookNode, start: Path, places: Mapping[str, Path]) -> NotebookNode:
    """The notebook with its links leading from ``start`` to ``places``, and the others as text."""

    def relink(link: re.Match[str]) -> str:
        text, name = link.groups()
        if name not in places:
            return text
        return f"[{text}]({posixpath.relpath(places[name].as_posix(), start.as_posix())})"

    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = LINK.sub(relink, cell.source)
    return notebook


def _difference(theirs: NotebookNode, ours: NotebookNode, edition: Edition) -> str:
    # Which links a copy has depends on what else was in its folder at the time.
    theirs, ours = _linked(theirs, Path(), {}), _linked(ours, Path(), {})
    differs = f"differs from {edition.value}"
    if fingerprint(theirs) != fingerprint(ours):
        return differs
    return "" if theirs == ours else f"{differs} only in outputs or metadata"
