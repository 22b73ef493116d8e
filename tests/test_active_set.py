import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlfound_utils.active_set import settle


@given(st.integers(0, 10**6), st.integers(3, 12), st.integers(1, 20), st.booleans())
def test_it_rises_within_the_bounds_until_the_free_slopes_are_level(seed, size, rank, keep_sum):
    rng = np.random.default_rng(seed)
    root, (slope, start) = rng.normal(size=(rank, size)), rng.uniform(-1, 1, size=(2, size))
    curvature, slope, bound = root.T @ root, 10 * slope, np.ones(size)
    point = settle(start, slope, curvature, -bound, bound, keep_sum=keep_sum)
    change = point - start
    assert np.abs(point).max() <= 1
    assert change @ slope > change @ curvature @ change / 2
    left = (slope - curvature @ change)[np.abs(point) < 1]
    if keep_sum:
        assert abs(change.sum()) < 1e-12
        left = np.diff(left)
    assert_allclose(left, 0, atol=1e-3)
