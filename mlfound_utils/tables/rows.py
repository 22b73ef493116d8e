"""Rows that pass for what they are not: data for the header, and totals for data."""

from __future__ import annotations

import numpy as np
import pandas as pd

from mlfound_utils.tables.columns import YEARS


def check_header(cells: pd.DataFrame, target: str) -> None:
    text = pd.DataFrame({"name": cells.columns, "first": cells.iloc[0]})
    numbers = text.replace(r"[$€£%]", "", regex=True).replace(",", ".", regex=True)
    names, first = (pd.to_numeric(numbers[part], "coerce") for part in text)
    if names.notna()[target]:
        # Years, and numbers that rise along the row, do serve as names.
        steps, years = names.dropna().diff()[1:], names.dropna().between(*YEARS).all()
        is_data = not (years or (steps.min() > 0 and (steps.max() == 1 or len(steps) > 4)))
    else:
        recurs = cells.map(str.lower) == cells.columns
        alike = recurs[target].any() and (recurs.any() | names.notna()).mean() > 0.5
        is_data = alike and names[first.notna()].notna().all()
        for row in cells.index[recurs.all(axis=1)]:
            raise ValueError(f"Row {row} repeats the header, or the file has none.")
    if is_data:
        raise ValueError(f"{target!r} looks like a value. The file needs one header, of words.")


def check_totals(cells: pd.DataFrame, numbers: pd.DataFrame, target: str) -> None:
    first = pd.Series([next(filter(None, row), "") for row in cells.to_numpy()], cells.index)
    labels = first.drop_duplicates(keep=False).reindex(cells.index[-3:], fill_value="")
    totals = labels.index[labels.str.fullmatch(r"(?i)((grand )?totals?|sum):?")].tolist()
    far_enough = np.arange(len(cells)) >= max(5, len(cells) / 2)
    for rows in (scaled := numbers / numbers.abs().max(), scaled[::-1]):
        size, earlier = rows.abs(), rows.fillna(0).shift()
        sums = ((rows - earlier.cumsum()).abs() < size / 500) & ~rows.apply(pd.Series.duplicated)
        # One sum may be chance: it takes most of a row's numbers, or a target that dwarfs the rest.
        dwarfs = (sums & (size > 2 * earlier.abs().cummax())).get(target, False)
        most = 2 * sums.sum(axis=1) > rows.count(axis=1).clip(lower=2)
        totals += rows.index[(dwarfs | most) & far_enough].tolist()
    if totals:
        row = min(totals)
        raise ValueError(f"Row {row} begins with {first[row]!r} and holds totals. Delete it.")
