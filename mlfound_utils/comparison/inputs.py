"""Which columns of a table become inputs, which of their values are pooled, and why."""

from __future__ import annotations

import pandas as pd

from mlfound_utils.tables import Table
from mlfound_utils.tables.columns import FEW

MAX_WIDTH = 1000
#: A long table gets fewer one-hot inputs, to keep their matrix to about this many entries.
ONE_HOT_ENTRIES, MIN_ONE_HOT = 20_000_000, 200
#: Beyond a column's commonest values, one needs this many rows for an input of its own.
WELL_FILLED = 5
#: Why a column is left out, and the parameter that keeps it.
COUNTER, SCATTERED = "it numbers the rows", "too many different values, like an identifier"
REASONS = {
    "date": "dates are not encoded",
    "identifier": "it names rows, or is free text",
    "empty": "no values",
    "not chosen": "not in columns",
}
OVERRIDES = {
    REASONS["date"]: "categorical, or in numeric if it is written as one number",
    REASONS["identifier"]: "categorical or numeric",
    COUNTER: "numeric",
    SCATTERED: "categorical",
}


def why_left_out(table: Table, column: pd.Series) -> str:
    """The reason, or nothing for an input. ``column`` holds the rows that have a target."""
    kind = table.kinds[str(column.name)]
    if kind in REASONS:
        return COUNTER if kind == "identifier" and column.dtype == float else REASONS[kind]
    if column.isna().all():
        return "no values in the rows that have a target"
    if column.nunique(dropna=False) == 1:
        return "constant"
    if kind == "category" and column.name not in table.given:
        counts = column.value_counts()
        if counts.head(3 * FEW).sum() < counts.sum() / 5 or counts.iloc[0] == 1 < counts.sum():
            return SCATTERED
    return ""


def pool(numbers: pd.DataFrame, codes: pd.DataFrame) -> tuple[dict[str, int], int, int]:
    """The inputs of each column whose rarest values must share one, and of all columns together.

    Between them comes one limit that would serve for every column.
    """
    numeric_width = numbers.shape[1] + numbers.isna().any().sum()
    room = min(MAX_WIDTH - numeric_width, max(MIN_ONE_HOT, ONE_HOT_ENTRIES // len(codes)))
    counts = {name: codes[name].value_counts().tolist() for name in codes}
    # Each column has its commonest value and the rest. Further values compete by their rows.
    widths = dict.fromkeys(counts, 2)
    contenders = [
        (rows, name)
        for name in counts
        for place, rows in enumerate(counts[name][1:-1], start=1)
        if place < FEW or rows >= WELL_FILLED
    ]
    for _, name in sorted(contenders, reverse=True)[: max(room - 2 * len(counts), 0)]:
        widths[name] += 1
    if (width := numeric_width + sum(widths.values())) > MAX_WIDTH:
        raise ValueError(
            f"The columns would make {width:,.0f} inputs, and the limit is {MAX_WIDTH:,}. "
            "Choose fewer with columns."
        )
    levels, widest = codes.nunique(), max([3 * FEW, *widths.values()])
    limit = max([2, *(k for k in range(widest + 1) if levels.clip(upper=k).sum() <= room)])
    return {name: k for name, k in widths.items() if k < levels[name]}, limit, int(width)


def notes_on(table: Table, reasons: dict[str, str]) -> list[str]:
    """A sentence for each decision about the columns that the user might overrule."""
    notes = []
    for reason, parameter in OVERRIDES.items():
        if names := ", ".join(repr(name) for name in reasons if reasons[name] == reason):
            notes.append(f"Left out {names}: {reason}. To keep one, name it in {parameter}.")
    for name, form in table.forms.items():
        if unit := form.replace("#", "", 1):
            notes.append(f"Dropped the unit {unit!r} from {name!r}; categorical would keep it.")
    labels = table.features.join(table.target).select_dtypes("category")
    numerals = [
        f"{name!r} ({', '.join(label[:20] for label in found[[0, -1]])})"
        for name in labels
        if name not in table.given and not reasons.get(name)
        if (found := labels[name].cat.categories).str.match(r"\W{0,2}\d").mean() >= 0.5
    ]
    if numerals:
        notes.append(
            f"Taken as categories, since not all their values are plain numbers: "
            f"{', '.join(numerals)}. If one is a quantity, name it in numeric."
        )
    return notes
