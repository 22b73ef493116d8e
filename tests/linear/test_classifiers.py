import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from scipy.stats import multivariate_normal
from sklearn import linear_model
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning

from mlfound_utils.datasets import split_digits
from mlfound_utils.linear import (
    BayesianLogisticRegression,
    GaussianClassifier,
    LogisticRegression,
    Perceptron,
)
from mlfound_utils.optimizers import DivergenceError

EXAMPLE = [[-1, 0], [0, 0.25], [1, 1], [1, -1]], [-1, 1, 1, -1]
SEPARABLE = [[-2], [-1], [1], [2]], [0, 0, 1, 1]
CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def weights_of(model):
    return np.column_stack([model.intercept_, model.coef_])


@pytest.mark.parametrize(
    ("data", "intercept", "weights", "mistakes"),
    [
        (EXAMPLE, False, [0, 1, 2], [2, 2, 1, 0]),
        (EXAMPLE, True, [0, 1, 1.75], [3, 1, 2, 0]),
        ((CORNERS, [-1, -1, -1, 1]), True, [-3, 2, 1], [2, 3, 3, 2, 1, 0]),
    ],
)
def test_the_perceptron_follows_the_hand_calculation(data, intercept, weights, mistakes):
    model = Perceptron(shuffle=False, fit_intercept=intercept).fit(*data)
    assert_array_equal(weights_of(model), [weights])
    assert_array_equal(model.mistakes_, mistakes)
    assert model.score(*data) == 1


def test_scoring_in_blocks_equals_the_row_by_row_perceptron():
    X, _, y, _ = split_digits()
    weights = np.zeros((10, 64))
    for row, label in [*zip(X, y)] * 3:
        guess = np.argmax(weights @ row)
        weights[label] += row
        weights[guess] -= row
    with pytest.warns(ConvergenceWarning, match="epoch 3"):
        model = Perceptron(epochs=3, shuffle=False, fit_intercept=False).fit(X, y)
    assert_array_equal(model.coef_, weights)
    assert_array_equal(list(model.staged_predict(X))[-1], model.predict(X))


@given(st.integers(0, 10**6), st.floats(0.05, 1))
def test_mistakes_stay_within_novikoffs_bound(seed, margin):
    X, y = np.random.default_rng(seed).normal(size=(40, 3)), np.tile([-1, 1], 20)
    X[:, 0] = y * (margin + np.abs(X[:, 0]))
    model = Perceptron(epochs=10**4, fit_intercept=False, random_state=seed).fit(X, y)
    assert model.mistakes_.sum() <= np.sum(X**2, axis=1).max() / margin**2
    assert model.score(X, y) == 1


@pytest.mark.parametrize("shift", [0.0, 1e6])
def test_a_shared_covariance_is_linear_discriminant_analysis(shift):
    X, y = (part[20:] for part in load_iris(return_X_y=True))
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).predict_proba(X)
    ours = GaussianClassifier().fit(X + shift, y).predict_proba(X + shift)
    assert_allclose(ours, theirs, atol=1e-8)


def test_a_singular_class_is_named_and_a_ridge_cures_it():
    X, y = [[0, 0], [1, 1], [2, 2], [4, 0], [5, 2], [6, 1]], ["a"] * 3 + ["b"] * 3
    with pytest.raises(ValueError, match=r"class a is singular.*ridge"):
        GaussianClassifier(shared_covariance=False).fit(X, y)
    model = GaussianClassifier(shared_covariance=False, ridge=0.1).fit(X, y)
    assert model.predict_proba([[3, 1]])[0, 1] == pytest.approx(0.9989729826862, abs=1e-12)


def test_samples_have_the_moments_of_the_data():
    X, y = (part[20:] for part in load_iris(return_X_y=True))
    inputs, labels = (
        GaussianClassifier(shared_covariance=False).fit(X, y).sample(10**5, random_state=0)
    )
    assert np.mean(labels == 0) == pytest.approx(30 / 130, abs=0.006)
    assert_allclose(inputs[labels == 2].mean(axis=0), X[y == 2].mean(axis=0), atol=0.015)
    assert_allclose(np.cov(inputs[labels == 2].T), np.cov(X[y == 2].T, bias=True), atol=0.012)


@pytest.mark.parametrize("load", [load_breast_cancer, load_iris])
@pytest.mark.parametrize("intercept", [True, False])
def test_newton_agrees_with_scikit_learn_on_unscaled_data(load, intercept):
    X, y = load(return_X_y=True)
    theirs = linear_model.LogisticRegression(
        C=0.5, solver="newton-cholesky", tol=1e-12, fit_intercept=intercept
    ).fit(X, y)
    ours = LogisticRegression(penalty=2.0, fit_intercept=intercept).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-7)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(("solver", "tolerance"), [("gd", 1e-6), ("sgd", 0.03)])
def test_the_descents_reach_newtons_minimum(n_classes, solver, tolerance, rng):
    y = np.arange(90) % n_classes
    X = rng.normal(size=(90, 2)) + y[:, None] + 50
    descent = LogisticRegression(solver=solver, random_state=0).fit(X, y).predict_proba(X)
    assert_allclose(descent, LogisticRegression().fit(X, y).predict_proba(X), atol=tolerance)


@pytest.mark.filterwarnings("error")
def test_unpenalised_fits_ignore_origin_units_and_repeated_columns(rng):
    X, y = rng.normal(size=(60, 2)), np.arange(60) % 3
    awkward = np.column_stack([X * [1e-6, 1e6] + [0, 1.7e9], X[:, 0], np.full(60, 0.1)])
    expected = LogisticRegression(penalty=0).fit(X, y).predict_proba(X)
    model = LogisticRegression(penalty=0).fit(awkward, y)
    assert_allclose(model.predict_proba(awkward), expected, atol=1e-8)


def test_one_full_step_is_example_2_2_3():
    with pytest.warns(ConvergenceWarning):
        model = LogisticRegression(penalty=0, solver="gd", learning_rate=4, epochs=1).fit(*EXAMPLE)
    assert_allclose(weights_of(model), [[0, 0.5, 1.125]])
    assert_allclose(model.loss_curve_, [2.772589, 1.644900], atol=1e-6)


@pytest.mark.parametrize(
    ("solver", "data"),
    [
        *[(solver, SEPARABLE) for solver in ("newton", "gd", "sgd")],
        ("newton", ([[-1], [0], [0], [1]], [0, 0, 1, 1])),
        ("newton", load_iris(return_X_y=True)),
    ],
)
def test_separable_data_without_a_penalty_gets_a_warning(solver, data):
    with pytest.warns(ConvergenceWarning, match="separable"):
        model = LogisticRegression(penalty=0, solver=solver).fit(*data)
    assert np.isfinite(model.coef_).all()


def test_divergence_blames_the_learning_rate():
    with pytest.raises(DivergenceError, match="learning_rate"):
        LogisticRegression(solver="gd", learning_rate=100).fit(*SEPARABLE)


def test_the_laplace_posterior_has_the_exactly_computed_values():
    model = BayesianLogisticRegression().fit(*SEPARABLE)
    assert_allclose(weights_of(model), [[0, 1.006594314874]], atol=1e-11)
    assert_allclose(model.covariance_, np.diag([0.6250356248223, 0.4497286433214]), atol=1e-11)
    assert model.log_evidence_ == pytest.approx(-2.014859743813, abs=1e-11)


def test_the_laplace_evidence_and_predictive_approach_quadrature(rng):
    x = rng.normal(size=300)
    t = rng.uniform(size=300) < expit(0.5 + x)
    model = BayesianLogisticRegression(prior_precision=0.3).fit(x[:, None], t)
    grid = np.dstack(np.meshgrid(*[np.arange(-1, 3, 0.04)] * 2)).reshape(-1, 2)
    likelihood = expit((2 * t - 1) * (grid[:, :1] + grid[:, 1:] * x)).prod(axis=1)
    joint = likelihood * multivariate_normal(cov=np.eye(2) / 0.3).pdf(grid)
    assert model.log_evidence_ == pytest.approx(np.log(joint.sum() * 0.04**2), abs=0.02)
    laplace = multivariate_normal(weights_of(model)[0], model.covariance_).pdf(grid)
    averaged = np.average(expit(grid @ [1, -2]), weights=laplace)
    assert model.predict_proba([[-2]])[0, 1] == pytest.approx(averaged, abs=1e-3)


@pytest.mark.parametrize("penalty", [0.0, 1.0])
def test_newton_is_exact_on_many_rows_with_a_rare_feature(penalty, rng):
    X = np.column_stack([rng.normal(size=12_000), np.arange(12_000) % 50 == 1])
    t = rng.logistic(size=len(X)) < X @ [1.0, 2.0]
    model = LogisticRegression(penalty=penalty).fit(X, t)
    errors = model.predict_proba(X)[:, 1] - t
    np.testing.assert_allclose([errors.sum(), *errors @ X + penalty * model.coef_[0]], 0, atol=1e-6)


def test_where_the_densities_are_equal_the_posterior_is_the_prior():
    model = GaussianClassifier().fit(np.c_[[-2, 0, -2, 0, -2, 0, 0, 2]], [0] * 6 + [1] * 2)
    assert_allclose(model.predict_proba([[0]]), [[0.75, 0.25]])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_the_safe_rate_is_one_over_the_greatest_curvature(n_classes, rng):
    # ∇²E is at most ΦᵀΦ/4 for two classes, and ΦᵀΦ/2 for more (Böhning's bound).
    X, y = rng.normal(size=(30, 2)), np.arange(30) % n_classes
    model = LogisticRegression(penalty=3, solver="gd", fit_intercept=False, epochs=1).fit(X, y)
    curvature = np.linalg.eigvalsh(X.T @ X)[-1] / (4 if n_classes == 2 else 2) + 3
    gradient = (1 / n_classes - np.eye(n_classes)[y]).T @ X
    assert_allclose(model.coef_, -gradient[-len(model.coef_) :] / curvature)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("columns", ["alike", "units", "correlated"])
def test_newton_with_many_weights_agrees_with_scikit_learn(n_classes, columns, rng):
    X = rng.normal(size=(200, 120))
    y = np.argmax(X[:, :n_classes] + rng.gumbel(size=(200, n_classes)), axis=1)
    X = {"alike": X, "units": X * np.logspace(-2, 2, 120), "correlated": X.cumsum(axis=1)}[columns]
    theirs = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(X, y)
    assert_allclose(LogisticRegression().fit(X, y).coef_, theirs.coef_, atol=1e-7)


def test_the_two_class_perceptron_makes_scikit_learns_updates(rng):
    # The rules differ on a score of exactly zero, but not if the first label is the first class.
    X = rng.normal(size=(500, 5))
    y = np.r_[False, X[1:, 0] > rng.normal(size=499)]
    theirs = linear_model.Perceptron(max_iter=3, tol=None, shuffle=False).fit(X, y)
    with pytest.warns(ConvergenceWarning):
        ours = Perceptron(epochs=3, shuffle=False).fit(X, y)
    assert_allclose(weights_of(ours), weights_of(theirs))


def test_a_descent_that_ends_above_its_start_blames_the_rate():
    with pytest.warns(ConvergenceWarning, match="Lower learning_rate"):
        LogisticRegression(solver="gd", learning_rate=100, epochs=3).fit(*SEPARABLE)
