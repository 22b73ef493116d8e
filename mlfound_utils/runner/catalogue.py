"""Finding notebooks, and reading and checking their parameters."""

import ast
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from click import UsageError

from mlfound_utils.resources import NOTEBOOKS

KINDS = {bool: "true or false", int: "a whole number", float: "a finite number", str: "text"}


@dataclass(frozen=True)
class Notebook:
    path: Path
    content: nbformat.NotebookNode
    defaults: dict[str, Any]

    @property
    def name(self) -> str:
        return self.path.stem

    @classmethod
    def read(cls, path: Path) -> "Notebook":
        try:
            content = nbformat.read(path, as_version=4)
            return cls(path, content, _literal_parameters(content))
        except (
            OSError,
            ValueError,
            SyntaxError,
            AttributeError,
            nbformat.ValidationError,
        ) as error:
            raise UsageError(f"Cannot read {path} as a notebook: {error}") from error


def notebooks_in(folder: Path) -> list[Path]:
    found, copies = folder.rglob("*.ipynb"), {".ipynb_checkpoints", "build"}
    return sorted(path for path in found if copies.isdisjoint(path.relative_to(folder).parts))


def select(names: Sequence[str]) -> list[Notebook]:
    """The notebooks with these names or paths; with none given, the whole course."""
    course = {path.stem: path for path in notebooks_in(NOTEBOOKS)}
    paths = [] if names else list(course.values())
    for name in names:
        if name in course:
            paths.append(course[name])
        elif Path(name).is_file():
            paths.append(Path(name).resolve())
        elif Path(name).is_dir() and (found := notebooks_in(Path(name).resolve())):
            paths += found
        else:
            raise UsageError(f"No notebook {name!r}. Give a path or one of: {', '.join(course)}.")
    chosen: dict[str, Path] = {}
    for path in paths:
        if chosen.setdefault(path.stem, path) != path:
            raise UsageError(f"{chosen[path.stem]} and {path} would write the same result.")
    return [Notebook.read(path) for path in chosen.values()]


def overrides_for(
    notebooks: Sequence[Notebook], settings: Sequence[tuple[str, str]]
) -> list[dict[str, Any]]:
    """Each notebook's share of the settings, converted to the types of its defaults."""
    known = sorted({key for notebook in notebooks for key in notebook.defaults})
    for key, _ in settings:
        if key not in known:
            raise UsageError(
                f"No parameter {key!r}. The choices are: {', '.join(known) or 'none'}."
            )
    return [
        {key: _convert(notebook, key, text) for key, text in settings if key in notebook.defaults}
        for notebook in notebooks
    ]


def _literal_parameters(content: nbformat.NotebookNode) -> dict[str, Any]:
    defaults = {}
    for cell in content.cells:
        if cell.cell_type == "code" and "parameters" in cell.metadata.get("tags", []):
            for statement in ast.parse(cell.source).body:
                match statement:
                    case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                        ast.Name(name), _, ast.expr() as value
                    ):
                        # A derived value is no parameter: papermill would not recompute it.
                        with suppress(ValueError):
                            defaults[name] = ast.literal_eval(value)
    return defaults


def _convert(notebook: Notebook, key: str, text: str) -> Any:
    default = notebook.defaults[key]
    is_list = isinstance(default, list | tuple)
    kinds = {type(item) for item in default} if is_list else {type(default)}
    kind = next((kind for kind in (str, float, int, bool) if kind in kinds), str)
    try:
        if not is_list:
            return _parse(text, kind)
        inside = text.strip()
        inside = inside[1:-1] if inside[:1] + inside[-1:] in ("[]", "()") else inside
        return [_parse(item.strip(" '\""), kind) for item in inside.split(",") if item.strip()]
    except (KeyError, ValueError):
        wanted = f"a list, each item {KINDS[kind]}" if is_list else KINDS[kind]
        raise UsageError(
            f"{key} of {notebook.name} must be {wanted}, such as {default!r}; got {text!r}."
        ) from None


def _parse(text: str, kind: type) -> Any:
    value = {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    if kind is float and not math.isfinite(value):
        raise ValueError(text)
    return value
