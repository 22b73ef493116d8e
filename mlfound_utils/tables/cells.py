"""From a file to its cells: the separator, the header and the rows."""

import csv
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from pathlib import Path

import pandas as pd

MAX_BYTES = 100_000_000
HEADER_SEARCH_ROWS = 200
TOTALS = ("total", "totals", "grand total", "sum")
#: Appended as a last row, which a quotation mark left open would swallow.
END = "\uffff"


def tidy(name: str) -> str:
    return " ".join(name.split()).lower()


def read_cells(path: Path, target: str, encoding: str) -> pd.DataFrame:
    """The text of each cell below the header, indexed by its row as a spreadsheet numbers it."""
    if (size := path.stat().st_size) > MAX_BYTES:
        raise ValueError(f"{path} has {size / 1e6:.1f} MB; the limit is {MAX_BYTES / 1e6:.0f} MB.")
    try:
        text = path.read_text(encoding=encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path} cannot be read as {encoding} text ({error}). Save it as CSV UTF-8, or set "
            "encoding, for example to 'cp1252' or 'utf-16'."
        ) from None
    separator, header_row, header = _find_header(text, tidy(target))
    rows = {n: cells for n, cells in _rows(text + "\n" + END, separator) if n > header_row}
    last_row, last = rows.popitem()
    if last != [END]:
        raise ValueError(f"Row {last_row} opens a quotation mark that is never closed.")
    if not rows:
        raise ValueError(f"{path} has no rows below its header.")
    width = _width(header)
    for number, cells in rows.items():
        if len(cells) < width or any(cells[width:]):
            raise ValueError(
                f"Row {number} has {_width(cells)} cells, and the header {width}: "
                f"{separator.join(cells)[:80]!r}. Complete or delete it, or put quotes around a "
                f"value that contains {separator!r}."
            )
        del cells[width:]
    *earlier, (number, label) = ((n, next(filter(None, cells))) for n, cells in rows.items())
    if label.lower().rstrip(":") in TOTALS and all(label != other for _, other in earlier):
        raise ValueError(f"Row {number} begins with {label!r}, so it sums the others. Delete it.")
    names = [tidy(name) or f"unnamed {place}" for place, name in enumerate(header[:width], 1)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"More than one column is named {repeated[0]!r}. Rename one.")
    frame = pd.DataFrame(list(rows.values()), index=list(rows), columns=names, dtype=object)
    return frame[[name for name, given in zip(names, header) if given or frame[name].any()]]


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, number = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True), 0
    try:
        for number, row in enumerate(reader, start=1):
            if any(cells := [" ".join(cell.split()) for cell in row]):
                yield number, cells
    except csv.Error as error:
        raise ValueError(f"Row {number + 1} may open a quote and not close it: {error}.") from None


def _width(cells: list[str]) -> int:
    return max(place for place, cell in enumerate(cells, start=1) if cell)


def _find_header(text: str, target: str) -> tuple[str, int, list[str]]:
    """The first row that names the target and fits most rows below it, which a title does not."""
    candidates = []
    for separator in ",;\t":
        rows = list(islice(_rows(text[: csv.field_size_limit()], separator), HEADER_SEARCH_ROWS))
        spans = [range(_width(cells), len(cells) + 1) for _, cells in rows]
        for place, (number, cells) in enumerate(rows):
            width, below = spans[place].start, spans[place + 1 :]
            fits = sum(width in span for span in below) > len(below) / 2
            # Decimal commas can make a comma fit as well as the true separator does.
            rank = (target in map(tidy, filter(None, cells)), width > 1, fits, separator != ",")
            candidates.append((rank, -number, separator, cells))
    if not candidates:
        raise ValueError("The file is empty.")
    (names_target, *_), earliness, separator, header = max(candidates)
    if not names_target:
        columns = ", ".join(repr(name[:60]) for name in header if name)
        raise ValueError(f"No column is named {target!r}. The columns are: {columns}.")
    return separator, -earliness, header
