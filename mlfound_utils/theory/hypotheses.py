"""What a class of binary hypotheses is, and what follows from being able to search it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlfound_utils.arrays import FloatArray, IndexArray
from mlfound_utils.validation import as_finite

#: Maps points to their labels, 0 or 1.
Hypothesis: TypeAlias = Callable[[Any], NDArray[Any]]

MAX_POINTS = 16


class HypothesisClass(ABC):
    """A set of hypotheses: functions from points to their labels ``(n,)``, each 0 or 1.

    Points are ``(n, d)``, or ``(n,)`` on the line. To add a class of your own, write ``witness``.
    The rest then follows by exhaustive search, on 16 points at most. For larger samples, write
    ``erm`` too.

    >>> from mlfound_utils.theory import HypothesisClass
    >>> class Constants(HypothesisClass):
    ...     def witness(self, X, y):
    ...         return (lambda new: y[:1].repeat(len(new))) if len(set(y)) == 1 else None
    >>> list(Constants().restriction([1, 2]))
    [(0, 0), (1, 1)]
    """

    @abstractmethod
    def witness(self, X: FloatArray, y: IndexArray) -> Hypothesis | None:
        """A hypothesis that gives the points ``X`` exactly the labels ``y``, or else ``None``."""

    def erm(self, X: ArrayLike, y: ArrayLike) -> Hypothesis:
        """Empirical risk minimisation: a hypothesis with the fewest mistakes, on n ≤ 16 points.

        ``X`` is ``(n, d)``, or ``(n,)`` on the line, and ``y`` is ``(n,)``, each 0 or 1.
        """
        points, labels = labelled_points(X, y)
        witnesses = self.restriction(points)
        return witnesses[min(witnesses, key=lambda labelling: int(np.sum(labels != labelling)))]

    def restriction(self, X: ArrayLike) -> dict[tuple[int, ...], Hypothesis]:
        """Each labelling that the class can give the points, mapped to a hypothesis that gives it.

        ``X`` is ``(n, d)``, or ``(n,)`` on the line, with n ≤ 16. A labelling is a tuple of 0 and
        1.
        """
        points = as_points(X)
        if len(points) > MAX_POINTS:
            raise ValueError(
                f"An exhaustive search takes {MAX_POINTS} points at most; got {len(points)}, "
                f"which have 2^{len(points)} labellings."
            )
        # A labelling that fails on the first points fails on all, so grow them point by point.
        found: dict[tuple[int, ...], Hypothesis] = {}
        for count in range(1, len(points) + 1):
            earlier, found = found, {}
            for start in earlier or [()]:
                for labelling in ((*start, 0), (*start, 1)):
                    seen, labels = points[:count], np.array(labelling)
                    hypothesis = earlier.get(start)
                    if hypothesis is None or not agrees(hypothesis, seen, labels):
                        hypothesis = self._checked_witness(seen, labels)
                    if hypothesis is not None:
                        found[labelling] = hypothesis
        return found

    def _checked_witness(self, points: FloatArray, labels: IndexArray) -> Hypothesis | None:
        hypothesis = self.witness(points, labels)
        if hypothesis is not None and not agrees(hypothesis, points, labels):
            raise ValueError(
                f"{type(self).__name__}.witness returned a hypothesis that does not give the "
                f"labels {labels.tolist()}. It must return None when there is none."
            )
        return hypothesis


def agrees(hypothesis: Hypothesis, points: FloatArray, labels: IndexArray) -> bool:
    return np.array_equal(np.ravel(hypothesis(points)), labels)


def as_points(X: ArrayLike) -> FloatArray:
    points = as_finite("X", X)
    if points.ndim not in (1, 2) or points.size == 0:
        raise ValueError(f"X must be (n,) or (n, d) with more than 0 samples; got {points.shape}.")
    return points


def labelled_points(X: ArrayLike, y: ArrayLike) -> tuple[FloatArray, IndexArray]:
    points, labels = as_points(X), np.asarray(y)
    if labels.shape != (len(points),):
        raise ValueError(f"y must hold one label for each of {len(points)} points.")
    if not ((labels == 0) | (labels == 1)).all():
        raise ValueError(f"y must hold the labels 0 and 1 only; got {np.unique(labels)}.")
    return points, labels.astype(np.intp)
