from itertools import product
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlfound_utils import theory

samples = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 1)), min_size=1, max_size=25)
DIAMOND = np.array([[0, 1], [1, 0], [0, -1], [-1, 0]])


class Rays(theory.HypothesisClass):
    """A user's class, with only the one method."""

    def witness(self, X, y):
        start = X[y == 1].min(initial=np.inf)
        return (lambda x: x >= start) if np.array_equal(y, start <= X) else None


@given(samples)
def test_erm_equals_brute_force_with_repeated_points(sample):
    (x, y), cuts = np.transpose(sample), np.arange(-0.5, 7)
    thresholds = [lambda x, cut=cut: x < cut for cut in cuts]
    intervals = [lambda x, lo=lo, hi=hi: (x > lo) & (x < hi) for lo, hi in product(cuts, cuts)]
    for family, members in [(theory.Thresholds(), thresholds), (theory.Intervals(), intervals)]:
        fewest = min(np.sum(member(x) != y) for member in members)
        assert np.sum(family.erm(x, y)(x) != y) == fewest
        assert np.sum(theory.FiniteClass(members).erm(x, y)(x) != y) == fewest


def test_a_threshold_fits_between_neighbouring_floats():
    x = [1.0, np.nextafter(1.0, 2.0)]
    assert theory.Thresholds().erm(x, [1, 0])(x).tolist() == [1, 0]


def test_growth_functions_equal_their_formulas(rng):
    n = np.arange(9)
    assert np.array_equal(theory.growth_function(theory.Thresholds(), rng.random(8)), n + 1)
    intervals = theory.growth_function(theory.Intervals(), rng.random(8))
    assert np.array_equal(intervals, 1 + n * (n + 1) // 2)


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_halfspaces_give_as_many_labellings_as_cover_counted(dim, offset, rng):
    found = theory.Halfspaces().restriction(X := offset + rng.normal(size=(7, dim)))
    assert len(found) == 2 * sum(comb(6, k) for k in range(dim + 1))
    assert all(tuple(witness(X)) == labelling for labelling, witness in found.items())


def test_the_textbook_sets_are_shattered_or_not():
    assert theory.shatters(theory.Rectangles(), DIAMOND)
    assert not theory.shatters(theory.Halfspaces(), DIAMOND)
    assert not theory.shatters(theory.Halfspaces(), [[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]])
    assert not theory.shatters(theory.Intervals(), [1.0, 1.0])
    assert theory.vc_lower_bound(theory.Rectangles(), [[0, 0], *DIAMOND]) == (4, (1, 2, 3, 4))
    assert theory.vc_lower_bound(theory.Rectangles(), [[0, 0], [1, 1], [2, 2]]).at_least == 2


@given(st.sets(st.tuples(*[st.integers(0, 1)] * 5), min_size=1))
def test_sauers_lemma_holds_for_any_finite_class(tables):
    family = theory.FiniteClass(lambda x, t=t: np.take(t, x.astype(int)) for t in tables)
    assert set(family.restriction(range(5))) == tables
    dimension = theory.vc_lower_bound(family, range(5)).at_least
    assert 2**dimension <= len(tables) <= theory.sauer_bound(dimension, 5)


def test_one_method_makes_a_class():
    x = np.arange(5.0)
    assert theory.vc_lower_bound(Rays(), x).at_least == 1
    assert Rays().erm(x, [1, 0, 0, 1, 1])(x).tolist() == [0, 0, 0, 1, 1]


def test_a_false_witness_is_caught():
    class Boastful(theory.HypothesisClass):
        def witness(self, X, y):
            return np.ones_like

    with pytest.raises(ValueError, match=r"Boastful\.witness"):
        theory.shatters(Boastful(), [1, 2])


def test_rademacher_complexity_equals_its_definition():
    signs = np.array(list(product([-1, 1], repeat=6)))
    members = np.where(np.arange(6) < np.arange(7)[:, None], 1, -1)
    expected = (signs @ members.T).max(axis=1).mean() / 6
    assert theory.rademacher_complexity(theory.Thresholds(), range(6)) == pytest.approx(
        (expected, 0)
    )


def test_the_sampled_complexity_of_the_constants_is_a_random_walks_mean_distance():
    constants = theory.FiniteClass([np.zeros_like, np.ones_like])
    value, error = theory.rademacher_complexity(constants, range(40), random_state=0)
    assert abs(value - comb(40, 20) / 2**40) < 4 * error < 0.02


@pytest.mark.parametrize(
    "search",
    [theory.shatters, theory.growth_function, theory.vc_lower_bound, theory.rademacher_complexity],
)
def test_a_search_past_the_limit_is_refused(search, rng):
    with pytest.raises(ValueError, match="16 points at most"):
        search(theory.Halfspaces(), rng.random((17, 2)))


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([1, 2], [-1, 1], "0 and 1"),
        ([1, 2], [1], "one label for each"),
        ([1, np.nan], [0, 1], "NaN"),
        ([[1, 2], [3, 4]], [0, 1], "one-dimensional"),
        ([], [], "0 sample"),
    ],
)
def test_a_bad_sample_is_named(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        theory.Thresholds().erm(X, y)
