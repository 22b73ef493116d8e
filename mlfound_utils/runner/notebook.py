"""A notebook as it was read: its cells, its parameters, and whether it is an unedited result."""

from __future__ import annotations

import ast
import json
import os
import warnings
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import nbformat
from click import UsageError
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbformat.warnings import DuplicateCellId, MissingIDFieldWarning

from mlfound_utils.resources import NOTEBOOKS

INJECTED, PACKAGED = "injected-parameters", "packaged"
#: The key in a result's metadata that holds its ``source`` and its first ``fingerprint``.
STAMP = "mlfound_result"
#: Metadata that a run or a viewer writes of its own accord.
INCIDENTAL = {STAMP, "papermill", "execution", "widgets", "kernelspec", "language_info"}
INCIDENTAL |= {
    "jupyter",
    "collapsed",
    "scrolled",
    "trusted",
    "orig_nbformat",
    "orig_nbformat_minor",
}


@dataclass(frozen=True)
class Notebook:
    path: Path
    stored: bytes
    content: NotebookNode
    defaults: dict[str, Any]
    #: The parameters of the run that made it, if it is a result.
    injected: dict[str, Any]

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def source(self) -> str:
        """Which notebook this is, in a form that gives away no path."""
        if self.path.is_relative_to(NOTEBOOKS):
            return PACKAGED
        return sha256(os.fsencode(self.short_path)).hexdigest()[:16]

    @property
    def short_path(self) -> Path:
        return (
            self.path.relative_to(Path.cwd()) if self.path.is_relative_to(Path.cwd()) else self.path
        )

    @classmethod
    def read(cls, path: Path) -> Notebook:
        try:
            stored = path.read_bytes()
            content = parse(stored)
            defaults, injected = (_literals(content, tag) for tag in ("parameters", INJECTED))
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot read {path} as a notebook: {error}") from error
        return cls(path, stored, content, defaults, injected)


def parse(stored: bytes) -> NotebookNode:
    """The notebook in today's format, the same at every reading. A bad one is a ValueError."""
    try:
        with warnings.catch_warnings():
            for repaired in (DuplicateCellId, MissingIDFieldWarning):
                warnings.simplefilter("ignore", repaired)
            content = nbformat.v4.upgrade(nbformat.reads(stored.decode(), as_version=4))
        given = {cell.get("id") for cell in json.loads(stored).get("cells", [])}
        for index, cell in enumerate(content.cells):
            # nbformat invents a random id for a cell that has none of its own.
            if cell.id not in given:
                cell.id = sha256(f"{index} {cell.source}".encode()).hexdigest()[:8]
    except (AttributeError, KeyError, TypeError, nbformat.ValidationError) as error:
        raise ValueError(error) from error
    return content


def read_if_notebook(path: Path) -> NotebookNode:
    """What ``path`` holds, or a notebook without cells if it holds none."""
    try:
        return parse(path.read_bytes())
    except (OSError, ValueError):
        return nbformat.v4.new_notebook()


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def fingerprint(content: NotebookNode) -> str:
    """A digest of what a person writes in a notebook, which running it does not change."""

    def settings(node: NotebookNode) -> dict[str, Any]:
        return {key: v for key, v in node.metadata.items() if v != [] and key not in INCIDENTAL}

    written = [settings(content)] + [
        [cell.cell_type, cell.source, cell.get("attachments") or {}, settings(cell)]
        for cell in content.cells
    ]
    return sha256(json.dumps(written, sort_keys=True).encode()).hexdigest()[:32]


def unedited_result_of(content: NotebookNode) -> str | None:
    """The ``source`` in a result's stamp, if nobody has edited it since."""
    stamp = content.metadata.get(STAMP, {})
    return stamp.get("source") if stamp.get("fingerprint") == fingerprint(content) else None


def assignments(source: str) -> list[tuple[str, ast.expr, str | None]]:
    """The name, value and text of each plain assignment in a cell, which may hold magics."""
    found, python = [], TransformerManager().transform_cell(source)
    for statement in ast.parse(python).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ):
                found.append((name, value, ast.get_source_segment(python, statement)))
    return found


def _literals(content: NotebookNode, tag: str) -> dict[str, Any]:
    values = {}
    for cell in content.cells:
        if cell.cell_type == "code" and tag in tags(cell):
            try:
                found = assignments(cell.source)
            except SyntaxError as error:
                line = (error.text or "").strip()
                raise ValueError(f"in the cell tagged {tag}, {error.msg}: {line}") from error
            for name, value, _ in found:
                # A derived value is no parameter: papermill would not recompute it.
                with suppress(ValueError, TypeError):
                    values[name] = ast.literal_eval(value)
    return values
