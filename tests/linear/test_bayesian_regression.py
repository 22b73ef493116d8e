import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.stats import multivariate_normal
from sklearn.linear_model import BayesianRidge

from mlfound_utils.linear import BayesianLinearRegression


def model_with(alpha, beta, **options):
    return BayesianLinearRegression(prior_precision=alpha, noise_precision=beta, **options)


@pytest.mark.parametrize("shift", [0.0, 1.7e9])
def test_the_variance_counts_the_intercept_and_the_distance_from_the_mean(shift):
    model = model_with(1, 1).fit(np.array([[99], [100], [101]]) + shift, [1, 2, 4])
    new = np.array([[100], [0]]) + shift
    assert_allclose(model.predict(new, return_std=True)[1] ** 2, [4 / 3, 3334 + 2 / 3])
    assert_allclose(model.predict(new, True, include_noise=False)[1] ** 2, [1 / 3, 3333 + 2 / 3])


def test_with_fewer_rows_than_weights_the_prior_remains():
    model = model_with(2, 1, fit_intercept=False).fit([[1, 0, 0], [0, 2, 0]], [1, 2])
    assert_allclose(model.covariance_, np.diag([1 / 3, 1 / 6, 1 / 2]), atol=1e-15)
    assert_allclose(model.coef_, [1 / 3, 2 / 3, 0], atol=1e-15)


@given(st.integers(0, 10**6), st.integers(1, 8), st.integers(1, 8), st.booleans())
def test_sequential_updates_equal_the_batch_posterior(seed, n, d, intercept):
    rng = np.random.default_rng(seed)
    X, t = rng.normal(size=(n, d)), rng.normal(size=n)
    batch = model_with(2, 25, fit_intercept=intercept).fit(X, t).fit(X, t)
    sequential = model_with(2, 25, fit_intercept=intercept)
    for row, target in zip(X, t):
        sequential.partial_fit([row], [target])
    for name in ("coef_", "intercept_", "covariance_", "log_evidence_"):
        assert_allclose(getattr(sequential, name), getattr(batch, name), atol=1e-9)


def test_the_evidence_is_the_marginal_density_of_the_targets(rng):
    X, t = rng.normal(size=(6, 3)), rng.normal(size=6)
    marginal = multivariate_normal(cov=X @ X.T / 2 + np.eye(6) / 5)
    without = model_with(2, 5, fit_intercept=False).fit(X, t)
    assert without.log_evidence_ == pytest.approx(marginal.logpdf(t))
    over_intercepts = quad(lambda b: marginal.pdf(t - b), -9, 9, epsabs=0)[0]
    assert model_with(2, 5).fit(X, t).log_evidence_ == pytest.approx(np.log(over_intercepts))


@pytest.mark.parametrize("unit", [1e-6, 1.0, 1e6])
def test_the_precisions_of_greatest_evidence_agree_with_scikit_learn(unit, rng):
    X = rng.normal(size=(40, 5))
    t = X @ rng.normal(size=5) + rng.normal(size=40)
    flat = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0)
    theirs = BayesianRidge(fit_intercept=False, tol=1e-12, **flat).fit(X, t)
    best = np.array([theirs.lambda_, theirs.alpha_]) / unit**2
    for given_precisions in [(None, None), (best[0], None), (None, best[1])]:
        ours = model_with(*given_precisions, fit_intercept=False).fit(X, unit * t)
        assert_allclose([ours.prior_precision_, ours.noise_precision_], best, rtol=1e-5)


@pytest.mark.parametrize("slope", [0.0, 2.0])
def test_noiseless_targets_are_fitted_exactly(slope):
    X = np.arange(5.0)[:, None]
    mean, std = BayesianLinearRegression().fit(X, 3 + slope * X[:, 0]).predict([[9]], True)
    assert_allclose([mean[0], std[0]], [3 + 9 * slope, 0], atol=1e-9)


def test_partial_fit_needs_both_precisions():
    assert not hasattr(model_with(1, None), "partial_fit")
