"""A result does not depend on the units of a column or, where a model's must, the model says so."""

import re
import warnings

import numpy as np
import pytest
from every_model import ESTIMATORS, easy_problem, outputs, seeded
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import is_classifier
from sklearn.exceptions import ConvergenceWarning

from mlfound_utils import kernels, linear, neural
from mlfound_utils.gaussian import Gaussian

seeds = st.integers(0, 10**6)
units = st.lists(st.integers(-12, 12), min_size=3, max_size=3).map(lambda p: 10.0 ** np.array(p))
CORRELATION = np.array([[1, 0.6, 0.3], [0.6, 1, 0.5], [0.3, 0.5, 1]])

FREE_OF_EACH_UNIT = [
    linear.LeastSquares(),
    linear.LeastSquares(fit_intercept=False),
    linear.Lasso(penalty=0),
    linear.BayesianLinearRegression(prior_precision=1e-40, noise_precision=4),
    linear.GaussianClassifier(),
    linear.GaussianClassifier(shared_covariance=False),
    linear.LogisticRegression(penalty=0),
    linear.BayesianLogisticRegression(prior_precision=1e-40),
    neural.BayesianMLPRegressor(hidden_widths=(2,)),
    kernels.GaussianProcessRegressor(1.0 * kernels.RBF([1.0, 1.0, 1.0])),
]
FREE_OF_A_COMMON_UNIT = [
    linear.BayesianLinearRegression(),
    kernels.KernelRidge(),
    kernels.SVM(tolerance=1e-8),
    kernels.GaussianProcessRegressor(),
]
#: A penalty on the weights, in the units given, is what defines these.
PENALISED = (linear.Lasso, linear.LogisticRegression, linear.BayesianLogisticRegression)


def noisy_problem(model, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 3))
    t = np.tanh(X @ [1.0, -1.0, 0.7]) + 0.2 * rng.normal(size=60)
    return X, (t + rng.normal(size=60) > 0 if is_classifier(model) else t)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("model", FREE_OF_EACH_UNIT + FREE_OF_A_COMMON_UNIT, ids=str)
@settings(max_examples=10)
@given(seeds, units)
def test_predictions_do_not_depend_on_the_units(model, seed, scale):
    X, y = noisy_problem(model, seed)
    scale = scale if model in FREE_OF_EACH_UNIT else scale[0]
    expected = outputs(seeded(model).fit(X, y), X + 0.5)
    found = outputs(seeded(model).fit(X * scale, y), (X + 0.5) * scale)
    searches = isinstance(model, kernels.GaussianProcessRegressor)
    assert_allclose(found, expected, atol=5e-3 if searches else 1e-6)


@pytest.mark.parametrize(
    "model",
    [
        linear.LeastSquares(),
        linear.BayesianLinearRegression(),
        neural.BayesianMLPRegressor(hidden_widths=(2,)),
        kernels.KernelRidge(),
        kernels.GaussianProcessRegressor(),
        kernels.GaussianProcessRegressor(1.0 * kernels.RBF(), normalize_y=False),
    ],
    ids=str,
)
@settings(max_examples=6)
@given(seeds, units)
def test_predictions_follow_the_unit_of_the_target(model, seed, scale):
    X, t = noisy_problem(model, seed)
    expected = outputs(seeded(model).fit(X, t), X + 0.5)
    assert_allclose(
        outputs(seeded(model).fit(X, scale[0] * t), X + 0.5) / scale[0], expected, atol=5e-3
    )


@pytest.mark.parametrize("model", [*ESTIMATORS, kernels.SVM(kernels.Linear(), C=np.inf)], ids=str)
@pytest.mark.parametrize("scale", [(1, 300), (10, 1e4), (1e-4, 1e4)], ids=str)
def test_a_signal_in_the_small_column_is_found_or_the_model_says_why_not(model, scale, rng):
    X, y = easy_problem(model, rng)
    chosen_kernel = isinstance(model.get_params().get("kernel"), kernels.RBF | kernels.NTK)
    given_prior = model.get_params().get("prior_precision") is not None
    if chosen_kernel or (scale[0] < 1 and (isinstance(model, PENALISED) or given_prior)):
        pytest.skip("Its settings are in the units of the inputs.")
    if getattr(model, "ridge", 0):
        model = seeded(model).set_params(ridge=0)
    with warnings.catch_warnings(action="error"):
        try:
            assert seeded(model).fit(X * scale, y).score(X * scale, y) > 0.9
        except (ConvergenceWarning, ValueError) as complaint:
            assert re.search("[Ss]tandardise|epochs", str(complaint))


@given(seeds, units)
def test_a_gaussian_is_the_same_in_any_units(seed, scale):
    rng = np.random.default_rng(seed)
    mean, x, A = rng.normal(size=3), rng.normal(size=3), rng.normal(size=(2, 3))
    plain, other = Gaussian(mean, CORRELATION), Gaussian(x, np.eye(3))
    scaled, scaled_other = (g.transform(np.diag(scale)) for g in (plain, other))
    assert scaled.mahalanobis(x * scale) == pytest.approx(plain.mahalanobis(x))
    assert scaled.entropy() == pytest.approx(plain.entropy() + np.log(scale).sum())
    assert scaled.kl_divergence(scaled_other) == pytest.approx(plain.kl_divergence(other))
    for ours, expected, left in [
        (scaled.condition([0], x[0] * scale[0]), plain.condition([0], x[0]), scale[1:]),
        (
            scaled.posterior(A / scale, x[:2], np.eye(2)),
            plain.posterior(A, x[:2], np.eye(2)),
            scale,
        ),
        (scaled.posterior(A[0] / scale, 1, 0, 2), plain.posterior(A[0], -1, 0), scale),
    ]:
        assert_allclose(ours.mean / left, expected.mean, atol=1e-9)
        assert_allclose(ours.covariance / np.outer(left, left), expected.covariance, atol=1e-9)


@pytest.mark.parametrize("sds", [(1e5, 1e-3, 1e5), (1e-12, 1e12, 1), (30, 0.1, 2)])
def test_samples_have_the_given_moments_in_mixed_units(sds):
    draws = Gaussian(np.zeros(3), CORRELATION * np.outer(sds, sds)).sample(10**5, random_state=0)
    assert_allclose(np.cov((draws / sds).T), CORRELATION, atol=0.02)
    classifier = linear.GaussianClassifier().fit(draws, np.arange(len(draws)) % 2)
    assert_allclose(
        np.cov((classifier.sample(10**5, random_state=1)[0] / sds).T), CORRELATION, atol=0.03
    )


@pytest.mark.parametrize(
    "invalid",
    [
        [[1, 0, 0], [0, 1, 1.1], [0, 1.1, 1]],
        [[1, 0, 0], [0, 1, 0.5], [0, 0.4, 1]],
        [[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]],
        np.diag([1, 1, -1]),
    ],
)
@given(scale=units)
def test_validity_does_not_depend_on_the_units(invalid, scale):
    assert kernels.is_positive_semidefinite(np.outer(scale, scale))
    assert not kernels.is_positive_semidefinite(invalid * np.outer(scale, scale))
    with pytest.raises(ValueError, match="positive semi-definite"):
        Gaussian(np.zeros(3), invalid * np.outer(scale, scale))


@pytest.mark.parametrize("unit", [1e-4, 1e3])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [neural.MLPRegressor(epochs=2), neural.BayesianMLPRegressor(standardize=False, epochs=2)],
    ids=str,
)
def test_a_network_that_scales_nothing_warns_of_targets_in_other_units(model, unit):
    X, t = noisy_problem(model, 0)
    with pytest.warns(ConvergenceWarning, match="expects targets of size about 1"):
        seeded(model).fit(X, unit * t)
