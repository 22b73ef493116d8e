"""From a file to its cells: the separator, the header and the rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from pathlib import Path

import pandas as pd

MAX_BYTES, HEADER_SEARCH_ROWS, YEARS = 100_000_000, 200, (1600, 2100)
#: A number whose point or comma may mark thousands, one whose mark cannot, and any number.
ONE_GROUP = r"[+-]?[1-9]\d?\d?[.,]\d{3}"
DECIMAL = re.compile(rf"(?!{ONE_GROUP}$)-?\d+([.,])\d+$")
NUMBER = re.compile(r"\s*-?\d[\d.,]*\s*$")


def tidy(name: str) -> str:
    return " ".join(name.split()).lower()


def read_cells(path: Path, wanted: list[str], encoding: str) -> tuple[pd.DataFrame, str, list[str]]:
    """The text below the header that names ``wanted``, by row number; its decimal mark; notes."""
    if (size := (path := path.expanduser()).stat().st_size) > MAX_BYTES:
        raise ValueError(f"{path} has {size / 1e6:.1f} MB; the limit is {MAX_BYTES / 1e6:.0f} MB.")
    try:
        text = path.read_text(encoding=encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        advice = "Save it as CSV UTF-8, or set encoding, for example to 'cp1252' or 'utf-16'."
        raise ValueError(f"{path} cannot be read as {encoding} text ({error}). {advice}") from None
    csv.field_size_limit(MAX_BYTES)
    separator, header_row, header = _find_header(text, wanted)
    rows, notes = {n: cells for n, cells in _rows(text, separator) if n > header_row}, []
    if not rows:
        raise ValueError(f"{path} has no rows below its header.")
    labels = {row[0] for row in rows.values() if len(row) == len(header) + 1}
    if len(labels) == len(rows) > 1 and sum(row[-1] != "" for row in rows.values()) > len(rows) / 2:
        header, notes = ["", *header], ["The header is one cell short: column 1 names the rows."]
    width = _width(header)
    for number, cells in rows.items():
        if any("\n" in cell and _holds_rows(cell, cells, separator) for cell in cells):
            raise ValueError(f"Row {number} opens a quotation mark that swallows the next rows.")
        if len(cells) < width or "".join(cells[width:]).strip():
            found = f"{_width(cells)} cells, and the header {width}: {separator.join(cells)[:80]!r}"
            raise ValueError(f"Row {number} has {found}. Mend its cells or quotes, or delete it.")
        cells[:] = [" ".join(cell.split()) for cell in cells[:width]]
    names = [name.strip() or f"unnamed {place}" for place, name in enumerate(header[:width], 1)]
    if repeated := [name for name, count in Counter(map(tidy, names)).items() if count > 1]:
        raise ValueError(f"More than one column is named {repeated[0]!r}. Mend or add the header.")
    frame = pd.DataFrame(list(rows.values()), list(rows), names, dtype=object)
    marks = {match[1] for match in map(DECIMAL.match, frame[:1000].to_numpy().flat) if match}
    likely = "".join(marks or ("" if separator in ";\t" else ".")) if len(marks) < 2 else ""
    return frame.loc[:, frame.any() | frame.columns.isin(map(str.strip, header))], likely, notes


def check_header(cells: pd.DataFrame, target: str) -> None:
    """Refuse names that are values. Years, and numbers that rise along the row, are names."""
    names = pd.to_numeric(cells.columns.to_series().str.replace(",", "."), "coerce")
    steps = names.dropna().diff()[1:]
    counting = steps.min() > 0 and (steps.max() == 1 or len(steps) > 4)
    recur = (cells.map(str.lower) == cells.columns).any()
    values = recur.where(names.isna(), ~names.between(*YEARS) & (not counting))
    if values[target] and (names.notna()[target] or values.mean() > 0.5):
        raise ValueError(f"{target!r} looks like a value, so the header is missing or repeated.")


def check_totals(cells: pd.DataFrame, numbers: pd.DataFrame, target: str) -> None:
    """Refuse a row at either end that is called a total, or whose numbers sum the others."""
    numbers, first = numbers / numbers.abs().max(), cells.iloc[:, 0]
    others, size = numbers.cumsum() - numbers, numbers.abs()
    others.iloc[0], repeated = numbers[1:].sum(), numbers.apply(pd.Series.duplicated, keep=False)
    sums = ((numbers - others).abs() < size / 200) & ~repeated & (len(cells) > 5)
    # One sum may be chance: it takes most of a row's numbers, or a target far above all others.
    towering = sums & (size == 1) & ((size >= 0.5).sum() == 1)
    totals = towering.get(target, False) | (2 * sums.sum(axis=1) > numbers.count(axis=1).clip(2))
    totals |= first.str.fullmatch(r"(?i)((grand )?totals?|sum):?") & ~first.duplicated(keep=False)
    if rows := [row for row in [*cells.index[:1], *cells.index[-3:]] if totals[row]]:
        raise ValueError(
            f"Row {rows[0]} begins with {first[rows[0]]!r} and holds totals. Delete it."
        )


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True)
    return ((number, cells) for number, cells in enumerate(reader, 1) if "".join(cells).strip())


def _width(cells: list[str]) -> int:
    return max(place for place, cell in enumerate(cells, start=1) if cell.strip())


def _holds_rows(cell: str, row: list[str], separator: str) -> bool:
    """Whether a quoted cell has about a row's separators to a line, and numbers if its row has."""
    per_line = cell.count(separator) / max(len(re.findall(r"\n++(?!\Z)", cell)), 1)
    inside, beside = (any(map(NUMBER.match, v)) for v in (re.split(f"[{separator}\n]", cell), row))
    return (inside or not beside) and 0.5 < per_line / max(len(row) - 1, 1) < 1.5


def _find_header(text: str, wanted: list[str]) -> tuple[str, int, list[str]]:
    """The first row that has the names and fits most rows below it, which a title does not."""
    candidates = []
    # The later separator wins a tie: decimal commas can make a comma fit as well as a semicolon.
    for order, separator in enumerate(" ,;\t"):
        rows = list(islice(_rows(text, separator), HEADER_SEARCH_ROWS))
        spans = [range(_width(cells), len(cells) + 1) for _, cells in rows]
        for place, (number, cells) in enumerate(rows):
            width, below = spans[place].start, spans[place + 1 :]
            fits = [sum(width + k in span for span in below) > len(below) / 2 for k in (0, 1)]
            named = len(set(wanted) & set(map(tidy, cells))) if order or any(fits) else -1
            candidates.append(((named, width > 1, fits, order), -number, separator, cells))
    if not candidates:
        raise ValueError("The file is empty.")
    _, earliness, separator, header = max(candidates)
    if missing := [repr(name) for name in wanted if name not in map(tidy, filter(None, header))]:
        found = ", ".join(repr(name[:60]) for name in header if name)
        raise ValueError(f"No column is named {' or '.join(missing)}. The columns are: {found}.")
    return separator, -earliness, header
