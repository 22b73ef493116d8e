from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import gamma, kv
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as peer
from sklearn.metrics.pairwise import polynomial_kernel

from mlfound_utils import kernels
from mlfound_utils.kernels import RBF, Linear
from mlfound_utils.kernels.distances import squared_distances
from mlfound_utils.kernels.gram import TILE
from mlfound_utils.kernels.stationary import depends_on_distance_alone

STATIONARY = [
    RBF(0.7),
    RBF([0.5, 2.0]),
    kernels.Laplace(1.5),
    kernels.Laplace([0.5, 2.0]),
    kernels.Matern(0.9, smoothness=0.5),
    kernels.Matern([0.5, 2.0]),
    kernels.Matern(1.2, smoothness=2.5),
    kernels.RationalQuadratic(0.8, shape=1.7),
    kernels.Periodic(0.9, period=1.3),
]
KERNELS = [
    *STATIONARY,
    kernels.Polynomial(degree=3, offset=0.5),
    2.0 * RBF() + Linear(matrix=[[2, 1], [1, 1]]) * kernels.Laplace() + 0.3,
    kernels.Exp(0.5 * RBF()) ** 2,
    kernels.Warped(RBF(), np.sin) * kernels.Outer(lambda X: X[:, 0]),
    np.float64(3) * kernels.NNGP(hidden_layers=2, activation="erf"),
]


class Brownian(kernels.Kernel):
    """A user's kernel, with only the one method."""

    def gram(self, X, Y):
        return np.minimum(X, Y.T)


@pytest.mark.parametrize(
    ("ours", "theirs", "dim"),
    [
        (RBF([0.5, 2.0]), peer.RBF([0.5, 2.0]), 2),
        (kernels.Laplace(1.5), peer.Matern(1.5, nu=0.5), 3),
        (kernels.Matern(0.9, smoothness=0.5), peer.Matern(0.9, nu=0.5), 3),
        (kernels.Matern([0.5, 2.0]), peer.Matern([0.5, 2.0], nu=1.5), 2),
        (kernels.Matern(1.2, smoothness=2.5), peer.Matern(1.2, nu=2.5), 3),
        (kernels.RationalQuadratic(0.8, shape=1.7), peer.RationalQuadratic(0.8, 1.7), 3),
        (kernels.Periodic(0.9, period=1.3), peer.ExpSineSquared(0.9, 1.3), 1),
        (kernels.Polynomial(degree=3), lambda *points: polynomial_kernel(*points, gamma=1), 3),
        (2 * RBF() + Linear() ** 2, 2 * peer.RBF() + peer.DotProduct(0) ** 2, 3),
    ],
)
def test_gram_matrices_equal_scikit_learns_across_tiles(ours, theirs, dim, rng):
    X, Y = rng.normal(size=(TILE + 40, dim)), rng.normal(size=(TILE + 10, dim))
    np.testing.assert_allclose(ours(X), theirs(X), atol=1e-11)
    np.testing.assert_allclose(ours(X, Y), theirs(X, Y), atol=1e-11)
    np.testing.assert_allclose(ours.diagonal(X), np.diag(theirs(X)))


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: type(kernel).__name__)
@given(X=arrays(float, (6, 2), elements=st.integers(-6, 6).map(lambda n: n / 2)))
def test_every_gram_matrix_is_positive_semidefinite(kernel, X):
    assert kernels.is_positive_semidefinite(kernel(X))


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: type(kernel).__name__)
def test_gradients_equal_finite_differences(kernel, rng, finite_differences):
    X, weights = rng.normal(size=(5, 2)), rng.normal(size=(5, 3))
    gradient = kernel.gradient(X, X[:3], weights)
    assert gradient
    for name, analytic in gradient.items():
        given_value = kernel.get_params()[name]
        logs = np.array(np.log(given_value))

        def total(name=name, logs=logs):
            return np.vdot(weights, kernel.set_params(**{name: np.exp(logs)})(X, X[:3]))

        np.testing.assert_allclose(analytic, finite_differences(total, logs), rtol=1e-5)
        kernel.set_params(**{name: given_value})


@pytest.mark.parametrize("kernel", STATIONARY, ids=str)
def test_a_stationary_kernel_is_the_same_far_from_the_origin(kernel, rng):
    X = rng.integers(4, size=(9, 2))
    np.testing.assert_allclose(kernel(X + 1_700_000_000), kernel(X), rtol=1e-13)


@pytest.mark.parametrize("nu", [0.5, 1.5, 2.5])
def test_a_matern_kernel_equals_its_definition_by_a_bessel_function(nu):
    distances = np.geomspace(1e-4, 30, 20)
    u = np.sqrt(2 * nu) * distances / 0.7
    expected = 2 ** (1 - nu) / gamma(nu) * u**nu * kv(nu, u)
    np.testing.assert_allclose(kernels.Matern(0.7, smoothness=nu)([0], distances)[0], expected)


@pytest.mark.parametrize("nu", [1, np.inf, "1.5", None, np.array([0.5, 1.5])], ids=str)
def test_a_smoothness_without_a_closed_form_is_named(nu):
    with pytest.raises(ValueError, match=r"smoothness must be 0\.5, 1\.5 or 2\.5"):
        kernels.Matern(smoothness=nu)([0, 1])


@pytest.mark.filterwarnings("error")
def test_a_gaussian_process_tunes_a_matern_kernel_as_scikit_learn_does(rng):
    X = rng.uniform(0, 5, size=(60, 1))
    y = np.abs(np.sin(X[:, 0])) + 0.05 * rng.normal(size=60)
    ours = kernels.GaussianProcessRegressor(1.0 * kernels.Matern(smoothness=2.5)).fit(X, y)
    theirs = GaussianProcessRegressor(1.0 * peer.Matern(nu=2.5) + peer.WhiteKernel(0.01))
    theirs.fit(X, y - y.mean())
    assert ours.kernel_.right.smoothness == 2.5
    length = theirs.kernel_.k1.k2.length_scale
    assert ours.kernel_.right.length_scale == pytest.approx(length, rel=1e-3)


def test_the_closure_rules_rebuild_the_rbf(rng):
    X = rng.normal(size=(9, 3))
    envelope = kernels.Outer(lambda X: np.exp(-np.sum(X**2, axis=1) / 2))
    np.testing.assert_allclose((envelope * kernels.Exp(Linear()))(X), RBF()(X))


def test_integer_inputs_do_not_overflow():
    assert kernels.Polynomial(degree=3, offset=0)([2020]) == pytest.approx(6.7937289638464e19)


def test_the_set_kernel_counts_shared_subsets():
    sets = np.array(list(product([0, 1], repeat=4)))
    contains = (sets[:, None] >= sets).all(axis=2).astype(int)
    np.testing.assert_array_equal(kernels.SetKernel()(sets), contains @ contains.T)


def test_a_sine_of_the_euclidean_distance_is_caught_and_ours_is_valid():
    X = np.array([[0, 0], [1, 0], [0, 1]])
    assert not kernels.is_positive_semidefinite(peer.ExpSineSquared()(X))
    assert not kernels.is_positive_semidefinite([[1, 0.5], [0, 1]])
    assert kernels.is_positive_semidefinite(kernels.Periodic()(X))


@pytest.mark.filterwarnings("ignore:The best hyperparameters")
def test_one_method_makes_a_kernel_for_every_model():
    X, between = np.array([[1.0], [2.0], [4.0]]), [[1.5], [3.0]]
    ridge = kernels.KernelRidge(Brownian(), penalty=0).fit(X, [2, 4, 0])
    np.testing.assert_allclose(ridge.predict(between), [3, 2])
    process = kernels.GaussianProcessRegressor(2 * Brownian(), noise_variance=0).fit(X, [2, 4, 0])
    np.testing.assert_allclose(process.predict(between), [3, 2])
    assert kernels.SVM(Brownian(), C=np.inf).fit(X, [0, 1, 0]).score(X, [0, 1, 0]) == 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: RBF(0)([1]), "length_scale"),
        (lambda: RBF([1, 2])([1]), "each of 1 features"),
        (lambda: RBF()([[1, 2]], [[1]]), "2 features"),
        (lambda: RBF()([np.nan]), "NaN"),
        (lambda: -1 * RBF(), "zero or more"),
        (lambda: RBF() ** 0.5, "exponent"),
        (lambda: Linear(matrix=[[-1]])([1]), "semi-definite"),
        (lambda: kernels.Exp(Linear())([1e3]), "overflows"),
        (lambda: kernels.SetKernel()([[2, 0]]), "0 and 1"),
        (lambda: kernels.SVM("rbf").fit([[0], [1]], [0, 1]), "must be a Kernel"),
        (lambda: kernels.KernelRidge(Brownian()).fit([[-5], [1]], [0, 1]), "not a kernel"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize(
    "call",
    [
        RBF(),
        kernels.KernelRidge().fit,
        kernels.SVM().fit,
        kernels.GaussianProcessRegressor().fit,
        lambda X, y: kernels.InfiniteNetwork(kernels.NTK(), X, y),
    ],
)
def test_a_gram_matrix_past_the_limit_is_refused_with_its_memory(call):
    with pytest.raises(ValueError, match=r"7\.2 GB"):
        call(np.zeros((30_000, 1)), np.arange(30_000) % 2)


@pytest.mark.parametrize("layout", ["spread", "far", "twins", "clusters", "units"])
@pytest.mark.parametrize("per_feature", [False, True])
def test_distances_among_many_features_keep_their_digits(layout, per_feature, rng):
    X = rng.normal(size=(60, 40))
    X = {
        "spread": X,
        "far": X + 1e9,
        "twins": np.vstack([X[:50], X[:10] + 1e-9 * X[50:]]),
        "clusters": X + 1e7 * (np.arange(60) % 2)[:, None],
        "units": X * np.logspace(-8, 8, 40),
    }[layout]
    scales = X.std(axis=0) if per_feature else None
    exact = np.sum(((X[:, None] - X) / (scales if per_feature else 1)) ** 2, axis=-1)
    np.testing.assert_allclose(squared_distances(X, X, scales), exact, rtol=1e-12)
    np.testing.assert_allclose(squared_distances(X, X[25:], scales), exact[:, 25:], rtol=1e-12)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: type(kernel).__name__)
def test_a_kernel_said_to_depend_on_distance_alone_survives_a_rotation(kernel, rng):
    X, turn = rng.normal(size=(6, 2)), np.array([[0.6, 0.8], [-0.8, 0.6]])
    assert depends_on_distance_alone(2 * RBF() + kernels.Matern() ** 2)
    assert np.allclose(kernel(X), kernel(X @ turn + 1)) or not depends_on_distance_alone(kernel)
