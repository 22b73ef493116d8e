import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from sklearn.metrics import mutual_info_score

from mlfound_utils import information

tables = arrays(int, (3, 4), elements=st.integers(0, 4)).filter(np.any).map(lambda t: t / t.sum())


@given(tables, tables)
def test_entropy_and_divergence_equal_scipys_with_zeros(p, q):
    assert information.entropy(p, base=2) == pytest.approx(stats.entropy(p.ravel(), base=2))
    divergence = stats.entropy(p.ravel(), q.ravel())
    assert information.kl_divergence(p, q) == pytest.approx(divergence)
    assert information.cross_entropy(p, q) == pytest.approx(stats.entropy(p.ravel()) + divergence)


@given(tables)
def test_conditional_entropy_is_the_mean_entropy_of_a_row(joint):
    expected = sum(row.sum() * stats.entropy(row) for row in joint if row.any())
    assert information.conditional_entropy(joint) == pytest.approx(expected)


def test_mutual_information_equals_scikit_learns(rng):
    x = rng.integers(4, size=200)
    y = np.array(list("abcde"))[x + rng.integers(2, size=200)]
    joint = information.joint_frequencies(x, y)
    assert joint.shape == (4, 5)
    assert information.mutual_information(joint) == pytest.approx(mutual_info_score(x, y))


@pytest.mark.parametrize("law", [stats.norm(1, 2), stats.uniform(0, 0.25), stats.gamma(3)])
def test_differential_entropy_equals_the_closed_form(law):
    assert information.differential_entropy(law.pdf, *law.support()) == pytest.approx(law.entropy())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: information.entropy([3, 4]), "sums to 7"),
        (lambda: information.entropy([1.5, -0.5]), "negative"),
        (lambda: information.entropy([np.nan, 1]), "NaN"),
        (lambda: information.entropy([1], base=1), "base"),
        (lambda: information.kl_divergence([1], [0.5, 0.5]), "one shape"),
        (lambda: information.mutual_information([0.5, 0.5]), "two axes"),
        (lambda: information.joint_frequencies([1, np.nan], [1, 2]), "x contains NaN"),
        (lambda: information.differential_entropy(stats.norm(1e4).pdf), "low and high"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
