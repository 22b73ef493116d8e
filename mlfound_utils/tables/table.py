"""A delimited text file as features and a target, and results as a file for a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from mlfound_utils.files import replace_file
from mlfound_utils.tables.cells import read_cells, tidy
from mlfound_utils.tables.columns import as_numbers, kind_of, present
from mlfound_utils.validation import check_choice


@dataclass(frozen=True)
class Table:
    """What was read from a file: the two results of ``read_table``, and how they came about."""

    features: pd.DataFrame
    target: pd.Series
    #: For each column: number, category, date, identifier, empty, or not chosen.
    kinds: dict[str, str]
    #: For each row, its number as a spreadsheet shows it.
    rows: list[int]

    @classmethod
    def read(
        cls,
        path: str | PathLike[str],
        target: str,
        *,
        columns: Sequence[str] | None = None,
        categorical: Sequence[str] = (),
        decimal: str | None = None,
        encoding: str = "utf-8",
    ) -> "Table":
        """Read a file of 100 MB at most, separated by commas, semicolons or tabs.

        ``columns`` chooses the features, and ``categorical`` names columns to take as categories
        whatever they look like. ``decimal`` is ``"."`` or ``","``, for a file that leaves it open.
        """
        if decimal is not None:
            check_choice("decimal", decimal, (".", ","))
        cells, target = read_cells(Path(path).expanduser(), target, encoding), tidy(target)
        chosen = list(cells) if columns is None else _known("columns", columns, cells)
        forced = _known("categorical", categorical, cells)
        values = {name: present(cells[name]) for name in cells if name in [*chosen, target]}
        kinds = dict.fromkeys(cells, "not chosen")
        for name, text in values.items():
            kinds[name] = "category" if name in forced else kind_of(text, is_target=name == target)
        numbers = as_numbers(
            {n: text for n, text in values.items() if kinds[n] == "number"}, decimal
        )
        frame = pd.DataFrame(values | numbers, index=cells.index).reset_index(drop=True)
        frame = frame.astype({name: "category" for name in values if kinds[name] == "category"})
        return cls(frame.drop(columns=target), frame[target], kinds, cells.index.tolist())


def read_table(
    path: str | PathLike[str], target: str, **options: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the target of a delimited text file, with the options of ``Table.read``.

    The header is the row that names the target, and names come in lower case. Numbers become
    floats and labels categories; dates and identifiers stay text. Missing values are NaN. A dirty
    or ambiguous value is a ``ValueError`` that gives its column and row.
    """
    table = Table.read(path, target, **options)
    return table.features, table.target


def write_table(table: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write a UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading ``'``."""

    def as_text(cell: Any) -> Any:
        formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if formula else cell

    safe = table.astype(object).map(as_text).rename(columns=as_text)
    # The byte-order mark is how a spreadsheet knows the file to be UTF-8.
    replace_file(Path(path).expanduser(), safe.to_csv(index=False).encode("utf-8-sig"))


def _known(setting: str, names: Sequence[str], cells: pd.DataFrame) -> list[str]:
    tidied = [tidy(name) for name in ([names] if isinstance(names, str) else names)]
    for name in tidied:
        check_choice(f"Each of {setting}", name, list(cells))
    return tidied
