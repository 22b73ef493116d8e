import numpy as np
import pytest
from scipy.linalg import LinAlgWarning
from sklearn import gaussian_process as peer
from sklearn.base import clone

from mlfound_utils.datasets import load_mauna_loa, noisy_sine
from mlfound_utils.kernels import (
    RBF,
    GaussianProcessRegressor,
    KernelRidge,
    Linear,
    Periodic,
    RationalQuadratic,
)
from mlfound_utils.kernels.evidence import evidence_and_gradient
from mlfound_utils.linear import BayesianLinearRegression, LeastSquares


def as_given(kernel, noise_variance):
    return GaussianProcessRegressor(
        kernel, noise_variance=noise_variance, optimize=False, normalize_y=False
    )


def test_dual_ridge_equals_primal_ridge_with_several_outputs(rng):
    X, t, new = rng.normal(size=(20, 4)), rng.normal(size=(20, 2)), rng.normal(size=(1500, 4))
    primal = LeastSquares(penalty=0.3, fit_intercept=False).fit(X, t)
    dual = KernelRidge(Linear(), penalty=0.3).fit(X, t)
    np.testing.assert_allclose(dual.predict(new), primal.predict(new), atol=1e-12)


def test_a_linear_process_is_bayesian_linear_regression(rng):
    X, t, new = rng.normal(size=(20, 4)), rng.normal(size=20), rng.normal(size=(1500, 4))
    weights = BayesianLinearRegression(prior_precision=2, noise_precision=5, fit_intercept=False)
    process = as_given(0.5 * Linear(), 0.2).fit(X, t)
    expected = weights.fit(X, t).predict(new, return_std=True)
    np.testing.assert_allclose(process.predict(new, return_std=True), expected, atol=1e-11)
    assert process.log_evidence_ == pytest.approx(weights.log_evidence_)


def test_the_evidence_and_its_gradient_equal_scikit_learns(rng):
    X, t = rng.normal(size=(300, 2)), rng.normal(size=300)
    kernel = 1.5 * peer.kernels.RBF([0.7, 2.0]) + peer.kernels.WhiteKernel(0.3)
    theirs = peer.GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(X, t)
    expected, slopes = theirs.log_marginal_likelihood(kernel.theta, eval_gradient=True)
    value, gradient = evidence_and_gradient(1.5 * RBF([0.7, 2.0]), 0.3, X, t)
    assert value == pytest.approx(expected)
    names = ["left__value", "right__length_scale", "noise_variance"]
    np.testing.assert_allclose(np.hstack([gradient[name] for name in names]), slopes)
    ours = as_given(1.5 * RBF([0.7, 2.0]), 0.3).fit(X, t).covariance(X[:4] + 1)
    np.testing.assert_allclose(ours + 0.3 * np.eye(4), theirs.predict(X[:4] + 1, False, True)[1])


def test_the_search_ends_where_scikit_learns_does():
    x, t = noisy_sine(40, random_state=0)
    kernel = 1.0 * peer.kernels.RBF(0.3) + peer.kernels.WhiteKernel(0.1)
    theirs = peer.GaussianProcessRegressor(kernel).fit(x[:, None], t)
    ours = GaussianProcessRegressor(normalize_y=False).fit(x[:, None], t)
    found = [ours.kernel_.left.value, ours.kernel_.right.length_scale, ours.noise_variance_]
    np.testing.assert_allclose(found, np.exp(theirs.kernel_.theta), rtol=1e-3)


def test_fixed_hyperparameters_and_the_given_kernel_stay_as_they_are():
    x, t = noisy_sine(30, random_state=0)
    kernel = 1.0 * Periodic(period=1.1)
    model = GaussianProcessRegressor(kernel, fixed=["period"]).fit(x[:, None], t)
    assert model.kernel_.right.period == 1.1
    assert model.kernel_.right.length_scale != kernel.right.length_scale == 1
    with pytest.raises(ValueError, match=r"'perod'.*right__period"):
        model.set_params(fixed=["perod"]).fit(x[:, None], t)


def test_results_follow_the_units_of_inputs_and_targets():
    x, t = noisy_sine(30, random_state=0)
    X, far = x[:, None], 1.7e9 + 1e4 * x[:, None]
    unit, scaled = GaussianProcessRegressor().fit(X, t), GaussianProcessRegressor()
    mean, sd = scaled.fit(far, 1e6 + 1e3 * t).predict(far, return_std=True)
    np.testing.assert_allclose([mean - 1e6, sd], 1e3 * np.array(unit.predict(X, True)), rtol=1e-5)
    assert scaled.noise_variance_ == pytest.approx(1e6 * unit.noise_variance_, rel=1e-5)
    assert scaled.log_evidence_ == pytest.approx(unit.log_evidence_ - 30 * np.log(1e3))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_constant_inputs_and_constant_targets_give_the_mean(rng):
    t, X = rng.normal(size=9), rng.normal(size=(9, 2))
    assert GaussianProcessRegressor().fit(0 * X, t).predict(X) == pytest.approx(t.mean(), abs=1e-6)
    assert GaussianProcessRegressor().fit(X, np.full(9, 0.1)).predict(X) == pytest.approx(0.1)
    assert KernelRidge().fit(0 * X, t).predict(0 * X) == pytest.approx(t.sum() / 10)


def test_the_mauna_loa_evidence_at_the_published_hyperparameters():
    X, co2 = load_mauna_loa()
    kernel = 66**2 * RBF(67) + 2.4**2 * RBF(90) * Periodic(1.3)
    kernel += 0.66**2 * RationalQuadratic(1.2, shape=0.78) + 0.18**2 * RBF(0.134)
    model = as_given(kernel, 0.19**2).fit(X, co2 - co2.mean())
    assert model.log_evidence_ == pytest.approx(-117.022638, abs=1e-6)


def test_a_tiny_variance_keeps_its_digits():
    X = np.linspace(0, 1, 11)[:, None]
    _, sd = as_given(RBF(), 1e-10).fit(X, X[:, 0]).predict([[0.55]], True, include_noise=False)
    assert sd**2 == pytest.approx(4.5646e-11, rel=1e-3, abs=0)


def test_repeated_inputs():
    model = as_given(RBF(), 0.5).fit([[0], [0]], [1, 3])
    mean, sd = model.predict([[0]], return_std=True, include_noise=False)
    assert (*mean, *sd**2, model.log_evidence_) == pytest.approx((1.6, 0.2, -5.549448842066))


@pytest.mark.parametrize("model", [as_given(RBF(), 0), KernelRidge(RBF(), penalty=0)])
def test_repeated_inputs_without_noise_get_a_disclosed_jitter(model):
    with pytest.warns(LinAlgWarning, match="jitter"):
        fitted = clone(model).fit([[0], [0]], [1, 3])
    assert 0 < fitted.jitter_ < 1e-9
    assert fitted.predict([[0]]) == pytest.approx(2, abs=1e-3)


def test_draws_have_the_moments_of_the_prior_and_then_the_posterior():
    X, model = np.linspace(0, 1, 50)[:, None], as_given(RBF(), 0.1)
    draws = model.sample(X, 20_000, random_state=0)
    assert np.var(draws[:, -1] - draws[:, 0]) == pytest.approx(0.78694, rel=0.04)
    draws = model.fit([[0.2]], [2.0]).sample(X, 20_000, random_state=0)
    expected = model.predict(X, return_std=True, include_noise=False)
    np.testing.assert_allclose([draws.mean(axis=0), draws.std(axis=0)], expected, atol=0.02)


def test_covariances_and_draws_are_in_the_units_of_the_target():
    x, t = noisy_sine(30, random_state=0)
    model, grid = GaussianProcessRegressor().fit(x[:, None], 50 * t), np.c_[-0.5:1.5:7j]
    _, sd = model.predict(grid, return_std=True, include_noise=False)
    np.testing.assert_allclose(model.covariance(grid).diagonal(), sd**2)
    np.testing.assert_allclose(
        model.sample(grid, 20_000, random_state=0).std(axis=0), sd, rtol=0.03
    )


def test_the_default_length_is_half_the_typical_distance_between_rows(rng):
    X = rng.normal(size=(20, 3))
    typical = np.sqrt(np.mean(np.sum((X[:, None] - X) ** 2, axis=-1)))
    assert KernelRidge().fit(X, X[:, 0]).kernel_.length_scale == pytest.approx(typical / 2)
