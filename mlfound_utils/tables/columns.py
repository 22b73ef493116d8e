"""From a column's text to its kind and its values, with no guess where the text is ambiguous."""

import re

import numpy as np
import pandas as pd

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "null", "\\n", "?", "."}
DASHES = {"-", "--", "–", "—"}
NUMBER = r"[+−-]?(?:[0-9]+{0}?[0-9]*|{0}[0-9]+)(?:[eE][+-]?[0-9]+)?"
GROUPED = r"[+−-]?[1-9][0-9]{{0,2}}{0}[0-9]{{3}}"
#: A number, perhaps with a currency, thousands separators or a unit. An ordinal is none.
QUANTITY = (
    r"[(<>~'+−$€£¥ -]*[.,]?\d[\d.,'’ ]*(?:[eE][+-]?\d+)?(?!st|nd|rd|th)(?:[^\d\s+-]{1,12}[23]?)?"
)
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = (
    r"(?i)(?:[a-z]+,? )?(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|(?:19|20)\d\d[-/ ]?[-/qw]\d\d?\b"
    rf"|\d\d?/\d{{4}}|\d\d?:\d\d|{MONTH}[ /-]\d|\d+(?:st|nd|rd|th)?\.?[ /-]{MONTH})"
)
DATE_NAME = r"(.*[\W_])?(date|datetime|timestamp)"
IDENTIFIER_NAME = r"(.*[\W_])?(id|uuid|guid)|id[\W_].*|index|row|no\.?|nr\.?|#|unnamed:? [01]"


def present(cells: pd.Series) -> pd.Series:
    """The cells that hold a value. A dash beside a plus is a label."""
    markers = MISSING if (cells == "+").any() else MISSING | DASHES
    return cells[~cells.str.lower().isin(markers)]


def kind_of(values: pd.Series, *, is_target: bool) -> str:
    """One of number, category, date, identifier and empty."""
    if values.empty:
        return "empty"
    name, counts = str(values.name), values.value_counts()
    dates = counts[counts.index.str.match(DATE)].sum()
    if dates > len(values) / 2 or (not is_target and re.fullmatch(DATE_NAME, name)):
        return "date"
    if not is_target and re.fullmatch(IDENTIFIER_NAME, name):
        return "identifier"
    numeric = counts.index.str.fullmatch(QUANTITY)
    if numeric.mean() >= 0.5 or counts[numeric].sum() >= len(values) / 2:
        counter = name.endswith("id") and values.is_unique and values.str.isdigit().all()
        return "identifier" if counter and not is_target else "number"
    mostly_distinct = len(counts) > max(20, len(values) / 2) or len(counts) == len(values) > 5
    return "identifier" if mostly_distinct and not is_target else "category"


def as_numbers(columns: dict[str, pd.Series], decimal: str | None) -> dict[str, pd.Series]:
    """The columns as floats. Without ``decimal``, each column's own values must show its mark."""
    # "None" can be a category, as in none, mild and severe, but among numbers it is a gap.
    columns = {name: text[text.str.lower() != "none"] for name, text in columns.items()}
    marks = {name: decimal or _mark(text) for name, text in columns.items()}
    numbers = {}
    for name, text in columns.items():
        mark = marks[name]
        _refuse(
            text[~text.str.fullmatch(NUMBER.format(re.escape(mark)))],
            f"is not a plain number with the decimal mark {mark!r}. Remove words, units and "
            "thousands separators, or name the column in categorical",
        )
        marked = text[text.str.contains(mark, regex=False)]
        grouped = marked.str.fullmatch(GROUPED.format(re.escape(mark))).all()
        if grouped and decimal is None and "," in marks.values():
            _refuse(
                marked,
                f"is ambiguous, as {mark!r} may mark decimals or thousands. Set decimal to "
                f"{mark!r}, or remove the thousands separators",
            )
        numbers[name] = text.str.replace(",", ".").str.replace("−", "-").astype(np.float64)
        _refuse(text[np.isinf(numbers[name])], "is too large a number")
    return numbers


def _mark(text: pd.Series) -> str:
    commas, points = (text.str.contains(mark, regex=False).sum() for mark in ",.")
    return "," if commas > points else "."


def _refuse(bad: pd.Series, reason: str) -> None:
    if len(bad):
        raise ValueError(f"Column {bad.name!r}, row {bad.index[0]}: {bad.iloc[0]!r} {reason}.")
