"""Claims, tables and messages, printed so that two runs give the same text."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from numpy.typing import ArrayLike


def check(statement: str, condition: ArrayLike) -> None:
    """Print ``statement`` after ✓ if ``condition`` holds, and after ✗ if not. It raises nothing.

    The condition is a Boolean, or a non-empty array of them that must all be true. Numbers fail.

    >>> from mlfound_utils.display import check
    >>> check("Both errors are small.", [0.01 < 0.1, 0.2 < 0.1])
    ✗ Both errors are small.
    """
    outcomes = np.asarray(condition)
    # NaN is truthy, so anything but booleans fails.
    holds = outcomes.dtype == bool and outcomes.size > 0 and outcomes.all()
    print("✓" if holds else "✗", " ".join(statement.split()))


def show_table(table: Any, formats: str | Mapping[str, str] = "z.3g") -> None:
    """Show ``table``, anything that ``pandas.DataFrame`` accepts, with its text kept as text.

    Floats take ``formats``: one specification such as ``".2f"``, or a dictionary of them by column.
    A missing value is left blank, and an index that only counts the rows is hidden.
    """
    frame = pd.DataFrame(table)

    def as_text(column: pd.Series) -> pd.Series:
        spec = formats if isinstance(formats, str) else formats.get(str(column.name), "z.3g")
        cells = [_as_text(cell, spec) for cell in column]
        return pd.Series(cells, index=column.index, dtype=object)

    text, index = frame.apply(as_text), not isinstance(frame.index, pd.RangeIndex)
    html = text.to_html(index=index, border=0, classes="tex2jax_ignore mathjax_ignore")
    # JupyterLab typesets $…$ even here, unless each dollar sign is in an element of its own.
    html = html.replace("$", "<span>$</span>")
    display({"text/plain": text.to_string(index=index), "text/html": html}, raw=True)


def _as_text(cell: Any, spec: str) -> str:
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return ""
    return format(cell, spec if isinstance(cell, float | np.floating) else "")


@contextmanager
def show_warnings() -> Iterator[None]:
    """Print each distinct warning of a ``with`` block at its end, without the file and line."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print("Warning:", message)
