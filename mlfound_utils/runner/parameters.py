"""Checking the parameters that a user sets, and writing them into a notebook."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import nbformat
from click import UsageError
from nbformat import NotebookNode

from mlfound_utils.runner.notebook import INJECTED, Notebook, assignments, tags

KINDS = {bool: "true or false", int: "a whole number", float: "a finite number", str: "text"}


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


def inject(cells: list[NotebookNode], parameters: dict[str, Any]) -> None:
    """Assign the parameters in papermill's injected cell. What else that cell holds, stays."""
    # papermill is slow to import, so refusals come first.
    from papermill.translators import PythonTranslator

    if not parameters:
        return
    if not any(INJECTED in tags(cell) for cell in cells):
        place = next(n for n, cell in enumerate(cells) if "parameters" in tags(cell))
        new = nbformat.v4.new_code_cell("# Parameters", id=INJECTED, metadata={"tags": [INJECTED]})
        cells.insert(place + 1, new)
    *_, cell = (cell for cell in cells if INJECTED in tags(cell))
    new_lines = {key: f"{key} = {PythonTranslator.translate(v)}" for key, v in parameters.items()}
    names = {whole: name for name, _, whole in assignments(cell.source)}
    plain = all(line in names or line.startswith("#") for line in cell.source.splitlines())
    lines = [new_lines.get(names.get(line, ""), line) for line in cell.source.splitlines()]
    # Other code may assign a name in ways that were not replaced, and the last assignment wins.
    lines += [line for line in new_lines.values() if not (plain and line in lines)]
    cell.source = "\n".join(lines) + "\n"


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
