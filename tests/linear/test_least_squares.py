import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.datasets import load_diabetes
from sklearn.exceptions import ConvergenceWarning

from mlfound_utils.bases import gaussian_basis, polynomial_basis, sigmoid_basis
from mlfound_utils.datasets import load_nist, noisy_sine
from mlfound_utils.linear import Lasso, LeastSquares, fit_polynomial, ridge_path

seeds, sizes = st.integers(0, 10**6), st.integers(1, 12)


@pytest.mark.parametrize(("name", "degree", "digits"), [("filip", 10, 12), ("norris", 1, 10)])
def test_polynomials_have_the_certified_digits(name, degree, digits):
    X, y, certified = load_nist(name)
    weights = fit_polynomial(X, y, degree).convert(kind=Polynomial).coef
    assert_allclose(weights, certified, rtol=10.0**-digits)


def test_longley_has_twelve_certified_digits():
    X, y, certified = load_nist("longley")
    model = LeastSquares().fit(X, y)
    assert_allclose([model.intercept_, *model.coef_], certified, rtol=1e-12)


@given(seeds)
def test_degree_19_interpolates_20_stratified_points(seed):
    x, t = noisy_sine(20, stratified=True, random_state=seed)
    assert_allclose(fit_polynomial(x, t, 19)(x), t, atol=1e-6)


def test_a_cubic_in_years_extrapolates_exactly():
    x = np.arange(2000, 2021)
    y = (x - 2010) ** 3 - 2 * (x - 2010) + 5
    assert fit_polynomial(x, y, 3)(2025) == pytest.approx(3350, abs=1e-8)
    model = LeastSquares().fit(polynomial_basis(x, 3), y)
    assert model.predict(polynomial_basis([2025], 3)) == pytest.approx(3350, abs=1e-3)


@pytest.mark.parametrize(
    ("start", "degree", "penalty"), [(0, 19, 1e-4), (0, 25, 0.1), (2000, 3, 1)]
)
def test_the_penalty_is_on_the_monomial_weights(start, degree, penalty):
    x, t = noisy_sine(20, random_state=0)
    with mpmath.workdps(80):
        design = mpmath.matrix([[mpmath.mpf(u) ** j for j in range(degree + 1)] for u in x + start])
        normal = design.T * design + penalty * mpmath.eye(degree + 1)
        exact = np.array(list(mpmath.lu_solve(normal, design.T * mpmath.matrix(t))), dtype=float)
    weights = fit_polynomial(x + start, t, degree, penalty).convert(kind=Polynomial).coef
    assert np.linalg.norm(weights - exact) < 1e-8 * np.linalg.norm(exact)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0, 1], [0, 1, 2], 1), "same length"),
        (([0, np.nan], [0, 1], 1), "x contains NaN"),
        (([], [], 0), "not empty"),
        (([0, 1], [0, 1], 1.5), "degree"),
        (([0, 1, 1], [0, 1, 2], 2), "3 distinct values"),
        (([0, 1], [0, 1], 1, -1.0), "penalty"),
    ],
)
def test_fit_polynomial_names_bad_input(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        fit_polynomial(*arguments)


def test_bases_match_hand_values_and_integers_do_not_overflow():
    assert polynomial_basis([2020], 6)[0, 6] == pytest.approx(6.7937289638464e19)
    assert_allclose(gaussian_basis([1.0], [1.0, 3.0], 2.0), [[1, 1, np.exp(-0.5)]])
    assert_allclose(sigmoid_basis([1.0], [1.0, 3.0], 2.0), [[1, 0.5, 1 / (1 + np.e)]])
    row = gaussian_basis([1.7e9], 1.7e9 + np.arange(3), 1.0)[0, 1:]
    assert_allclose(row, [1, 0.6065306597126, 0.1353352832366])


@given(seeds, sizes, sizes, sizes)
def test_the_shortest_solution_is_the_pseudo_inverse(seed, n, rank, d):
    rng = np.random.default_rng(seed)
    X = rng.integers(-5, 6, size=(n, rank)) @ rng.integers(-5, 6, size=(rank, d))
    t = rng.normal(size=(n, 2))
    model = LeastSquares(fit_intercept=False).fit(X, t)
    assert_allclose(model.coef_.T, np.linalg.pinv(X, rtol=1e-12) @ t, atol=1e-8)


@given(seeds, sizes, sizes, st.floats(1e-3, 1e3))
def test_ridge_agrees_with_scikit_learn(seed, n, d, penalty):
    rng = np.random.default_rng(seed)
    X, t = rng.normal(5, 1, size=(n, d)), rng.normal(size=n)
    ours, theirs = LeastSquares(penalty=penalty).fit(X, t), linear_model.Ridge(penalty).fit(X, t)
    assert_allclose([ours.intercept_, *ours.coef_], [theirs.intercept_, *theirs.coef_], atol=1e-8)


def test_units_and_constant_columns_do_not_change_the_fit(rng):
    X, t = rng.normal(size=(30, 3)), rng.normal(size=30)
    awkward = np.column_stack([X * [1e-9, 1, 1e9], np.full(30, 0.1)])
    assert_allclose(
        LeastSquares().fit(awkward, t).predict(awkward), LeastSquares().fit(X, t).predict(X)
    )


def test_the_ridge_path_solves_each_data_set_at_each_penalty(rng):
    design, t, penalties = rng.normal(size=(3, 5, 7)), rng.normal(size=(3, 5)), [0.1, 10.0]
    path = ridge_path(design, t, penalties)
    for i, j in np.ndindex(3, 2):
        ridge = linear_model.Ridge(penalties[j], fit_intercept=False).fit(design[i], t[i])
        assert_allclose(path[i, j], ridge.coef_)


@pytest.mark.parametrize("penalty", [0.1, 10.0, 300.0, 1e4])
def test_the_lasso_agrees_with_scikit_learn(penalty):
    X, y = load_diabetes(return_X_y=True)
    ours = Lasso(penalty=penalty).fit(X + 3, y)
    theirs = linear_model.Lasso(penalty / len(y), tol=1e-14, max_iter=10**6).fit(X + 3, y)
    assert_allclose([ours.intercept_, *ours.coef_], [theirs.intercept_, *theirs.coef_], rtol=1e-6)


@given(seeds, st.integers(3, 12), sizes)
def test_the_lasso_meets_its_optimality_conditions(seed, n, d):
    rng = np.random.default_rng(seed)
    X, t = np.column_stack([rng.normal(size=(n, d)), np.ones(n)]), rng.normal(size=n)
    model = Lasso(penalty=0.5).fit(X, t)
    pull, active = X.T @ (t - model.predict(X)), model.coef_ != 0
    assert np.all(np.abs(pull) <= 0.5 + 1e-8)
    assert_allclose(pull[active], 0.5 * np.sign(model.coef_[active]), atol=1e-8)


def test_the_lasso_warns_at_its_cap():
    with pytest.warns(ConvergenceWarning, match="2 epochs"):
        Lasso(epochs=2).fit(*load_diabetes(return_X_y=True))


@pytest.mark.parametrize("shape", [(12, 5), (5, 12)])
@pytest.mark.parametrize("spread", [1, 1e-3, 1e-6])
@pytest.mark.parametrize("penalty", [1e-20, 1e-6, 1.0])
def test_ridge_keeps_its_digits_on_either_side_of_the_normal_equations(shape, spread, penalty, rng):
    X = rng.normal(size=(shape[0], 1)) + spread * rng.normal(size=shape)
    t = rng.normal(size=shape[0])
    with mpmath.workdps(80):
        centring = mpmath.eye(len(X)) - mpmath.ones(len(X)) / len(X)
        Phi = centring * mpmath.matrix(X)
        exact = (Phi.T * Phi + penalty * mpmath.eye(shape[1])) ** -1 * Phi.T * mpmath.matrix(t)
    exact = np.array(exact, dtype=float).ravel()
    error = LeastSquares(penalty=penalty).fit(X, t).coef_ - exact
    assert np.linalg.norm(error) < 1e-13 / spread * np.linalg.norm(exact)


@pytest.mark.filterwarnings("error")
def test_the_lasso_on_many_correlated_features_is_that_of_lars(rng):
    X = rng.normal(size=(40, 600)).cumsum(axis=1) / 10
    t = X[:, ::100].sum(axis=1) + rng.normal(size=40)
    theirs = linear_model.LassoLars(0.2 / 40, max_iter=10**4).fit(X, t)
    assert_allclose(Lasso(penalty=0.2, epochs=200).fit(X, t).coef_, theirs.coef_, atol=1e-7)
