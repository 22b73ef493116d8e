import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlfound_utils.datasets import noisy_sine
from mlfound_utils.neural import BayesianMLPRegressor, Network, squared_error_hessian

x, t = noisy_sine(30, 0.2, random_state=0)
X, ALPHA, BETA = x[:, None], 0.1, 25.0


def fitted(**options):
    settings = {"prior_precision": ALPHA, "noise_precision": BETA, "standardize": False} | options
    return BayesianMLPRegressor(hidden_widths=(2,), random_state=0, **settings).fit(X, t)


@pytest.mark.parametrize("hessian", ["exact", "gauss-newton"])
def test_the_posterior_is_laplaces_by_finite_differences(hessian, finite_differences):
    model = fitted(hessian=hessian)
    network, w = model.network_, model.network_.parameters

    def energy():
        return BETA / 2 * np.sum((network(X)[:, 0] - t) ** 2) + ALPHA / 2 * w @ w

    assert_allclose(finite_differences(energy, w), 0, atol=1e-3)
    if hessian == "exact":
        precision = finite_differences(lambda: finite_differences(energy, w, 1e-4), w, 1e-4)
    else:
        slopes = finite_differences(lambda: network(X)[:, 0], w)
        precision = ALPHA * np.eye(7) + BETA * slopes @ slopes.T
    assert_allclose(np.linalg.inv(model.covariance_), precision, rtol=1e-5, atol=1e-4)
    gamma = 7 - ALPHA * np.trace(np.linalg.inv(precision))
    assert model.effective_parameters_ == pytest.approx(gamma, rel=1e-3)
    evidence = (
        15 * np.log(BETA / (2 * np.pi)) - energy() - np.linalg.slogdet(precision / ALPHA)[1] / 2
    )
    assert model.log_evidence_ == pytest.approx(evidence, abs=1e-3)


def test_the_exact_hessian_away_from_a_mode_is_refused():
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="not positive definite"):
        fitted(hessian="exact", epochs=1)


def test_the_learnt_precisions_are_mackays_fixed_point():
    model = fitted(prior_precision=None, noise_precision=None)
    w, gamma = model.network_.parameters, model.effective_parameters_
    assert model.prior_precision_ == pytest.approx(gamma / (w @ w), rel=1e-3)
    assert model.noise_precision_ == pytest.approx(
        (30 - gamma) / np.sum((model.predict(X) - t) ** 2), rel=1e-3
    )


def test_draws_through_the_network_are_those_of_posterior_weights(rng):
    model, new = fitted(standardize=True), 1.2
    draws = model.sample([[new]], 4000, linearized=False, random_state=1)[:, 0]
    w = rng.multivariate_normal(model.network_.parameters, model.covariance_, size=10**5)
    hidden = np.tanh(w[:, :2] * (new - x.mean()) / x.std() + w[:, 2:4])
    expected = t.mean() + t.std() * (np.sum(w[:, 4:6] * hidden, axis=1) + w[:, 6])
    levels = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
    quantiles = np.quantile(expected, levels)
    assert_allclose(np.mean(draws[:, None] < quantiles, axis=0), levels, atol=0.03)
    linearised = model.sample([[new]], 4000, random_state=1)
    assert np.abs(np.mean(linearised < quantiles, axis=0) - levels).max() > 0.1


def test_standardising_reports_in_the_units_of_the_target():
    settings = {"hidden_widths": (2,), "prior_precision": ALPHA, "random_state": 0}
    unit = 40 * t.std()
    ours = BayesianMLPRegressor(noise_precision=BETA / unit**2, **settings).fit(X, 7 + 40 * t)
    by_hand = BayesianMLPRegressor(noise_precision=BETA, standardize=False, **settings)
    by_hand.fit((X - x.mean()) / x.std(), (t - t.mean()) / t.std())
    assert ours.noise_precision_ == pytest.approx(BETA / unit**2)
    assert ours.log_evidence_ == pytest.approx(by_hand.log_evidence_ - 30 * np.log(unit))
    assert ours.loss_curve_[-1] == pytest.approx(np.mean((ours.predict(X) - 7 - 40 * t) ** 2) / 2)


@pytest.mark.filterwarnings("error")
def test_with_far_more_parameters_than_rows_the_posterior_is_still_laplaces(rng):
    inputs, targets = rng.normal(size=(12, 60)), rng.normal(size=12)
    model = BayesianMLPRegressor(hidden_widths=(3,), standardize=False, random_state=0)
    network = model.set_params(prior_precision=2, noise_precision=9).fit(inputs, targets).network_
    J, w = network.jacobian(inputs)[:, 0], network.parameters
    residuals = model.predict(inputs) - targets
    assert_allclose(9 * residuals @ J + 2 * w, 0, atol=1e-3)
    precision = 2 * np.eye(len(w)) + 9 * J.T @ J
    assert_allclose(model.covariance_ @ precision, np.eye(len(w)), atol=1e-9)
    variance = model.predict(inputs, return_std=True, include_noise=False)[1] ** 2
    assert_allclose(variance, np.diag(J @ np.linalg.solve(precision, J.T)))
    fit = 6 * np.log(9 / (2 * np.pi)) - 4.5 * residuals @ residuals - w @ w
    assert model.log_evidence_ == pytest.approx(fit - np.linalg.slogdet(precision / 2)[1] / 2)


def test_the_hessian_refuses_transposed_targets(rng):
    with pytest.raises(ValueError, match=r"targets must have shape \(4, 2\)"):
        squared_error_hessian(Network([1, 3, 2]), np.c_[0:4], rng.normal(size=(2, 4)))
