"""How rich a hypothesis class is on given points (§1.4). Searches take 16 points at most."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlfound_utils.arrays import IndexArray, Seed
from mlfound_utils.theory.hypotheses import MAX_POINTS, HypothesisClass, as_points
from mlfound_utils.validation import check_count


class ShatteredSet(NamedTuple):
    #: The VC dimension is this or more: other points might show more.
    at_least: int
    #: Which of the given points are shattered.
    indices: tuple[int, ...]


class Estimate(NamedTuple):
    value: float
    standard_error: float


def shatters(hypotheses: HypothesisClass, X: ArrayLike) -> bool:
    """Whether the class gives the points every labelling. Its ``restriction`` has the witnesses."""
    return len(hypotheses.restriction(X)) == 2 ** len(as_points(X))


def vc_lower_bound(hypotheses: HypothesisClass, X: ArrayLike) -> ShatteredSet:
    """A largest shattered subset of the points, as its size ``at_least`` and its ``indices``."""
    codes, n_points = _codes(hypotheses, X), len(as_points(X))
    largest: tuple[int, ...] = ()
    for size in range(1, n_points + 1):
        count, subset = _richest_subset(codes, n_points, size)
        if count < 2**size:
            break
        largest = subset
    return ShatteredSet(len(largest), largest)


def growth_function(hypotheses: HypothesisClass, X: ArrayLike) -> IndexArray:
    """Entry n is the most labellings of any n of the points: a lower bound on τ(n) of (1.79)."""
    codes, n_points = _codes(hypotheses, X), len(as_points(X))
    return np.array([_richest_subset(codes, n_points, size)[0] for size in range(n_points + 1)])


def rademacher_complexity(
    hypotheses: HypothesisClass, X: ArrayLike, *, n_draws: int = 1000, random_state: Seed = None
) -> Estimate:
    """E max_h (1/N) Σ σ_n (2h(x_n) − 1) over random signs σ: a ``value`` and ``standard_error``.

    That is 1 − 2 × the least training error on random labels. It is exact for up to 16 points,
    and beyond that the mean of ``n_draws`` runs of the class's ``erm``.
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
