"""Refusing a notebook's parameters, by name, before any work is done."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Integral, Real
from os import PathLike
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np
from IPython import get_ipython
from IPython.display import display
from numpy.typing import ArrayLike

KINDS = {
    int: "a whole number, written like 20",
    float: "a finite number, written like 0.5",
    str: 'text in quotes, like "this"',
}
#: Run All leaves the reader at the last cell. In JupyterLab, ``element`` is this script's output.
SCROLL_HERE = 'setTimeout(() => element.scrollIntoView({block: "start"}), 500)'


def require(condition: ArrayLike, message: str) -> None:
    """Raise ``ValueError(message)`` unless ``condition`` is true, throughout if it is an array.

    It stops a notebook whose parameters are impossible, and scrolls JupyterLab to the ``message``,
    which should name the parameter.
    """
    if np.all(condition):
        return
    if get_ipython():
        display({"application/javascript": SCROLL_HERE, "text/plain": message}, raw=True)
    raise ValueError(message)


def require_types(parameters: Mapping[str, Any], /, **kinds: Any) -> None:
    """Raise ``ValueError`` unless each of the named ``parameters`` is of its kind.

    ``kinds`` gives each name ``int``, ``float``, ``str``, a list of one, or alternatives such as
    ``str | None``, of which the message names the first. A whole number passes as a float, a path
    as text, and a tuple, range or array as a list. A Boolean, NaN or infinity is no number.

    >>> from mlfound_utils.display import require_types
    >>> seed, penalties = 0, [0.1, 1]
    >>> require_types(globals(), seed=int, penalties=list[float])
    """
    for name, kind in kinds.items():
        require(name in parameters, f"{name} is not set. Run the cell of parameters first.")
        value = parameters[name]
        allowed = get_args(kind) if isinstance(kind, UnionType) else [kind]
        require(
            any(_is(value, option) for option in allowed),
            f"{name} must be {_in_words(allowed[0])}; got {value!r}.",
        )


def _in_words(kind: Any) -> str:
    return KINDS.get(kind) or f"a list in square brackets, each item {KINDS[get_args(kind)[0]]}"


def _is(value: Any, kind: Any) -> bool:
    if get_origin(kind) is list:
        items = value.tolist() if isinstance(value, np.ndarray) else value
        listed = isinstance(items, list | tuple | range)
        return listed and all(_is(item, *get_args(kind)) for item in items)
    if kind not in (int, float):
        return isinstance(value, str | PathLike if kind is str else kind)
    if isinstance(value, bool) or not isinstance(value, Real):
        return False
    return isinstance(value, Integral) or (kind is float and math.isfinite(value))
