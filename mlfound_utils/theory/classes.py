"""Classes of binary hypotheses: finite lists, thresholds, intervals, boxes and halfspaces.

Their methods take points ``X``, ``(n, d)`` or ``(n,)`` on the line, and labels ``y``, ``(n,)``,
each 0 or 1. They return a hypothesis, which is called on points to give their labels.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog

from mlfound_utils.arrays import FloatArray, IndexArray, centre, nonzero, with_ones
from mlfound_utils.theory.hypotheses import (
    Hypothesis,
    HypothesisClass,
    agrees,
    as_points,
    labelled_points,
)
from mlfound_utils.validation import as_vector


@dataclass(frozen=True)
class Threshold:
    """The hypothesis ``1[x < cut]`` on the line. ``cut`` may be infinite."""

    cut: float

    def __call__(self, X: ArrayLike) -> IndexArray:
        """The labels ``(n,)``, 0 or 1, of the points ``X``, ``(n,)`` or ``(n, 1)``."""
        return (as_vector("X", X) < self.cut).astype(np.intp)


@dataclass(frozen=True)
class Box:
    """The hypothesis ``1[low ≤ x ≤ high]``, in every coordinate.

    The corners ``low`` and ``high`` are ``(d,)``, or numbers for an interval. An empty box has
    ``low > high``.
    """

    low: FloatArray | float
    high: FloatArray | float

    def __call__(self, X: ArrayLike) -> IndexArray:
        """The labels ``(n,)``, 0 or 1, of the points ``X``, ``(n, d)`` or ``(n,)`` on the line."""
        rows = _rows(X)
        return np.asarray(((self.low <= rows) & (rows <= self.high)).all(axis=1), dtype=np.intp)


@dataclass(frozen=True)
class Halfspace:
    """The hypothesis ``1[weights · x + bias > 0]``, with ``weights`` ``(d,)`` and one ``bias``."""

    weights: FloatArray
    bias: float

    def __call__(self, X: ArrayLike) -> IndexArray:
        """The labels ``(n,)``, 0 or 1, of the points ``X``, ``(n, d)`` or ``(n,)`` on the line."""
        return (_rows(X) @ self.weights + self.bias > 0).astype(np.intp)


class _WithExactERM(HypothesisClass):
    def witness(self, X: ArrayLike, y: ArrayLike) -> Hypothesis | None:
        """The ``erm`` of the points ``X`` and 0/1 labels ``y``, or ``None`` if it errs on one."""
        best = self.erm(X, y)
        return best if agrees(best, *labelled_points(X, y)) else None


class FiniteClass(_WithExactERM):
    """The given ``hypotheses``: one or more functions, each from n points to ``(n,)`` 0/1 labels.

    ``len`` gives their number, and the VC dimension is at most its logarithm to base 2.

    >>> from mlfound_utils.theory import FiniteClass
    >>> rules = FiniteClass([lambda x: x > 0, lambda x: x > 2])
    >>> rules.erm([1, 3], [0, 1]) is rules.hypotheses[1]
    True
    """

    def __init__(self, hypotheses: Iterable[Hypothesis]) -> None:
        self.hypotheses = list(hypotheses)
        if not self.hypotheses or not all(map(callable, self.hypotheses)):
            raise ValueError("hypotheses must hold functions, and one at least.")

    def __len__(self) -> int:
        return len(self.hypotheses)

    def erm(self, X: ArrayLike, y: ArrayLike) -> Hypothesis:
        """The first hypothesis with the fewest mistakes on the points ``X``, labelled ``y``.

        ``X`` is ``(n, d)``, or ``(n,)`` on the line, and ``y`` is ``(n,)``, each 0 or 1.
        """
        points, labels = labelled_points(X, y)
        return min(self.hypotheses, key=lambda h: np.count_nonzero(np.ravel(h(points)) != labels))


class Thresholds(_WithExactERM):
    """``1[x < cut]`` on the line, of VC dimension 1. ``erm`` takes a sample of any size.

    >>> from mlfound_utils.theory import Thresholds
    >>> Thresholds().erm([1, 2, 4], [1, 1, 0])
    Threshold(cut=3.0)
    """

    def erm(self, X: ArrayLike, y: ArrayLike) -> Threshold:
        """The lowest threshold with the fewest mistakes on points ``X`` and 0/1 labels ``y``.

        Both are ``(n,)``. The ``cut`` is midway between two points, or infinite beyond them all.
        """
        values, gains = _running_gains(X, y)
        count = int(gains.argmax())
        if count in (0, len(values)):
            return Threshold(np.inf if count else -np.inf)
        below, above = values[count - 1 : count + 1]
        # Between neighbouring floats, the midpoint may round down onto the lower one.
        return Threshold(float(max(below / 2 + above / 2, np.nextafter(below, above))))


class Intervals(_WithExactERM):
    """``1[low ≤ x ≤ high]`` on the line, of VC dimension 2. ``erm`` takes a sample of any size.

    >>> from mlfound_utils.theory import Intervals
    >>> Intervals().erm([1, 2, 3, 4], [0, 1, 1, 0])
    Box(low=2.0, high=3.0)
    """

    def erm(self, X: ArrayLike, y: ArrayLike) -> Box:
        """An interval with the fewest mistakes on points ``X`` and 0/1 labels ``y``.

        Both are ``(n,)``. Its ends are points of the sample, unless it is empty: ``low > high``.
        """
        values, gains = _running_gains(X, y)
        end = int((gains - np.minimum.accumulate(gains)).argmax())
        if end == 0:
            return Box(np.inf, -np.inf)
        return Box(float(values[gains[:end].argmin()]), float(values[end - 1]))


class Rectangles(HypothesisClass):
    """``1[low ≤ x ≤ high]`` in every coordinate: boxes with sides along the axes.

    With d coordinates the VC dimension is 2d. ``witness`` takes a sample of any size, and ``erm``
    16 points at most.

    >>> from mlfound_utils.theory import Rectangles
    >>> Rectangles().witness([[0, 0], [2, 1], [3, 3]], [1, 1, 0]).high.tolist()
    [2.0, 1.0]
    """

    def witness(self, X: ArrayLike, y: ArrayLike) -> Box | None:
        """The smallest box around the points labelled 1, or ``None`` if it holds another.

        The points ``X`` are ``(n, d)``, and their labels ``y`` are ``(n,)``, each 0 or 1.
        """
        points, labels = labelled_points(X, y)
        inside = _rows(points)[labels == 1]
        box = Box(inside.min(axis=0, initial=np.inf), inside.max(axis=0, initial=-np.inf))
        return box if agrees(box, points, labels) else None


class Halfspaces(HypothesisClass):
    """``1[weights · x + bias > 0]``: one side of a plane.

    With d coordinates the VC dimension is d + 1. ``witness`` takes a sample of any size, and
    ``erm`` 16 points at most.

    >>> from mlfound_utils.theory import Halfspaces
    >>> Halfspaces().witness([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]) is None
    True
    """

    def witness(self, X: ArrayLike, y: ArrayLike) -> Halfspace | None:
        """A separating plane, by linear programming, or ``None``. Its margin need not be widest.

        The points ``X`` are ``(n, d)``, and their labels ``y`` are ``(n,)``, each 0 or 1.
        """
        points, labels = labelled_points(X, y)
        centred, mean = centre(_rows(points))
        scale = nonzero(centred.std(axis=0))
        signed = (2 * labels - 1)[:, None] * with_ones(centred / scale)
        free = np.zeros(signed.shape[1])
        solution = linprog(free, -signed, -np.ones(len(signed)), bounds=(None, None)).x
        if solution is None:
            return None
        weights = solution[1:] / scale
        plane = Halfspace(weights, float(solution[0] - weights @ mean))
        return plane if agrees(plane, points, labels) else None


def _rows(X: ArrayLike) -> FloatArray:
    points = as_points(X)
    return points.reshape(len(points), -1)


def _running_gains(X: ArrayLike, y: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """The distinct points in order, and the mistakes saved by labelling the first k of them 1."""
    points, labels = labelled_points(X, y)
    values, places = np.unique(as_vector("X", points), return_inverse=True)
    return values, np.r_[0, np.bincount(places, 2 * labels - 1).cumsum()]
