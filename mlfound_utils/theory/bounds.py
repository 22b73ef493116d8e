"""Sample sizes that suffice, and deviations that are not exceeded, with probability 1 − δ.

Examples are independent draws from any one distribution, and losses lie in [0, 1]. ``epsilon`` (ε)
is the error tolerated and ``delta`` (δ) the chance of a larger one. ERM is any rule that picks a
hypothesis with the least training error. A bound is returned as the theorem gives it, even where
it exceeds 1. The lessons pac-learning, vc-dimension and rademacher prove them all.
"""

from __future__ import annotations

from math import ceil, exp, log, log1p, sqrt

import numpy as np
from scipy.special import betaln, logsumexp

from mlfound_utils.validation import check_count, check_fraction, check_positive


def realizable_sample_size(n_hypotheses: int, epsilon: float, delta: float) -> int:
    """``⌈ln(|H|/δ) / ε⌉`` examples, after which every ERM has a risk of ``epsilon`` at most.

    An ERM is a hypothesis with the least training error on i.i.d. examples. The class H has
    ``n_hypotheses`` members, one of which must have no risk under the 0–1 loss. The guarantee fails
    with probability ``delta`` at most.

    >>> from mlfound_utils.theory import realizable_sample_size
    >>> realizable_sample_size(100, epsilon=0.1, delta=0.05)
    77
    """
    check_fraction("epsilon", epsilon)
    return ceil(_log_union(n_hypotheses, delta) / epsilon)


def uniform_convergence_sample_size(n_hypotheses: int, epsilon: float, delta: float) -> int:
    """``⌈ln(2|H|/δ) / (2ε²)⌉`` examples, after which every training error is near its risk.

    For i.i.d. examples and a loss in [0, 1], all ``n_hypotheses`` of the class H are within
    ``epsilon`` at once, except with probability ``delta``.

    >>> from mlfound_utils.theory import uniform_convergence_sample_size
    >>> uniform_convergence_sample_size(100, epsilon=0.1, delta=0.05)
    415
    """
    check_fraction("epsilon", epsilon)
    return ceil((log(2) + _log_union(n_hypotheses, delta)) / (2 * epsilon**2))


def agnostic_sample_size(n_hypotheses: int, epsilon: float, delta: float) -> int:
    """``⌈2 ln(2|H|/δ) / ε²⌉`` examples, after which every ERM is nearly the best in its class.

    For i.i.d. examples and a loss in [0, 1], a hypothesis with the least training error has a risk
    within ``epsilon`` of the least among the ``n_hypotheses`` of H, except with probability
    ``delta``. The labels may be noisy.

    >>> from mlfound_utils.theory import agnostic_sample_size
    >>> agnostic_sample_size(100, epsilon=0.1, delta=0.05)
    1659
    """
    check_fraction("epsilon", epsilon)
    return uniform_convergence_sample_size(n_hypotheses, epsilon / 2, delta)


def threshold_sample_size(epsilon: float, delta: float) -> int:
    """``⌈ln(2/δ) / ε⌉`` examples, after which every ERM over thresholds has a small risk.

    The examples are i.i.d., and some threshold must have no risk under the 0–1 loss. Any with no
    training error then has a risk of ``epsilon`` at most, except with probability ``delta``.

    >>> from mlfound_utils.theory import threshold_sample_size
    >>> threshold_sample_size(epsilon=0.1, delta=0.05)
    37
    """
    return realizable_sample_size(2, epsilon, delta)


def hoeffding_bound(n_samples: int, epsilon: float) -> float:
    """``2 exp(−2Nε²)``, a bound on the chance that an average strays from its mean.

    The average is of ``n_samples`` independent variables in [0, 1], and strays by ``epsilon`` or
    more. For variables in [a, b], pass ``epsilon / (b - a)``. The bound may exceed 1.

    >>> from mlfound_utils.theory import hoeffding_bound
    >>> round(hoeffding_bound(200, epsilon=0.1), 4)
    0.0366
    """
    check_count("n_samples", n_samples)
    check_positive("epsilon", epsilon, or_zero=True)
    return 2 * exp(-2 * n_samples * epsilon**2)


def finite_class_deviation(n_hypotheses: int, n_samples: int, delta: float) -> float:
    """``√(ln(2|H|/δ) / (2N))``, the most by which a training error differs from its risk.

    For ``n_samples`` i.i.d. examples and a loss in [0, 1], it holds for all ``n_hypotheses`` of the
    class H at once, except with probability ``delta``. H must be fixed before the data are seen.

    >>> from mlfound_utils.theory import finite_class_deviation
    >>> round(finite_class_deviation(100, n_samples=1000, delta=0.05), 4)
    0.0644
    """
    check_count("n_samples", n_samples)
    return sqrt((log(2) + _log_union(n_hypotheses, delta)) / (2 * n_samples))


def sauer_bound(vc_dimension: int, n_samples: int) -> int:
    """``Σ_{i ≤ d} C(N, i)``, the most labellings of ``n_samples`` points, as an exact integer.

    It holds for every class whose VC dimension d is ``vc_dimension`` or less.

    >>> from mlfound_utils.theory import sauer_bound
    >>> sauer_bound(2, n_samples=10)
    56
    """
    check_count("vc_dimension", vc_dimension, minimum=0)
    check_count("n_samples", n_samples, minimum=0)
    if vc_dimension >= n_samples:
        return 2 ** int(n_samples)
    total = subsets = 1
    for size in range(1, vc_dimension + 1):
        subsets = subsets * (int(n_samples) - size + 1) // size
        total += subsets
    return total


def vc_deviation(vc_dimension: int, n_samples: int, delta: float) -> float:
    """``√(2 ln(2τ(2N)) / N) / δ``, the most by which a training error differs from its risk.

    It holds for the 0–1 loss throughout a class of dimension ``vc_dimension``, on ``n_samples``
    i.i.d. examples, except with probability ``delta``. The growth function τ is replaced by
    ``sauer_bound``. The factor 1/δ, from Markov's inequality, often takes the result above 1.

    >>> from mlfound_utils.theory import vc_deviation
    >>> round(vc_deviation(1, n_samples=10_000, delta=0.1), 3)
    0.46
    """
    check_count("n_samples", n_samples)
    check_fraction("delta", delta)
    check_count("vc_dimension", vc_dimension, minimum=0)
    # Symmetrisation and Massart's lemma bound the mean of the largest gap in the class. For a large
    # τ this is twice Theorem 6.11 of Shalev-Shwartz and Ben-David, Understanding Machine Learning,
    # whose constant fails on a class that can memorise the sample.
    log_growth = _log_sauer_bound(int(vc_dimension), 2 * int(n_samples))
    return sqrt(2 * (log(2) + log_growth) / n_samples) / delta


def rademacher_deviation(complexity: float, n_samples: int, delta: float) -> float:
    """``R + 3√(ln(2/δ) / (2N))``, a bound on risk − training error throughout a class.

    ``complexity`` is R, the ``value`` of ``rademacher_complexity`` on the inputs of the
    ``n_samples`` i.i.d. examples, and the loss is 0–1. The bound fails with probability ``delta``
    at most. It is one-sided: for both directions, halve ``delta``.

    >>> from mlfound_utils.theory import rademacher_deviation
    >>> round(rademacher_deviation(0.05, n_samples=1000, delta=0.1), 3)
    0.166
    """
    check_positive("complexity", complexity, or_zero=True)
    # Mohri, Rostamizadeh and Talwalkar, Foundations of Machine Learning, 2nd edition, Theorem 3.5.
    return complexity + 3 * finite_class_deviation(1, n_samples, delta)


def _log_sauer_bound(d: int, n: int) -> float:
    if d == 0 or d >= n:
        return min(d, n) * log(2)
    if 2 * d > n:
        return n * log(2) + log1p(-exp(_log_sauer_bound(n - d - 1, n) - n * log(2)))
    # The j-th term below the last is at most exp(−j(j − 1)/d) of it, so the others add nothing.
    sizes = d - np.arange(min(d, 7 * sqrt(d) + 1) // 1 + 1)
    return float(logsumexp(-betaln(float(n) - sizes + 1, sizes + 1)) - log(n + 1))


def _log_union(n_hypotheses: int, delta: float) -> float:
    check_count("n_hypotheses", n_hypotheses)
    check_fraction("delta", delta)
    # Separate logarithms, since |H| may be too large for a float.
    return log(n_hypotheses) - log(delta)
