"""A delimited text file as features and a target, and results as a file for a spreadsheet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from mlfound_utils.files import replace_file
from mlfound_utils.tables.cells import read_cells, tidy
from mlfound_utils.tables.columns import Column
from mlfound_utils.tables.rows import check_header, check_totals
from mlfound_utils.validation import check_choice

REMEDIES = "Mend the file, name a column in numeric to make gaps of its strays, or in categorical."


@dataclass(frozen=True)
class Table:
    r"""A file's features and target, and how they were read. Make one with ``Table.read``.

    Column names are in lower case, with single spaces.

    Attributes:
        features: The chosen columns, as floats, categories or text, with NaN where missing.
        target: The column to predict, likewise. Rows that lack it are kept.
        kinds: For each column: number, category, date, identifier, empty, or not chosen.
        rows: For each row, its number as a spreadsheet shows it.
        notes: What was done to the text, in sentences.
        forms: How each column of numbers was written, with # for the number, as in ``"$#"``.
        given: The kinds that ``numeric`` and ``categorical`` set.
        marks: The decimal mark that ``decimal`` set, and the one that the file suggests.

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from mlfound_utils.tables import Table
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "flats.csv")
    ...     _ = path.write_text("Town;Area;Rent\nFaro;52,5;700\nPorto;NA;950")
    ...     table = Table.read(path, target="Rent")
    >>> table.kinds
    {'town': 'category', 'area': 'number', 'rent': 'number'}
    >>> table.features["area"].tolist()
    [52.5, nan]
    """

    features: pd.DataFrame
    target: pd.Series
    kinds: dict[str, str]
    rows: list[int]
    notes: list[str] = field(default_factory=list)
    forms: dict[str, str] = field(default_factory=dict)
    given: dict[str, str] = field(default_factory=dict)
    marks: tuple[str | None, str] = (None, ".")

    @classmethod
    def read(
        cls,
        path: str | PathLike[str],
        target: str,
        *,
        columns: Sequence[str] | None = None,
        categorical: Sequence[str] = (),
        numeric: Sequence[str] = (),
        decimal: str | None = None,
        encoding: str = "utf-8",
    ) -> Table:
        """Read a text file with a header, separated by commas, semicolons, tabs or spaces.

        A column's values decide its kind, so categories coded as numbers need ``categorical``. A
        stray word among numbers, or a row of totals, is a ``ValueError`` that names the row.

        Args:
            path: The file, of 100 MB at most.
            target: The name of the column to predict. Names match in any case.
            columns: The features, if not all the other columns.
            categorical: Columns to read as categories, whatever they hold.
            numeric: Columns to read as numbers, with stray values as missing.
            decimal: ``"."`` or ``","``, for a file that leaves it open, as 1,250 may.
            encoding: That of the file, such as ``"cp1252"`` or ``"utf-16"``.
        """
        if decimal is not None:
            check_choice("decimal", decimal, (".", ","))
        cells, likely, notes = read_cells(Path(path), [target := tidy(target)], encoding)
        titles, cells = dict(zip(map(tidy, cells), cells)), cells.rename(columns=tidy)
        check_header(cells, target)
        chosen = [target, *_known("columns", list(cells) if columns is None else columns, cells)]
        given = dict.fromkeys(_known("categorical", categorical, cells), "category")
        for name in _known("numeric", numeric, cells):
            if given.setdefault(name, "number") != "number":
                raise ValueError(f"{name!r} cannot be in both numeric and categorical.")
        kinds, values, forms, errors = dict.fromkeys(cells, "not chosen"), {}, {}, list[str]()
        for name in [name for name in cells if name in chosen]:
            column = Column(cells[name], decimal, likely)
            kinds[name] = given.get(name) or column.kind(titles[name], is_target=name == target)
            if kinds[name] in ("number", "counter"):
                values[name], forms[name] = column.numbers, column.form
                overruled = name in given and column.numbers.count() and not column.ambiguous
                notes += [
                    f"{fault} Strays count as missing." for fault in column.faults if overruled
                ]
                errors += [] if overruled else column.faults
            else:
                all_labels = name in given and column.numbers.isna().any()
                values[name] = cells[name][cells[name] != ""] if all_labels else column.text
        frame = pd.DataFrame(values, index=cells.index)
        check_totals(cells, frame.select_dtypes(float), target)
        if errors:
            raise ValueError("\n".join([*errors, REMEDIES]))
        counters = [name for name in kinds if kinds[name] == "counter"]
        usable = [n for n in values if kinds[n] in ("number", "category") and n != target]
        kinds |= dict.fromkeys(counters, "identifier")
        if counters and not (frame[usable].nunique(dropna=False) > 1).any():
            kinds[counters[-1]] = "number"
        frame = frame.astype({name: "category" for name in values if kinds[name] == "category"})
        features, rows = frame.reset_index(drop=True), frame.index.tolist()
        return cls(
            features, features.pop(target), kinds, rows, notes, forms, given, (decimal, likely)
        )


def read_table(
    path: str | PathLike[str], target: str, **options: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the column ``target`` of the delimited text file at ``path``.

    ``options`` are those of ``Table.read``. Names come back in lower case, and values as floats,
    categories or text, with NaN where missing. Identifiers, dates and rows without a target are
    kept: ``Problem.pose`` is what leaves them out.
    """
    return (table := Table.read(path, target, **options)).features, table.target


def write_table(table: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write ``table``, without its index, as a UTF-8 CSV that replaces any file at ``path``.

    Text that a spreadsheet would run as a formula gets a leading ``'``. If Windows will not replace
    the file, because it is open or read-only, the table is written beside it, and a
    ``PermissionError`` says where.
    """

    def as_text(cell: Any) -> Any:
        formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if formula else cell

    cells = [list(map(as_text, row)) for row in table.itertuples(index=False, name=None)]
    safe = pd.DataFrame(cells, columns=list(map(as_text, table)), dtype=object)
    # A byte-order mark tells a spreadsheet of UTF-8. With \r\n, a cell that holds either is quoted.
    content = safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")
    replace_file(Path(path).expanduser(), content)


def _known(setting: str, names: Sequence[str], cells: pd.DataFrame) -> list[str]:
    if isinstance(names, str):
        names = [names] if tidy(names) in cells else names.split(",")
    for name in (tidied := [tidy(name) for name in names]):
        check_choice(f"Each of {setting}", name, list(cells))
    return tidied
