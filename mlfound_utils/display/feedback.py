"""Telling a student whether the answer to an exercise works."""

from __future__ import annotations

import inspect
import os
import traceback
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from mlfound_utils.display.text import show_warnings

Function = Callable[..., Any]
Cases = Callable[[Function], Iterable[tuple[Any, ...]]]


def attempt(cases: Cases, answer: Function) -> None:
    """Try the function ``answer`` on an exercise's cases, and print how it did.

    ``cases(f)`` calls ``f``, which hands copies of its arguments to the answer, and yields
    ``(statement, result, expected)`` for each case. Numbers must have the expected shape, and agree
    to six digits or within 1e-9; a fourth item gives another absolute tolerance in place of both.
    A tuple or list is compared part by part.

    Each case prints ✓, or ✗ with the latest input, the result and what was expected. An answer that
    raises ``NotImplementedError`` is "not yet answered". A failure raises nothing, except while
    nbgrader runs the notebook, since it gives full marks to a cell that ends without an error.
    """
    verdicts = []
    with show_warnings():
        for verdict in _verdicts(cases, _Watched(answer)):
            print(verdict)
            verdicts.append(verdict[0])
    if set(verdicts) != {"✓"} and "NBGRADER_EXECUTION" in os.environ:
        raise AssertionError("The answer does not pass every case.")


class _AnswerFailed(Exception):
    """The answer gave no result. The arguments are the cause, and the line of the answer."""


class _Watched:
    """An answer that cannot change its arguments, and remembers its latest call."""

    def __init__(self, answer: Function) -> None:
        self.answer = answer
        self.arguments: dict[str, Any] = {}
        self.result: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            self.arguments = inspect.signature(self.answer).bind(*args, **kwargs).arguments
            self.result = self.answer(*deepcopy(args), **deepcopy(kwargs))
        except NotImplementedError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)[1:]
            own = [frame.line for frame in frames if frame.name == _name(self.answer)]
            raise _AnswerFailed(f"your answer raised {_named(error)}", *own[-1:]) from error
        if self.result is None:
            raise _AnswerFailed("your answer returned None: is a return missing?")
        return self.result

    def failure(self, statement: str, **outcome: str) -> str:
        given = "\n".join(_beside(f"{name} = ", _shown(v)) for name, v in self.arguments.items())
        rows = {"input": given} | outcome
        lines = [_beside(f"    {label + ':':10}", text) for label, text in rows.items() if text]
        return "\n".join([f"✗ {statement}", *lines])


def _verdicts(cases: Cases, watched: _Watched) -> Iterator[str]:
    try:
        for statement, result, expected, *tolerance in cases(watched):
            if _agree(result, expected, *tolerance):
                yield f"✓ {statement}"
                continue
            gave, wanted = _shown(result), _shown(expected)
            if gave == wanted:
                gave, wanted = _shown(result, in_full=True), _shown(expected, in_full=True)
            if _shape(result) != _shape(expected):
                gave, wanted = f"{gave}, {_shape(result)}", f"{wanted}, {_shape(expected)}"
            wanted += "".join(f", to within {within:.2g}" for within in tolerance)
            yield watched.failure(statement, gave=gave, expected=wanted)
    except NotImplementedError:
        yield "○ not yet answered"
    except _AnswerFailed as failure:
        cause, *line = failure.args
        yield watched.failure(cause, line="".join(line))
    except Exception as error:
        cause = f"the cases could not use what your answer gave: {_named(error)}"
        yield watched.failure(cause, gave=f"{_shown(watched.result)}, {_shape(watched.result)}")


def _agree(result: Any, expected: Any, within: float | None = None) -> bool:
    try:
        if isinstance(expected, tuple | list):
            if not isinstance(result, tuple | list | range | np.ndarray):
                return False
            pairs = zip(result, expected, strict=True)
            return all(_agree(ours, theirs, within) for ours, theirs in pairs)
        if isinstance(expected, str | set):
            return bool(result == expected)
        if np.shape(result) != np.shape(expected):
            return False
        # A count that is one too large would agree to six digits.
        if within is None and isinstance(expected, int) and isinstance(result, int | np.integer):
            return bool(result == expected)
        rtol, atol = (1e-6, 1e-9) if within is None else (0, within)
        ours, theirs = np.asarray(result) + 0.0, np.asarray(expected) + 0.0
        return bool(np.allclose(ours, theirs, rtol=rtol, atol=atol))
    except (TypeError, ValueError, OverflowError):
        return False


def _shape(value: Any) -> str:
    try:
        shape = np.shape(value)
    except ValueError:
        return f"in {len(value)} parts"
    return f"of shape {shape}" if shape else "a single value"


def _shown(value: Any, in_full: bool = False) -> str:
    if isinstance(value, tuple | list):
        first = value if in_full else value[:12]
        parts = [_shown(part, in_full) for part in first]
        if len(first) < len(value):
            parts.append("…")
        joined = (",\n" if any("\n" in part for part in parts) else ", ").join(parts)
        opening, closing = "()" if isinstance(value, tuple) else "[]"
        return _beside(opening, joined) + closing
    if isinstance(value, np.ndarray):
        style: Any = {"float_kind": lambda entry: _shown(entry, in_full)}
        limit = value.size if in_full else 60
        return np.array2string(value, separator=", ", threshold=limit, formatter=style)
    if isinstance(value, float | np.floating):
        return f"{value:z.16g}" if in_full else f"{value:z.7g}"
    return f'"{value}"' if isinstance(value, str) else _name(value) or str(value)


def _name(value: Any) -> str:
    return getattr(value, "__name__", "")


def _named(error: BaseException) -> str:
    return " ".join([f"{type(error).__name__}:", *str(error).split()]).rstrip(":")


def _beside(label: str, text: str) -> str:
    return label + text.replace("\n", "\n" + " " * len(label))
