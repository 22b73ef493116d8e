"""From a file to its cells: the separator, the header and the rows."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import chain, islice
from pathlib import Path

import pandas as pd

MAX_BYTES, HEADER_SEARCH_ROWS = 100_000_000, 200
#: A number whose point or comma may mark thousands, and one whose mark cannot.
ONE_GROUP = r"[+-]?[1-9]\d?\d?[.,]\d{3}"
DECIMAL = re.compile(rf"(?!{ONE_GROUP}$)-?\d+([.,])\d+$")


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
    # Decimal commas add a cell too, so between commas the rows' names must be quoted, or count.
    named = all(f'\n"{label}"' in text for label in islice(labels, 1)) or separator != ","
    named |= labels <= set(map(str, range(len(rows) + 1)))
    if named and len(labels) == len(rows) > 1 and any(row[-1] for row in rows.values()):
        header, notes = ["", *header], ["The header is one cell short: column 1 names the rows."]
    width, usual = _width(header), set(chain(*islice(rows.values(), HEADER_SEARCH_ROWS))) - {""}
    for number, cells in ({header_row: header[:]} | rows).items():
        if any("\n" in cell for cell in cells) and _holds_rows(cells, separator, width, usual):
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
    marks = marks or ({".", ","} if separator in ";\t" else {"."})
    likely = marks.pop() if len(marks) == 1 and separator not in marks else ""
    return frame.loc[:, frame.any() | frame.columns.isin(map(str.strip, header))], likely, notes


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True)
    return ((number, cells) for number, cells in enumerate(reader, 1) if "".join(cells).strip())


def _width(cells: list[str]) -> int:
    return max(place for place, cell in enumerate(cells, start=1) if cell.strip())


def _holds_rows(row: list[str], separator: str, width: int, usual: set[str]) -> bool:
    """Whether a row's lines are each as wide as a row, with a number or a usual cell in quotes."""
    lines = [line for line in separator.join(row).split("\n") if line.strip()][:2]
    quoted = [part for cell in row if "\n" in cell for part in re.split(f"[{separator}\n]", cell)]
    cell_like = any(part in usual or re.fullmatch(r" *-?[\d.,]*\d", part) for part in quoted)
    return cell_like and sum(line.count(separator) + 1 >= width for line in lines) == 2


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
