import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from mlfound_utils.datasets import split_digits
from mlfound_utils.kernels import RBF, SVM, Linear, Polynomial


@pytest.mark.parametrize("kernel", [Linear(), RBF(0.5), Polynomial(degree=3)], ids=str)
@pytest.mark.parametrize("C", [0.01, 1.0, 30.0])
def test_the_solution_equals_libsvms(kernel, C):
    X, y = make_moons(200, noise=0.3, random_state=0)
    K = kernel(X)
    ours, theirs = SVM(kernel, C=C).fit(X, y), SVC(kernel="precomputed", C=C, tol=1e-8).fit(K, y)
    beta, support = theirs.dual_coef_[0], theirs.support_
    objective = np.abs(beta).sum() - beta @ K[np.ix_(support, support)] @ beta / 2
    assert ours.dual_objective_[0] == pytest.approx(objective, rel=1e-5)
    scores = ours.set_params(tolerance=1e-6).fit(X, y).decision_function(X)
    np.testing.assert_allclose(scores, theirs.decision_function(K), atol=2e-3)


@given(st.integers(0, 1000), st.sampled_from([0.1, 1.0, 10.0]))
def test_the_duality_gap_closes_with_repeated_points(seed, C):
    X, signs = np.random.default_rng(seed).integers(3, size=(16, 2)), np.tile([-1, 1], 8)
    model = SVM(Linear(), C=C, tolerance=1e-9).fit(X, signs)
    scores = X @ model.coef_[0] + model.intercept_
    primal = np.sum(model.coef_**2) / 2 + C * np.maximum(0, 1 - signs * scores).sum()
    assert primal == pytest.approx(model.dual_objective_[0], abs=1e-6)


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_the_hard_margin_has_a_true_bias(offset):
    X = offset + np.array([[0, 0], [-1, 3], [2, 0], [5, 1]])
    model = SVM(Linear(), C=np.inf).fit(X, ["a", "a", "b", "b"])
    assert model.support_.tolist() == [0, 2]
    np.testing.assert_allclose(model.coef_, [[1, 0]], atol=1e-9)
    np.testing.assert_allclose(model.decision_function(X), [-1, -2, 1, 4], atol=1e-9)
    assert model.intercept_ == pytest.approx(-1 - offset)


def test_the_default_votes_like_libsvm_on_the_digits():
    X, X_test, y, y_test = split_digits()
    ours = SVM().fit(X, y)
    theirs = SVC(gamma=0.5 / ours.kernel_.length_scale**2, break_ties=True).fit(X, y)
    np.testing.assert_array_equal(ours.predict(X_test), theirs.predict(X_test))
    assert ours.score(X_test, y_test) > 0.97


@pytest.mark.parametrize("kernel", [None, Linear()])
def test_zero_inputs_give_the_majority(kernel):
    assert SVM(kernel).fit(np.zeros((5, 2)), list("abbab")).predict([[0, 0]]) == ["b"]


@pytest.mark.parametrize(("kernel", "x"), [(Linear(), [0, 1, 2, 3]), (RBF(), [0, 0, 1, 2])])
def test_a_hard_margin_on_inseparable_data_is_refused(kernel, x):
    with pytest.raises(ValueError, match="are not separable with this kernel"):
        SVM(kernel, C=np.inf).fit(np.c_[x], [0, 1, 0, 1])


@pytest.mark.filterwarnings("error")
def test_large_features_reach_the_minimum_worked_out_by_hand():
    # The outer points lie on the margin, and each inner one pays a hinge loss of 4/3.
    model = SVM(Linear()).fit(1e4 * np.c_[0:4], [0, 1, 0, 1])
    assert model.dual_objective_[0] == pytest.approx(8 / 3)
    assert model.coef_[0, 0] == pytest.approx(2e-4 / 3, rel=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kernel", [Linear(), RBF(3.0), RBF(0.5)], ids=str)
@pytest.mark.parametrize("n_features", [5, 30])
def test_the_duality_gap_closes_at_a_large_c_on_noisy_classes(kernel, n_features, rng):
    X, C = rng.normal(size=(400, n_features)), 1000.0
    signs = np.sign(X[:, 0] + rng.normal(size=400))
    model = SVM(kernel, C=C, tolerance=1e-8).fit(X, signs)
    beta = model.dual_coef_[0]
    hinge = np.maximum(0, 1 - signs * model.decision_function(X)).sum()
    primal = beta @ kernel(model.support_vectors_) @ beta / 2 + C * hinge
    assert primal == pytest.approx(model.dual_objective_[0], rel=1e-5)
    assert np.abs(beta).max() <= C
    assert beta.sum() == pytest.approx(0, abs=1e-9 * C)


def test_a_solver_that_would_not_stop_says_so():
    with pytest.warns(ConvergenceWarning, match="Standardise"):
        SVM(Linear(), max_steps=20).fit(1e4 * np.c_[0:4], [0, 1, 0, 1])
    with pytest.raises(ValueError, match="max_steps"):
        SVM(RBF(), C=np.inf, max_steps=2).fit(np.c_[0:4], [0, 1, 0, 1])
