import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from mlfound_utils import theory

sizes, fractions = st.integers(1, 10**6), st.floats(0.01, 0.9)


def test_sample_sizes_equal_hand_calculations():
    # ln 2000 = 7.6009, ln 4000 = 8.2940, ln 40 = 3.6889
    assert theory.realizable_sample_size(100, 0.1, 0.05) == 77
    assert theory.uniform_convergence_sample_size(100, 0.1, 0.05) == 415
    assert theory.agnostic_sample_size(100, 0.1, 0.05) == 1659
    assert theory.threshold_sample_size(0.1, 0.05) == 37


def test_deviations_equal_hand_calculations():
    assert theory.vc_deviation(1, 50, 0.5) == pytest.approx((4 + np.sqrt(np.log(101))) / 5)
    assert theory.rademacher_deviation(0.2, 50, 2 / np.e) == pytest.approx(0.5)


def test_a_class_too_large_for_a_float_has_a_bound():
    assert theory.realizable_sample_size(2**10_000, 0.5, 0.5) == 13865


@given(sizes, fractions, fractions)
def test_the_sample_size_is_the_least_whose_deviation_is_epsilon(n_hypotheses, epsilon, delta):
    n = theory.uniform_convergence_sample_size(n_hypotheses, epsilon, delta)
    assert theory.finite_class_deviation(n_hypotheses, n, delta) <= epsilon
    assert n == 1 or theory.finite_class_deviation(n_hypotheses, n - 1, delta) > epsilon


@given(st.integers(1, 500), fractions, fractions)
def test_hoeffding_bounds_the_exact_binomial_tails(n, p, epsilon):
    counts = np.arange(n + 1)
    exact = binom.pmf(counts, n, p)[np.abs(counts / n - p) > epsilon].sum()
    assert exact <= theory.hoeffding_bound(n, epsilon)


@given(st.integers(1, 80), st.integers(1, 80))
def test_sauers_bound_obeys_pascals_rule(d, n):
    sauer = theory.sauer_bound
    assert sauer(d, n) == sauer(d, n - 1) + sauer(d - 1, n - 1)
    assert sauer(np.int64(d), np.int64(n)) == sauer(d, n) <= 2**n


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((0, 0.1, 0.1), "n_hypotheses"), ((9, 0, 0.1), "epsilon"), ((9, 0.1, 1), "delta")],
)
def test_an_impossible_argument_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        theory.agnostic_sample_size(*arguments)
