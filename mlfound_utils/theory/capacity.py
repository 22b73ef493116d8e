"""How rich a hypothesis class is on given points.

Each function takes a class, ``hypotheses``, and points ``X``: ``(n, d)``, or ``(n,)`` on the line.
Exhaustive searches take 16 points at most.
"""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlfound_utils.arrays import IndexArray, Seed
from mlfound_utils.theory.hypotheses import MAX_POINTS, HypothesisClass, as_points
from mlfound_utils.validation import check_count


class ShatteredSet(NamedTuple):
    """Points to which a class gives every labelling, as ``vc_lower_bound`` finds them.

    Attributes:
        at_least: Their number. The VC dimension is this or more: other points might show more.
        indices: Their rows among the given points.
    """

    at_least: int
    indices: tuple[int, ...]


class Estimate(NamedTuple):
    """A mean over random draws, ``value``, and its ``standard_error``, which is 0 if exact."""

    value: float
    standard_error: float


def shatters(hypotheses: HypothesisClass, X: ArrayLike) -> bool:
    """Whether the class ``hypotheses`` gives the points ``X`` all 2ⁿ labellings.

    ``X`` is ``(n, d)``, or ``(n,)`` on the line, with n ≤ 16. To see the labellings that the class
    does give, call its ``restriction``.

    >>> from mlfound_utils.theory import Intervals, shatters
    >>> shatters(Intervals(), [1, 2]), shatters(Intervals(), [1, 2, 3])
    (True, False)
    """
    return len(hypotheses.restriction(X)) == 2 ** len(as_points(X))


def vc_lower_bound(hypotheses: HypothesisClass, X: ArrayLike) -> ShatteredSet:
    """A largest subset of the points ``X`` that the class ``hypotheses`` shatters.

    ``X`` is ``(n, d)``, or ``(n,)`` on the line, with n ≤ 16. The subset's size, ``at_least``, is a
    lower bound on the VC dimension, and a poor one if the points are badly placed.

    >>> from mlfound_utils.theory import Halfspaces, vc_lower_bound
    >>> vc_lower_bound(Halfspaces(), [[0, 0], [1, 1], [2, 2], [0, 1]])
    ShatteredSet(at_least=3, indices=(0, 1, 3))
    """
    codes, n_points = _codes(hypotheses, X), len(as_points(X))
    largest: tuple[int, ...] = ()
    for size in range(1, n_points + 1):
        count, subset = _richest_subset(codes, n_points, size)
        if count < 2**size:
            break
        largest = subset
    return ShatteredSet(len(largest), largest)


def growth_function(hypotheses: HypothesisClass, X: ArrayLike) -> IndexArray:
    """The most labellings that the class ``hypotheses`` gives any 0, 1, …, n of the points ``X``.

    ``X`` is ``(n, d)``, or ``(n,)`` on the line, with n ≤ 16. The n + 1 counts are lower bounds on
    the growth function τ, which is the most over all possible points.

    >>> from mlfound_utils.theory import Intervals, growth_function
    >>> growth_function(Intervals(), [1, 2, 3, 4]).tolist()
    [1, 2, 4, 7, 11]
    """
    codes, n_points = _codes(hypotheses, X), len(as_points(X))
    return np.array([_richest_subset(codes, n_points, size)[0] for size in range(n_points + 1)])


def rademacher_complexity(
    hypotheses: HypothesisClass, X: ArrayLike, *, n_draws: int = 1000, random_state: Seed = None
) -> Estimate:
    """``E max_h (1/n) Σ σ_i (2h(x_i) − 1)`` over random signs σ, with its standard error.

    That is 1 − 2 × the mean of the least training error on random labels. It is exact for up to 16
    points. Beyond that it averages runs of ``erm``, which ``Rectangles`` and ``Halfspaces`` refuse
    on so many.

    Args:
        hypotheses: The class over which h ranges.
        X: The points, ``(n, d)``, or ``(n,)`` on the line.
        n_draws: The number of random labellings, beyond 16 points.
        random_state: A seed or generator for them.

    >>> from mlfound_utils.theory import Thresholds, rademacher_complexity
    >>> rademacher_complexity(Thresholds(), [1, 2])
    Estimate(value=0.75, standard_error=0.0)
    """
    check_count("n_draws", n_draws, minimum=2)
    points = as_points(X)
    if len(points) <= MAX_POINTS:
        labellings = np.arange(2 ** len(points))
        mistakes = np.where(np.isin(labellings, _codes(hypotheses, points)), 0, len(points))
        # Allowing one more point to be wrong at a time finds each labelling's nearest hypothesis.
        for point in range(len(points)):
            mistakes = np.minimum(mistakes, 1 + mistakes[labellings ^ (1 << point)])
        return Estimate(float(1 - 2 * mistakes.mean() / len(points)), 0.0)
    rng = np.random.default_rng(random_state)
    draws = (rng.integers(2, size=len(points)) for _ in range(n_draws))
    fits = np.array(
        [2 * np.mean(np.ravel(hypotheses.erm(points, y)(points)) == y) - 1 for y in draws]
    )
    return Estimate(float(fits.mean()), float(fits.std(ddof=1) / np.sqrt(n_draws)))


def _codes(hypotheses: HypothesisClass, X: ArrayLike) -> IndexArray:
    """The labellings as binary numbers, with a bit for each point."""
    labellings = np.array(list(hypotheses.restriction(X)))
    return labellings @ 2 ** np.arange(labellings.shape[1])


def _richest_subset(codes: IndexArray, n_points: int, size: int) -> tuple[int, tuple[int, ...]]:
    most, richest = 0, tuple(range(size))
    for subset in combinations(range(n_points), size):
        count = len(np.unique(codes & sum(1 << point for point in subset)))
        if count > most:
            most, richest = count, subset
        if most == min(2**size, len(codes)):
            break
    return most, richest
