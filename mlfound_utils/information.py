"""Entropy and its relatives (§6.2), with 0 ln 0 = 0.

A distribution is an array of probabilities that sum to 1; a joint one has a row for each x and a
column for each y. Results are in nats, and ``base=2`` gives bits.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import quad
from scipy.special import xlogy
from sklearn.metrics.cluster import contingency_matrix
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d

from mlfound_utils.arrays import FloatArray
from mlfound_utils.validation import check_positive

__all__ = [
    "conditional_entropy",
    "cross_entropy",
    "differential_entropy",
    "entropy",
    "joint_frequencies",
    "kl_divergence",
    "mutual_information",
]


def entropy(p: ArrayLike, *, base: float = np.e) -> float:
    """H = −Σ p ln p, with 0 ln 0 = 0, in nats, or in bits if ``base`` is 2.

    ``p`` holds probabilities, not counts, that sum to 1 over all axes. Of a joint table, H is the
    joint entropy.

    >>> from mlfound_utils.information import entropy
    >>> round(entropy([0.5, 0.25, 0.25], base=2), 6)
    1.5
    """
    return cross_entropy(p, p, base=base)


def cross_entropy(p: ArrayLike, q: ArrayLike, *, base: float = np.e) -> float:
    """−Σ p ln q, in nats, or in bits if ``base`` is 2.

    ``p`` and ``q`` have one shape, and each sums to 1 over all axes. The result is infinite if q
    rules out something that p allows.
    """
    p, q = _pair(p, q)
    return _in_base(max(0.0, -xlogy(p, q).sum()), base)


def kl_divergence(p: ArrayLike, q: ArrayLike, *, base: float = np.e) -> float:
    """KL(p ‖ q) = Σ p ln(p/q), in nats, or in bits if ``base`` is 2. The order matters.

    ``p`` and ``q`` have one shape, and each sums to 1 over all axes. The result is infinite if q
    rules out something that p allows.
    """
    p, q = _pair(p, q)
    return _in_base(max(0.0, (xlogy(p, p) - xlogy(p, q)).sum()), base)


def conditional_entropy(joint: ArrayLike, *, base: float = np.e) -> float:
    """H(Y | X) = H(X, Y) − H(X), in nats, or in bits if ``base`` is 2.

    ``joint`` holds p(x, y), with a row for each x and a column for each y. For H(X | Y), transpose
    it.
    """
    table = _table(joint)
    return max(0.0, entropy(table, base=base) - entropy(table.sum(axis=1), base=base))


def mutual_information(joint: ArrayLike, *, base: float = np.e) -> float:
    """I(X; Y) = H(Y) − H(Y | X), in nats, or in bits if ``base`` is 2.

    ``joint`` holds p(x, y), with a row for each x and a column for each y. From a sample's
    ``joint_frequencies`` the result is too high on average, most of all when cells have few counts.
    """
    table = _table(joint)
    return max(0.0, entropy(table.sum(axis=0), base=base) - conditional_entropy(table, base=base))


def joint_frequencies(x: ArrayLike, y: ArrayLike) -> FloatArray:
    """The share of observations with each pair of values: a table that sums to 1.

    ``x`` and ``y`` are ``(n,)``. Each distinct x has a row and each distinct y a column, in sorted
    order, so bin continuous values first.

    >>> from mlfound_utils.information import joint_frequencies
    >>> joint_frequencies(["a", "a", "b", "b"], [0, 0, 0, 1])
    array([[0.5 , 0.  ],
           [0.25, 0.25]])
    """
    x, y = column_or_1d(x), column_or_1d(y)
    check_consistent_length(x, y)
    assert_all_finite(x, input_name="x")
    assert_all_finite(y, input_name="y")
    return contingency_matrix(x, y) / np.size(x)


def differential_entropy(
    density: Callable[[float], float],
    low: float = -np.inf,
    high: float = np.inf,
    *,
    base: float = np.e,
) -> float:
    """−∫ p(x) ln p(x) dx, by quadrature. It can be negative, and depends on the units of x.

    Args:
        density: p, from one number to one number. It must integrate to 1 between the limits.
        low: The lower limit. Set both around a narrow or distant peak, or quadrature misses it.
        high: The upper limit.
        base: That of the logarithm: e for nats, 2 for bits.
    """
    mass = quad(density, low, high, limit=200)[0]
    if not abs(mass - 1) < 1e-6:
        raise ValueError(
            f"density integrates to {mass:.6g}, not 1. Normalise it, or set low and high around "
            "its mass."
        )
    nats = quad(lambda x: -xlogy(density(x), density(x)), low, high, limit=200)[0]
    if np.isnan(nats):
        raise ValueError("density must not be negative.")
    return _in_base(nats, base)


def _distribution(name: str, values: ArrayLike) -> FloatArray:
    p = np.asarray(values, dtype=np.float64)
    if not (p >= 0).all():
        raise ValueError(f"{name} must hold probabilities, and holds a negative number or NaN.")
    if abs(p.sum() - 1) > 1e-6:
        raise ValueError(f"{name} sums to {p.sum():.8g}, not 1. Divide counts by their total.")
    return p / p.sum()


def _pair(p: ArrayLike, q: ArrayLike) -> tuple[FloatArray, FloatArray]:
    if np.shape(p) != np.shape(q):
        raise ValueError(f"p and q must have one shape; got {np.shape(p)} and {np.shape(q)}.")
    return _distribution("p", p), _distribution("q", q)


def _table(joint: ArrayLike) -> FloatArray:
    if np.ndim(joint) != 2:
        raise ValueError(f"joint must be a table with two axes; got shape {np.shape(joint)}.")
    return _distribution("joint", joint)


def _in_base(nats: float, base: float) -> float:
    check_positive("base", base)
    if base <= 1:
        raise ValueError(f"base must be above 1; got {base!r}.")
    return float(nats / np.log(base))
