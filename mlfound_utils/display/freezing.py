"""A notebook's function, cut loose from the notebook's variables."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import partial
from types import CellType, CodeType, FunctionType
from typing import Any


def frozen(function: Callable[..., Any]) -> Callable[..., Any]:
    """``function`` with its own copy of each variable that it, or a function it calls, reads."""
    private: dict[str, Any] = {"__name__": "__main__", "__builtins__": builtins}
    twins: dict[FunctionType, FunctionType] = {}

    def freeze(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(freeze, value))
        if type(value) is dict:
            return {key: freeze(item) for key, item in value.items()}
        if type(value) is partial:
            return partial(freeze(value.func), *freeze(value.args), **freeze(value.keywords))
        if isinstance(value, FunctionType) and value.__globals__.get("__name__") == "__main__":
            return twins.get(value) or rebind(value)
        # What cannot be copied, such as a module or an open file, is shared.
        with suppress(TypeError):
            return deepcopy(value)
        return value

    def rebind(original: FunctionType) -> FunctionType:
        enclosed = original.__closure__ or ()
        cells = tuple(CellType() for _ in enclosed)
        # Recorded before it is filled in, so that a function that calls itself is visited once.
        twin = twins[original] = FunctionType(original.__code__, private, closure=cells)
        twin.__defaults__ = freeze(original.__defaults__)
        twin.__kwdefaults__ = freeze(original.__kwdefaults__)
        for cell, source in zip(cells, enclosed):
            with suppress(ValueError):  # a variable that has not been assigned
                cell.cell_contents = freeze(source.cell_contents)
        for name in _names(original.__code__):
            if name in original.__globals__ and name not in private:
                private[name] = freeze(original.__globals__[name])
        return twin

    return freeze(function)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
