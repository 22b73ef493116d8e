"""Round-off is never fitted as signal, and a small signal is never dropped as round-off."""

import mpmath
import numpy as np
import pytest
from every_model import ESTIMATORS, outputs, seeded
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import LinAlgWarning
from sklearn.base import is_classifier

from mlfound_utils import kernels, linear
from mlfound_utils.bases import polynomial_basis
from mlfound_utils.gaussian import Gaussian
from mlfound_utils.linear.span import principal_axes

UNPENALISED = [
    linear.LeastSquares(),
    linear.LeastSquares(penalty=1e-30),
    linear.Lasso(penalty=0),
    linear.BayesianLinearRegression(prior_precision=1e-30),
    linear.LogisticRegression(penalty=0),
    linear.LogisticRegression(penalty=1e-30),
]
YEARS = np.arange(2000, 2021)
CUBIC = (YEARS - 2010) ** 3 - 2 * (YEARS - 2010) + 5


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("model", ESTIMATORS + UNPENALISED[1:], ids=str)
@pytest.mark.parametrize("column", ["kelvin", "constant"])
def test_the_last_bits_of_a_column_change_nothing(model, column, rng):
    # Multiples of 1/64 add up exactly.
    celsius = rng.integers(36 * 64, 39 * 64, size=40) / 64
    t = 2 * celsius + 2 * rng.normal(size=40)
    y = t > 75 if is_classifier(model) else t - 75
    exact = np.column_stack(
        [celsius - 37, celsius + 273.125 if column == "kelvin" else np.pi + 0 * t]
    )
    rounded = exact * (1 + np.finfo(float).eps * rng.integers(-1, 2, size=exact.shape))
    if isinstance(model, linear.GaussianClassifier) and not model.ridge:
        with pytest.raises(ValueError, match="singular"):
            seeded(model).fit(rounded, y)
        return
    expected, found = (outputs(seeded(model).fit(X, y), exact + 0.25) for X in (exact, rounded))
    if model is UNPENALISED[3]:
        # Under so vague a prior, the last bits of a new input do change its variance.
        expected, found = expected[0], found[0]
    assert_allclose(found, expected, rtol=1e-3, atol=1e-3)


@given(st.integers(0, 10**6), st.integers(5, 2000), st.floats(0, 9), st.floats(-3, 3))
def test_one_quantity_in_two_units_shares_its_weight(seed, n, log_offset, log_factor):
    rng, factor = np.random.default_rng(seed), 10**log_factor
    x = rng.uniform(36, 39, size=n)
    t = 2 * x + 0.1 * rng.normal(size=n)
    X, slope = np.c_[x, factor * (x + 10**log_offset)], np.polyfit(x, t, 1)[0]
    for model in (UNPENALISED[0], UNPENALISED[3]):
        shortest = slope * np.array([1, factor]) / (1 + factor**2)
        assert_allclose(seeded(model).fit(X, t).coef_, shortest, rtol=1e-5)


def test_a_class_covariance_that_only_round_off_keeps_regular_is_singular(rng):
    x = 1e11 + rng.normal(size=40)
    with pytest.raises(ValueError, match="singular"):
        linear.GaussianClassifier().fit(np.c_[x, x / 3], np.arange(40) % 2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", [*UNPENALISED, linear.GaussianClassifier()], ids=str)
def test_a_small_spread_far_from_the_origin_is_signal(model, rng):
    X = rng.integers(-1000, 1000, size=(20_000, 2)) / 2**13
    t = 8 * X.sum(axis=1) + rng.normal(size=len(X))
    y, far = t > 0 if is_classifier(model) else t, X + np.array([1.7e9, 0])
    assert_allclose(
        outputs(seeded(model).fit(far, y), far), outputs(seeded(model).fit(X, y), X), atol=1e-4
    )


@pytest.mark.filterwarnings("error")
def test_a_cubic_in_years_has_the_exactly_computed_posterior():
    design, new = polynomial_basis(YEARS, 3), polynomial_basis([2025], 3)
    with mpmath.workdps(80):
        Phi, phi = mpmath.matrix(design), mpmath.matrix(new)
        covariance = (Phi.T * Phi + mpmath.mpf("1e-20") * mpmath.eye(4)) ** -1
        mean = float((phi * covariance * Phi.T * mpmath.matrix(CUBIC.tolist()))[0])
        sd = float(mpmath.sqrt(1 + (phi * covariance * phi.T)[0]))
    assert mean == pytest.approx(3349.9975, abs=1e-4)
    model = linear.BayesianLinearRegression(
        prior_precision=1e-20, noise_precision=1, fit_intercept=False
    )
    assert_allclose(np.ravel(model.fit(design, CUBIC).predict(new, True)), [mean, sd], rtol=1e-6)
    assert new @ linear.ridge_path(design, CUBIC, [1e-20])[0] == pytest.approx(mean, rel=1e-6)
    assert linear.BayesianLinearRegression().fit(design, CUBIC).predict(new) == pytest.approx(3350)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "model",
    [
        linear.LogisticRegression(penalty=0),
        linear.BayesianLogisticRegression(prior_precision=1e-40),
    ],
    ids=str,
)
def test_a_logistic_cubic_in_years_is_that_in_centred_years(model, rng):
    u = rng.integers(-10, 11, size=400)
    y = rng.logistic(size=400) < (u**3 - 60 * u) / 150
    near, far = (polynomial_basis(x, 3)[:, 1:] for x in (u, u + 2010))
    assert_allclose(
        outputs(seeded(model).fit(far, y), far),
        outputs(seeded(model).fit(near, y), near),
        atol=1e-5,
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("model", [UNPENALISED[n] for n in (0, 3, 4)], ids=str)
def test_powers_that_float64_cannot_tell_apart_get_a_warning(model):
    with pytest.warns(LinAlgWarning, match="ill-conditioned"):
        seeded(model).fit(polynomial_basis(YEARS, 7), YEARS % 2)


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 30))
def test_every_principal_axis_is_accurate_whatever_the_units(seed, n, d):
    rng = np.random.default_rng(seed)
    design = rng.normal(size=(n, d)) * 10.0 ** rng.choice([-12, 0, 12], size=d)
    axes = principal_axes(design)
    assert_allclose(axes.directions @ axes.directions.T, np.eye(min(n, d)), atol=1e-12)
    assert_allclose(design @ axes.directions.T / axes.singular, axes.left, atol=1e-9)


@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
def test_inputs_that_never_vary_leave_a_sane_doubt_and_a_warning(unit, rng):
    t = rng.normal(size=60)
    with pytest.warns(UserWarning, match="cannot choose prior_precision"):
        model = linear.BayesianLinearRegression().fit(np.full((60, 1), 0.1 * unit), t)
    mean, sd = model.predict([[0.2 * unit]], return_std=True)
    assert mean == pytest.approx(t.mean())
    assert t.std() < sd < 2 * t.std()


def test_a_vague_prior_gives_the_posterior_of_the_data_alone():
    posterior = Gaussian(0, 1e30).posterior([[1], [1]], [1, 3], np.eye(2))
    assert_allclose([*posterior.mean, *posterior.covariance[0]], [2, 0.5])


@given(st.integers(0, 10**6))
def test_a_coordinate_that_the_others_determine_has_no_variance(seed):
    weights = np.random.default_rng(seed).uniform(0.1, 10, size=2)
    joint = Gaussian([0, 0], np.eye(2)).transform([[1, 0], [0, 1], weights])
    assert joint.condition([0, 1], [1, 1]).covariance == 0
    assert joint.transform([*weights, -1]).covariance == 0


def test_a_covariance_of_the_package_is_valid_where_its_terms_cancel():
    X, grid = np.c_[0:1:6j], np.c_[0:1:51j]
    process = kernels.GaussianProcessRegressor(kernels.RBF(0.3), noise_variance=0, optimize=False)
    for model in (process.fit(X, X[:, 0]), kernels.InfiniteNetwork(kernels.NTK(), X, X[:, 0])):
        draws = Gaussian(np.zeros(51), model.covariance(grid)).sample(9, random_state=0)
        assert np.abs(draws[:, ::10]).max() < 1e-6 < np.abs(draws[:, 5]).max()


def test_an_svm_whose_scores_are_round_off_says_so():
    with pytest.warns(UserWarning, match="Standardise"):
        kernels.SVM(kernels.Linear()).fit(1e9 * np.c_[[-1, -1, 1, 1]], [0, 1, 0, 1])


@pytest.mark.parametrize("noise", [0, 1e-10, 1e-4])
@pytest.mark.parametrize("n_points", [15, 100])
def test_a_posterior_covariance_computed_by_hand_is_valid(noise, n_points):
    k, X, grid = kernels.RBF(), np.c_[0:5:8j], np.linspace(0, 5, n_points)
    covariance = k(grid) - k(grid, X) @ np.linalg.solve(k(X) + noise * np.eye(8), k(X, grid))
    if n_points == 100:
        # On the coarse grid the variances are small, and round-off exceeds this stricter slack.
        assert kernels.is_positive_semidefinite(covariance + covariance.T)
    draws = Gaussian(np.zeros(n_points), covariance).sample(20_000, random_state=0)
    assert_allclose(np.cov(draws.T), covariance, atol=0.05 * covariance.max())


def test_an_exact_observation_beside_a_noisy_one_under_a_vague_prior():
    posterior = Gaussian([5, 5], 1e20 * np.eye(2)).posterior(np.eye(2), [1, 2], np.diag([0, 4]))
    assert_allclose([posterior.mean, posterior.covariance.diagonal()], [[1, 2], [0, 4]])


@pytest.mark.parametrize("kernel", [kernels.NTK(), kernels.NNGP()], ids=str)
def test_an_infinite_network_that_loses_modes_to_round_off_says_so(kernel):
    with pytest.warns(LinAlgWarning, match="never learnt"):
        kernels.InfiniteNetwork(kernel, YEARS, np.sin(YEARS)).mean(YEARS)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("degree", [3, 5])
def test_a_lasso_that_stands_still_among_powers_of_a_year_says_so(degree):
    with pytest.warns(UserWarning, match="ill-conditioned"):
        linear.Lasso(penalty=0, epochs=300).fit(
            polynomial_basis(YEARS, degree), (YEARS - 2010) ** degree
        )


@pytest.mark.parametrize("far", [10, 1e4, 1e9])
def test_a_far_class_leaves_the_odds_between_the_near_ones_alone(far, rng):
    y = np.arange(90) % 3
    X = np.round(64 * rng.normal(size=(90, 2)) + 64 * y[:, None]) / 64
    moved = X - np.where(y == 0, far, 0)[:, None]
    near, away = (
        linear.GaussianClassifier().fit(each, y).predict_log_proba(X) for each in (X, moved)
    )
    assert_allclose(away[:, 1] - away[:, 2], near[:, 1] - near[:, 2], atol=1e-9)


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
@pytest.mark.parametrize("x_unit", [1e-145, 1e-130, 1e140])
@pytest.mark.parametrize("y_unit", [1e-150, 1e150])
def test_least_squares_follows_extreme_units(shape, x_unit, y_unit, rng):
    X, t = rng.normal(size=shape), rng.normal(size=shape[0])
    scaled = linear.LeastSquares().fit(X * x_unit, t * y_unit)
    assert_allclose(scaled.coef_ * x_unit / y_unit, linear.LeastSquares().fit(X, t).coef_)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_columns_of_zeros_do_not_change_a_process_with_repeated_rows(rng):
    X = np.repeat(rng.normal(size=(10, 25)), 3, axis=0)
    t, wide = X[:, 0] + 0.1 * rng.normal(size=30), np.c_[X, np.zeros((30, 40))]
    tall, padded = (kernels.GaussianProcessRegressor().fit(each, t) for each in (X, wide))
    assert padded.log_evidence_ == pytest.approx(tall.log_evidence_, abs=1e-4)
    assert_allclose(padded.predict(1.001 * wide), tall.predict(1.001 * X), atol=1e-3)
