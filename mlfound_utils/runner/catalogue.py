"""Finding notebooks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from click import UsageError

from mlfound_utils.files import same_file
from mlfound_utils.resources import NOTEBOOKS
from mlfound_utils.runner.notebook import PACKAGED, Notebook, read_if_notebook, unedited_result_of


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*.ipynb")
        if {".ipynb_checkpoints", "build"}.isdisjoint(path.relative_to(folder).parts)
        and not re.search(r"\.(backup|new)-\d+$", path.stem)
    )


def select(names: Sequence[str], out: Path | None = None) -> list[Notebook]:
    """The notebooks with these names or paths; with none given, the whole course."""
    course = {path.stem: path for path in notebooks_in(NOTEBOOKS)}
    paths = [] if names else list(course.values())
    for name in names:
        if name in course:
            paths.append(course[name])
        elif Path(name).is_file():
            paths.append(Path(name).resolve())
        elif Path(name).is_dir() and (found := _sources_in(Path(name).resolve(), out)):
            paths += found
        else:
            raise UsageError(f"No notebook {name!r}. Give a path or one of: {', '.join(course)}.")
    chosen: dict[str, Path] = {}
    for path in paths:
        ignores_case = same_file(path, path.with_name(path.name.swapcase()))
        first = chosen.setdefault(path.stem.casefold() if ignores_case else path.stem, path)
        if not same_file(first, path):
            raise UsageError(f"{first} and {path} would write the same result.")
    return [Notebook.read(path) for path in chosen.values()]


def local_namesake(notebook: Notebook) -> Path | None:
    """The user's own version of a packaged notebook, if the current folder is in a copy."""
    if notebook.source != PACKAGED:
        return None
    place = notebook.path.relative_to(NOTEBOOKS)
    for path in (Path(place.name), place, ".." / place):
        is_another = path.is_file() and not path.samefile(notebook.path)
        if is_another and unedited_result_of(read_if_notebook(path)) != PACKAGED:
            return path
    return None


def _sources_in(folder: Path, out: Path | None) -> list[Path]:
    """A folder's notebooks, less the results that earlier runs left in it."""
    found, out = notebooks_in(folder), out and out.resolve()
    stamped = {path for path in found if unedited_result_of(read_if_notebook(path))}
    in_out = {p for p in found if out and p.parent != folder and same_file(p.parent, out)}
    sources = {path.stem for path in set(found) - stamped - in_out}
    results = {path for path in stamped | in_out if path.stem in sources} | (stamped & in_out)
    return [path for path in found if path not in results]
