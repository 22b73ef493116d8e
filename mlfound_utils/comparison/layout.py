"""Reading new rows as the rows that a model learnt from were read."""

from __future__ import annotations

import warnings
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from mlfound_utils.arrays import IndexArray
from mlfound_utils.tables import Table
from mlfound_utils.tables.cells import read_cells, tidy
from mlfound_utils.tables.columns import DASHES, MISSING, Column

MISSING_CODE, UNSEEN_CODE = -1, -2


@dataclass(frozen=True)
class Layout:
    """A problem's input columns, as ``Problem.layout`` gives them. Call it on raw rows.

    Attributes:
        forms: How each column of numbers was written, with # for the number, as in ``"$#"``.
        labels: The sorted labels of each column of categories.
        incomplete: The columns that had gaps.
        lenient: The columns whose kind the user set. A stray among their numbers counts as a gap.
        decimal: The decimal mark that the user set, if any.
        marks: The decimal mark that the file suggested, for each column that had fractions.
    """

    forms: dict[str, str]
    labels: dict[str, list[str]]
    incomplete: list[str]
    lenient: list[str]
    decimal: str | None
    marks: dict[str, str]

    @classmethod
    def of(cls, table: Table, X: pd.DataFrame) -> Self:
        """The layout of ``X``: the rows and columns in use, of the features of ``table``."""
        numbers, categories = X.select_dtypes(float), X.select_dtypes("category")
        return cls(
            forms={name: table.forms.get(name, "#") for name in numbers},
            labels={name: sorted(categories[name].dropna().unique()) for name in categories},
            incomplete=X.columns[X.isna().any()].tolist(),
            lenient=list(table.given),
            decimal=table.marks[0],
            marks={name: table.marks[1] for name in numbers if (numbers[name] % 1).any()},
        )

    def read(self, path: str | PathLike[str], encoding: str = "utf-8") -> pd.DataFrame:
        """The input columns of the file at ``path``, in that ``encoding``, as raw rows to predict.

        The index is the row as a spreadsheet numbers it. The file needs no target.
        """
        named = [name for name in [*self.forms, *self.labels] if not name.startswith("unnamed ")]
        try:
            cells, likely, notes = read_cells(Path(path), named, encoding)
            columns = self._columns(cells, likely)
        except ValueError as error:
            raise ValueError(f"In {Path(path).name}: {error}") from None
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return pd.DataFrame(columns, index=cells.index)

    def __call__(self, table: pd.DataFrame) -> pd.DataFrame:
        """The inputs in ``table``, found by name in any order and case: numbers, then categories.

        A category becomes its place in ``labels``: −1 if missing, and −2, with a warning, if new.
        """
        if not isinstance(table, pd.DataFrame):
            raise TypeError("The rows must come as a pandas DataFrame, whose columns have names.")
        columns = self._columns(table.reset_index(drop=True), "")
        codes = {name: self._codes(columns[name], name) for name in self.labels}
        return pd.DataFrame(columns | codes, index=range(len(table))).set_axis(table.index)

    def _columns(self, table: pd.DataFrame, likely: str) -> dict[str, pd.Series]:
        names, wanted = [tidy(str(name)) for name in table], [*self.forms, *self.labels]
        if wrong := [f"{names.count(n)} named {n!r}" for n in wanted if names.count(n) != 1]:
            raise ValueError(f"The model needs one column of each name; got {', '.join(wrong)}.")
        columns, errors = {name: table.iloc[:, names.index(name)] for name in wanted}, []
        for name, form in self.forms.items():
            if pd.api.types.is_numeric_dtype(columns[name]):
                columns[name] = columns[name].astype(float)
                continue
            values = columns[name].dropna()
            text = pd.Series([" ".join(str(v).split()) for v in values], values.index, object, name)
            # A file with points may only seem to have decimal ones, if the first had commas.
            learnt = self.marks.get(name, "")
            mark = "" if (learnt, likely) == (",", ".") else likely or learnt
            column = Column(text, self.decimal, mark, form)
            columns[name] = column.numbers
            if name not in self.lenient or column.ambiguous:
                errors += column.faults
            elif column.faults:
                warnings.warn(f"{column.faults[0]} Strays count as missing.", stacklevel=2)
        if errors:
            raise ValueError("\n".join(errors))
        return columns

    def _codes(self, column: pd.Series, name: str) -> IndexArray:
        labels = self.labels[name]
        known: dict[str | float, int] = dict.fromkeys(MISSING | DASHES, MISSING_CODE)
        known |= {_loosely(label): code for code, label in enumerate(labels)}
        exact = {label: code for code, label in enumerate(labels)}
        places, values = pd.factorize(column)
        codes = [exact.get(value, known.get(_loosely(value), UNSEEN_CODE)) for value in values]
        if unseen := [value for value, code in zip(values, codes) if code == UNSEEN_CODE]:
            warnings.warn(
                f"Values of {name!r} that the model never saw: {len(unseen):,}, such as "
                f"{str(unseen[0])[:80]!r}. Their rows' predictions are less sure than they seem.",
                stacklevel=2,
            )
        # pandas.read_csv makes a gap of the labels None and NA.
        lost = [exact[label] for label in ("None", "NA") if label in exact]
        gap = lost[0] if lost and name not in self.incomplete else MISSING_CODE
        return np.array([*codes, gap])[places]


def _loosely(label: object) -> str | float:
    """What a label shares with its other spellings: Faro with FARO, and 020 with 20.0."""
    text = tidy(str(label))
    with suppress(ValueError):
        if np.isfinite(number := float(text.replace(",", "."))):
            return number
    return text
