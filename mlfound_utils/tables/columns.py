"""From a column's text to its numbers and its kind. The values decide."""

from __future__ import annotations

import re
import warnings

import numpy as np
import pandas as pd

from mlfound_utils.tables.cells import ONE_GROUP

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "null", "\\n", "?", "."}
DASHES = {"-", "--", "–", "—"}
HANDFUL, FEW, NEARLY_ALL, YEARS = 5, 20, 0.85, (1600, 2100)
DIGITS = r"[+-]?(?:(?<![A-Za-z])[.,])?\d(?:[\d.,'’]| \d)*+(?:[eE][+-]?\d+)?(?!st|nd|rd|th)"
QUANTITY = re.compile(rf"([+-]?)([^\d+-]{{0,12}}?) ?({DIGITS}) ?(\D{{0,15}}(?:(?<=[mt^])[23])?)")
GROUPED = re.compile(r"[+-]?[1-9]\d?\d?([.,'’ ])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?")
#: A value's form is its text with # for the number. $# and #kg are measures, and Level# is none.
MEASURE = r"([A-Z]{0,2}[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF|INR|Rs\.?|kr\.?|[(<>~])?#(?!#)"


class Column:
    """A column's values, the numbers of those in its usual form, and the faults of the rest."""

    def __init__(self, cells: pd.Series, decimal: str | None, likely: str, form: str = "") -> None:
        markers = MISSING if (cells == "+").any() else MISSING | DASHES  # beside +, a - is a label
        self.text = cells[~cells.str.lower().isin(markers)]
        # "None" can be a category, as in none, mild and severe, but among numbers it is a gap.
        text = self.text[self.text.str.lower() != "none"]
        parts = pd.DataFrame(map(_split, text), text.index, ["form", "digits", ".", ","], object)
        parsed = {m: np.isfinite(pd.to_numeric(parts[m], "coerce").astype(float)) for m in ".,"}
        mark = decimal or max(parsed, key=lambda m: (parsed[m].sum(), m == likely))
        self.forms = parts.form.where(parsed["."] | parsed[","], "")[~text.duplicated()]
        self.form = form or "".join(self.forms[self.forms != ""].mode()[:1])
        # Zero needs no unit, and neither does a new row, whose form is given.
        usual = parsed[mark] & (parts.form.isin([self.form, form and "#"]) | (text == "0"))
        self.numbers = parts[mark].where(usual).astype(float)
        bad, why, self.ambiguous = text[~usual], f"is a stray value ({sum(~usual):,} in all)", False
        settled = {"$#": ".,", "£#": ".,", "#€": "", "€#": ""}.get(self.form, likely)
        for m in [m for m in ".," if m not in settled and not decimal]:
            marked = parts.digits[parts.digits.str.contains(m, regex=False)]
            if len(marked) and marked.str.fullmatch(ONE_GROUP).all():
                bad, why, self.ambiguous = text[marked.index], "is ambiguous, so set decimal", True
        where = f"Column {cells.name!r}, row"
        self.faults = [f"{where} {row}: {value[:80]!r} {why}." for row, value in bad[:1].items()]

    def kind(self, title: str, *, is_target: bool) -> str:
        """One of number (perhaps with faults), counter, category, date, identifier and empty."""
        text, numbers, n_values = self.text, self.numbers, self.text.nunique()
        few = n_values <= min(FEW, len(text) / 2)
        # A quantity comes in three forms at most, and a code such as 12A in many.
        measures = self.forms[self.forms.str.match(MEASURE)].value_counts().head(3).sum()
        strays, clean = len(self.forms) - measures, measures > 0 and numbers.notna().all()
        plain = clean and self.form == "#"
        if text.empty:
            return "empty"
        if (strays >= measures or numbers.between(19e6, 21e6).all()) and _are_dates(text):
            return "date"
        if not is_target and re.fullmatch(r"(?i)(.*[\W_])?id", title) and (plain or not few):
            return "identifier"
        if not is_target and plain and (numbers % 1 == 0).all():
            if text.is_unique and (re.search("[a-z]I[dD]$", title) or text.str.match(r"0\d").any()):
                return "identifier"
            return "counter" if _counts_rows(numbers, title.lower()) else "number"
        # Few values with one unit are labels, as 36 months is, and so are bands such as 100+.
        label = (n_values <= HANDFUL and self.form[:1] == "#") or re.search("[+<>]", self.form)
        nearly_all = measures > strays and strays <= max(1, (1 - NEARLY_ALL) * len(self.forms))
        if plain or (clean and not label) or (nearly_all and not few):
            return "number"
        coded = n_values == len(text) > HANDFUL or n_values > max(FEW, len(text) / 2)
        return "identifier" if coded and not is_target else "category"


def _counts_rows(numbers: pd.Series, name: str) -> bool:
    if len(numbers) <= HANDFUL or numbers.between(*YEARS).all():
        return False
    # A long counter may have been shuffled, and that of a subset or of joined tables still rises.
    steps = (numbers.sort_values() if len(numbers) > FEW else numbers).diff().dropna().abs()
    rising = (numbers.diff().dropna() > 0).mean() > NEARLY_ALL
    if name.startswith("unnamed") or (name in ("index", "row", "rownames", "no", "#") and rising):
        return rising or numbers.is_unique
    return (steps == 1).mean() > 0.6 and numbers.nunique() > NEARLY_ALL * len(numbers)


def _split(text: str) -> tuple[str, str, str, str]:
    """A value's form, its digits, and their plain spelling if the mark is a point or a comma."""
    match = QUANTITY.fullmatch(text.replace("−", "-"))
    sign, before, digits, after = match.groups() if match else ("", "", "", "")
    group = match[1] if (match := GROUPED.fullmatch(digits)) else ""
    point, comma = (sign + (digits if group == m else digits.replace(group, "")) for m in ".,")
    form = (
        f"{before}#{after.removesuffix('s') if after[2:].isalpha() and '/' not in after else after}"
    )
    return form, digits, point, comma.replace(".", "?").replace(",", ".")


def _are_dates(text: pd.Series) -> bool:
    """pandas makes a date of 10-19 and of 1.2.3 too, but in a year that the text does not spell."""
    sample = text.drop_duplicates()[:100].str[:100]
    with warnings.catch_warnings(action="ignore"):
        years = pd.to_datetime(sample, format="mixed", errors="coerce", utc=True).dt.year
    return np.mean([y > 1000 and f"{y:.0f}"[2:] in v for y, v in zip(years, sample)]) >= NEARLY_ALL
