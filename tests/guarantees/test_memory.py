"""Limits come before allocation, and memory is in proportion to the job."""

import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from every_model import ESTIMATORS, outputs, seeded
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal
from sklearn import linear_model
from sklearn.base import is_classifier

from mlfound_utils import arrays, kernels, linear, neural

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
MANY, FEW = np.c_[0:1:100_000j], np.c_[0:1:200j]
LINEAR = [model for model in ESTIMATORS if type(model).__name__ in linear.__all__]


@contextmanager
def at_most(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 1e6
    finally:
        tracemalloc.stop()


def process():
    return kernels.GaussianProcessRegressor(optimize=False).fit(FEW, FEW[:, 0])


def infinite():
    return kernels.InfiniteNetwork(kernels.NTK(), FEW, FEW[:, 0])


def bayesian(*widths):
    return neural.BayesianMLPRegressor(hidden_widths=widths, epochs=2, progress=False)


PAST_A_LIMIT = {
    "kernel": lambda: kernels.RBF()(MANY),
    "KernelRidge": lambda: kernels.KernelRidge().fit(MANY, MANY),
    "SVM": lambda: kernels.SVM().fit(MANY, MANY[:, 0] > 0.5),
    "GP fit": lambda: kernels.GaussianProcessRegressor().fit(MANY, MANY[:, 0]),
    "GP covariance": lambda: process().covariance(MANY),
    "GP posterior draw": lambda: process().sample(MANY),
    "GP prior draw": lambda: kernels.GaussianProcessRegressor().sample(MANY),
    "InfiniteNetwork": lambda: kernels.InfiniteNetwork(kernels.NTK(), MANY, MANY),
    "InfiniteNetwork covariance": lambda: infinite().covariance(MANY),
    "empirical_ntk": lambda: kernels.empirical_ntk(neural.Network([1, 500, 1]), MANY),
    "huge Bayesian network": lambda: bayesian(30_000, 30_000).fit(FEW, FEW[:, 0]),
    "huge MLP": lambda: neural.MLPRegressor(hidden_widths=(30_000, 30_000)).fit(FEW, FEW),
    "5,001 parameters": lambda: bayesian(1250).fit(np.c_[FEW, FEW], FEW[:, 0]),
    "Hessian": lambda: linear.LogisticRegression().fit(np.eye(300, 250), np.arange(300) % 100),
}


@pytest.mark.parametrize("call", PAST_A_LIMIT)
def test_a_limit_is_met_before_anything_is_allocated(call):
    with at_most(12), pytest.raises(ValueError, match="limit"):
        PAST_A_LIMIT[call]()


def test_a_network_at_the_limit_is_not_refused(monkeypatch):
    monkeypatch.setattr(neural.bayesian, "MAX_PARAMETERS", 10)
    assert bayesian(3).fit(FEW, FEW[:, 0]).covariance_.shape == (10, 10)


@pytest.mark.parametrize(
    "model",
    [*ESTIMATORS, bayesian(100), neural.MLPRegressor(hidden_widths=(500,), epochs=1)],
    ids=str,
)
def test_prediction_takes_bounded_memory_and_blocks_change_nothing(model, rng, monkeypatch):
    X, new = rng.normal(size=(300, 3)), rng.normal(size=(20_000, 3))
    n_classes = 2 if isinstance(model, linear.BayesianLogisticRegression) else 12
    # Without noise a process's variance is a difference of equals: its digits are round-off.
    noisy = np.sin(X[:, 0]) + 0.1 * rng.normal(size=300)
    y = np.arange(300) % n_classes if is_classifier(model) else noisy
    fitted = seeded(model).fit(X, y)
    last = outputs(fitted, new[-5:])
    # Unblocked, 300 numbers for each row would take 48 MB.
    monkeypatch.setattr(arrays, "BLOCK_ENTRIES", 2**16)
    with at_most(20):
        said = outputs(fitted, new)
    assert_allclose(said[-5:] if is_classifier(model) else said[..., -5:], last, atol=1e-9)


@pytest.mark.parametrize(
    "call",
    [
        lambda: infinite().mean(MANY),
        lambda: infinite().predict_from(neural.Network([1, 9, 1]), MANY),
        lambda: bayesian(100).fit(FEW, FEW[:, 0]).sample(MANY, 2),
        lambda: bayesian(100).fit(FEW, FEW[:, 0]).predict(MANY, return_std=True),
    ],
    ids=["mean", "predict_from", "sample", "std"],
)
def test_other_predictions_take_bounded_memory(call):
    with at_most(100):
        assert np.isfinite(call()).all()


@pytest.mark.parametrize("model", [*LINEAR, linear.LogisticRegression(solver="gd")], ids=str)
def test_50_rows_of_30_000_features_fit_in_200_megabytes(model, rng):
    X = rng.normal(size=(50, 30_000)) + 3 * rng.normal(size=(50, 1))
    n_classes = 2 if isinstance(model, linear.BayesianLogisticRegression) else 5
    y = np.arange(50) % n_classes if is_classifier(model) else X.mean(axis=1)
    with at_most(150):
        if getattr(model, "ridge", None) == 0:
            with pytest.raises(ValueError, match="Raise ridge"):
                seeded(model).fit(X, y)
            return
        fitted = seeded(model).fit(X, y)
        assert np.isfinite(outputs(fitted, X)).all()
        # A notebook displays the model that fit returns.
        assert type(model).__name__ in fitted._repr_html_()
    assert fitted.score(X, y) > 0.9 or getattr(model, "solver", "") == "sgd"
    for name in {"covariance_", "covariances_"} & set(dir(type(model))):
        with at_most(1), pytest.raises(ValueError, match="limit"):
            getattr(fitted, name)


def wide(seed):
    rng = np.random.default_rng(seed)
    return 2 + rng.normal(size=(9, 14)), np.arange(9) % 3, 2 + rng.normal(size=(4, 14))


seeds = st.integers(0, 10**6)


@given(seeds, st.booleans())
def test_the_wide_logistic_fit_and_lasso_are_scikit_learns(seed, intercept):
    X, y, _ = wide(seed)
    pairs = [
        (
            linear.LogisticRegression(),
            linear_model.LogisticRegression(solver="newton-cg", tol=1e-11),
        ),
        (linear.Lasso(penalty=0.9), linear_model.Lasso(0.1, tol=1e-13, max_iter=10**6)),
    ]
    for pair in pairs:
        ours, theirs = (model.set_params(fit_intercept=intercept).fit(X, y) for model in pair)
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
        assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-5)


@pytest.mark.parametrize(
    "model",
    [
        linear.Perceptron(shuffle=False, epochs=1),
        linear.Perceptron(shuffle=False, epochs=1, fit_intercept=False),
        linear.LogisticRegression(penalty=0, solver="gd", learning_rate=0.05, epochs=7),
        linear.LogisticRegression(penalty=0, solver="gd", epochs=7),
    ],
    ids=str,
)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_path_in_the_span_is_the_path_of_the_same_rows_twice(model, n_classes):
    X, y, new = wide(0)
    y, epochs = y % n_classes, 2 if isinstance(model, linear.Perceptron) else 7
    tall = seeded(model).fit(np.tile(X, (2, 1)), np.tile(y, 2))
    ours = seeded(model).set_params(epochs=epochs).fit(X, y)
    assert_allclose(ours.coef_path_[-1], tall.coef_path_[-1], atol=1e-12)
    assert_allclose(ours.intercept_path_[-1], tall.intercept_path_[-1], atol=1e-12)
    assert_allclose(ours.coef_, tall.coef_, atol=1e-12)
    assert list(list(ours.staged_predict(new))[-1]) == list(tall.predict(new))


def test_the_shuffled_perceptron_separates_wide_rows():
    X, y, _ = wide(0)
    assert linear.Perceptron(epochs=1000, random_state=0).fit(X, y).score(X, y) == 1


@given(seeds)
def test_the_wide_posteriors_are_the_textbook_ones(seed):
    X, t, new = wide(seed)
    model = linear.BayesianLinearRegression(prior_precision=2, noise_precision=5).fit(X, t)
    centred, offsets = X - X.mean(axis=0), new - X.mean(axis=0)
    covariance = np.linalg.inv(2 * np.eye(14) + 5 * centred.T @ centred)
    assert_allclose(model.covariance_, covariance, atol=1e-12)
    assert_allclose(model.coef_, 5 * covariance @ centred.T @ t, atol=1e-11)
    variance = np.sum(offsets @ covariance * offsets, axis=1) + (1 + 1 / 9) / 5
    assert_allclose(model.predict(new, return_std=True)[1] ** 2, variance)

    model = linear.BayesianLogisticRegression(prior_precision=2).fit(X, t > 0)
    design, phi = arrays.with_ones(X), arrays.with_ones(new)
    w = np.r_[model.intercept_, model.coef_[0]]
    p = expit(design @ w)
    assert_allclose(design.T @ (p - (t > 0)) + 2 * w, 0, atol=1e-8)
    covariance = np.linalg.inv(2 * np.eye(15) + design.T * p * (1 - p) @ design)
    assert_allclose(model.covariance_, covariance, atol=1e-12)
    doubt = np.sqrt(1 + np.pi / 8 * np.sum(phi @ covariance * phi, axis=1))
    assert_allclose(model.decision_function(new), phi @ w / doubt)
    fit = np.log(np.where(t > 0, p, 1 - p)).sum() - w @ w
    assert model.log_evidence_ == pytest.approx(fit + np.linalg.slogdet(2 * covariance)[1] / 2)


def test_the_wide_gaussian_classifier_is_the_textbook_one():
    X, y, new = wide(0)
    model = linear.GaussianClassifier(shared_covariance=False, ridge=0.5).fit(X, y)
    means = [X[y == k].mean(axis=0) for k in range(3)]
    covariances = [np.cov(X[y == k].T, bias=True) + 0.5 * np.eye(14) for k in range(3)]
    assert_allclose(model.covariances_, covariances, atol=1e-12)
    scores = [multivariate_normal(*moments).logpdf(new) for moments in zip(means, covariances)]
    assert_allclose(model.predict_proba(new), softmax(np.transpose(scores), axis=1))
    draws, labels = model.sample(10**5, random_state=0)
    assert_allclose(draws[labels == 1].mean(axis=0), means[1], atol=0.05)
    assert_allclose(np.cov(draws[labels == 1].T), covariances[1], atol=0.1)
