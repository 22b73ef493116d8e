"""A search reaches a good optimum, or warns that it did not."""

import numpy as np
import pytest
from every_model import ESTIMATORS, easy_problem, seeded
from scipy.stats import norm
from sklearn.exceptions import ConvergenceWarning

from mlfound_utils import kernels, linear, neural
from mlfound_utils.kernels import NTK, RBF, Constant, Kernel, Linear, Periodic, tuning
from mlfound_utils.kernels import GaussianProcessRegressor as GP

pytestmark = pytest.mark.filterwarnings("error")


def wave(seed, n, end, frequency):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, end, size=(n, 1))
    return X, np.sin(frequency * X[:, 0]) + 0.1 * rng.normal(size=n), np.sin(frequency * X[:, 0])


class Bump(Kernel):
    """A user's kernel, with only ``gram``."""

    def __init__(self, width=1):
        self.width = width

    def gram(self, X, Y):
        return np.exp(-(((X - Y.T) / self.width) ** 2))


class Fragile(RBF):
    """It cannot be computed at long length scales."""

    def gram(self, X, Y):
        return super().gram(X, Y) * (1 if self.length_scale < 2 else np.nan)


class Misleading(RBF):
    def gradient(self, X, Y, weights):
        return {"length_scale": 100.0 * len(X)}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("model", "data", "x_unit", "t_unit"),
    [
        (GP(noise_variance=1e-4), (60, 6, 6), 1, 1),
        (GP(1.0 * RBF(), noise_variance=1e-4), (60, 6, 6), 1, 1),
        (GP(1.0 * RBF(100.0), noise_variance=10), (120, 8, 6), 1, 1),
        (GP(kernels.RationalQuadratic(1e-3)), (60, 6, 3), 1, 1),
        (GP(normalize_y=False), (40, 6, 1), 1, 1000),
        (GP(1.0 * RBF(), normalize_y=False), (40, 6, 1), 1e6, 1e-6),
        (GP(1.0 * kernels.Warped(RBF(), np.cbrt)), (40, 6, 1), 1e12, 1),
        (GP(Constant() * Periodic()), (60, 20, 1), 1, 1),
        (GP(Constant() * Periodic(), restarts=10), (40, 20, 1), 1, 1),
        (GP(1.0 * Fragile(), restarts=10), (40, 6, 2), 1, 1),
    ],
    ids=str,
)
def test_a_process_finds_the_signal_from_any_start(model, data, x_unit, t_unit, seed):
    X, t, truth = wave(seed, *data)
    fitted = seeded(model).fit(x_unit * X, t_unit * t)
    assert fitted.score(x_unit * X, t_unit * truth) > 0.98
    assert 0.05 < np.sqrt(fitted.noise_variance_) / t_unit < 0.15


@pytest.mark.parametrize("seed", range(5))
def test_no_point_of_a_grid_beats_the_search_when_the_evidence_has_two_peaks(seed):
    X, ripple, _ = wave(seed, 120, 20, 5)
    t = 6 * np.sin(0.4 * X[:, 0]) + ripple
    best = -np.inf
    for length in np.geomspace(0.1, 30, 25):
        spectrum, directions = np.linalg.eigh(RBF(length)(X))
        amplitude, noise = np.meshgrid(np.geomspace(1, 300, 15), np.geomspace(1e-3, 3, 15))
        sds = np.sqrt(amplitude[..., None] * spectrum.clip(0) + noise[..., None])
        best = max(best, norm.logpdf(t @ directions, scale=sds).sum(axis=-1).max())
    for model in (GP(), GP(1.0 * RBF() + 1.0 * RBF(), restarts=1, random_state=0)):
        assert model.set_params(normalize_y=False).fit(X, t).log_evidence_ > best


def test_a_sound_peak_that_the_given_kernel_chose_is_kept_with_a_warning():
    X, ripple, _ = wave(0, 150, 10, 8)
    t, model = 3 * X[:, 0] + ripple, GP(1.0 * RBF(30.0), noise_variance=0.01, random_state=0)
    with pytest.warns(ConvergenceWarning, match="local maximum.*restarts=1"):
        assert model.fit(X, t).noise_variance_ > 0.4
    assert model.set_params(restarts=1).fit(X, t).noise_variance_ < 0.02


@pytest.mark.parametrize(
    "model",
    [GP(), GP(1.0 * RBF(1e-9)), neural.BayesianMLPRegressor(hidden_widths=(2,), random_state=0)],
    ids=str,
)
def test_an_optimum_that_is_all_noise_gets_a_warning(model):
    # Each input has the targets 1 and −1, so there is nothing to find.
    X, t = np.c_[0:1:20j].repeat(2, axis=0), np.tile([1.0, -1.0], 20)
    with pytest.warns(ConvergenceWarning, match="noise.*If there is a signal"):
        seeded(model).fit(X, t)


@pytest.mark.filterwarnings("ignore::scipy.linalg.LinAlgWarning")
def test_a_search_that_ends_at_a_bound_or_stalls_names_the_hyperparameter():
    X, t, _ = wave(0, 40, 6, 1)
    with pytest.warns(ConvergenceWarning, match="noise_variance ended at a bound"):
        GP(Linear(), normalize_y=False).fit(X, 2 * X[:, 0])
    with pytest.warns(ConvergenceWarning, match="length_scale.* stalled"):
        GP(Misleading()).fit(X, t)


@pytest.mark.parametrize(
    ("kernel", "name"), [(Bump(), "width"), (NTK(activation="erf"), "bias_scale")]
)
def test_what_the_search_cannot_tune_is_named_unless_it_is_fixed(kernel, name):
    X, t, _ = wave(0, 40, 6, 1)
    with pytest.warns(ConvergenceWarning, match=f"did not tune right__{name},.*gradient") as caught:
        GP(1.0 * kernel).fit(X, t)
    assert [warning.filename for warning in caught] == [__file__]
    assert GP(1.0 * kernel, fixed=[name]).fit(X, t).kernel_.left.value != 1


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (linear.Lasso(penalty=0.1, epochs=1), "lasso did not converge"),
        (linear.LogisticRegression(epochs=2), "Newton's method did not converge in 2 steps"),
        (linear.LogisticRegression(solver="gd", epochs=2), "descent did not converge"),
        (linear.LogisticRegression(solver="sgd", learning_rate=1e-5), "descent did not converge"),
        (neural.BayesianMLPRegressor(epochs=2), "mode was not reached in 2 steps"),
        (
            neural.MLPRegressor(
                learning_rate=1e-9,
                hidden_widths=(400,),
                activation="sigmoid",
                initialization="normal",
            ),
            "no better than a constant",
        ),
        (
            neural.MLPClassifier(
                learning_rate=1e-9,
                hidden_widths=(400,),
                activation="sigmoid",
                initialization="normal",
            ),
            "no better than a constant",
        ),
        (kernels.SVM(max_steps=2), "did not converge in 2 steps"),
        (GP(), "still rose after 2 steps"),
    ],
    ids=str,
)
def test_a_search_that_is_cut_short_warns_at_the_callers_line(model, message, rng, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_STEPS", 2)
    with pytest.warns(ConvergenceWarning, match=message) as caught:
        seeded(model).fit(*easy_problem(model, rng))
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    "kind", list(dict.fromkeys(map(type, ESTIMATORS))), ids=lambda kind: kind.__name__
)
def test_a_default_model_raises_no_false_alarm(kind, rng):
    X, y = easy_problem(kind(), rng)
    assert seeded(kind()).fit(X, y).score(X, y) > 0.85


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("intercept", [True, False])
def test_stochastic_descent_warns_just_when_it_ends_far_from_the_minimum(n_classes, intercept, rng):
    y = np.arange(300) % n_classes
    X = rng.normal(size=(300, 2)) + np.c_[1.5 * (y - y.mean()), 0 * y]
    model = linear.LogisticRegression(
        solver="sgd", fit_intercept=intercept, epochs=20, random_state=0
    )
    best = linear.LogisticRegression(fit_intercept=intercept).fit(X, y).loss_curve_[-1]
    assert model.fit(X, y).loss_curve_[-1] == pytest.approx(best, rel=0.01)
    with pytest.warns(ConvergenceWarning, match="standardise"):
        model.fit(X * [10, 1e4], y)


@pytest.mark.parametrize(
    "given", [{}, {"prior_precision": 1e-60}, {"noise_precision": 100}], ids=str
)
def test_the_linear_evidence_finds_its_peak_at_any_scale(given, rng):
    X = rng.normal(size=(400, 2))
    t = X[:, 0] + 0.1 * rng.normal(size=400)
    model = linear.BayesianLinearRegression(**given).fit(X * [1e-20, 1e20], t)
    assert model.noise_precision_ == pytest.approx(100, rel=0.25)
    assert model.coef_[0] == pytest.approx(1e20, rel=0.03)


def test_the_linear_evidence_warns_when_it_has_no_row_to_spare():
    with pytest.warns(ConvergenceWarning, match="Set noise_precision"):
        linear.BayesianLinearRegression(fit_intercept=False).fit(np.eye(2, 3) * [1, 9, 1], [0.1, 9])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("case", ["trend", "clusters", "one feature of four"])
def test_fine_detail_is_not_put_down_to_noise(case, seed):
    X, t, _ = wave(seed, 150, 10, 3 if case == "clusters" else 8)
    kernel = None
    if case == "trend":
        t = t + 3 * X[:, 0]
    elif case == "clusters":
        X[::2], t[::2] = X[::2] + 1000, t[::2] + 3
    else:
        X = np.c_[X, np.random.default_rng([seed, 1]).uniform(0, 5, size=(150, 3))]
        kernel, t = 1.0 * RBF(np.ones(4)), t + X[:, 1]
    assert GP(kernel).fit(X, t).noise_variance_ == pytest.approx(0.01, rel=0.5)


class OnColumns(Kernel):
    """A user's kernel that gives some columns to another."""

    def __init__(self, kernel, columns):
        self.kernel, self.columns = kernel, columns

    def gram(self, X, Y):
        return self.kernel.gram(X[:, np.hstack(self.columns)], Y[:, np.hstack(self.columns)])

    def gradient(self, X, Y, weights):
        chosen = np.hstack(self.columns)
        slopes = self.kernel.gradient(X[:, chosen], Y[:, chosen], weights)
        return {f"kernel__{name}": slope for name, slope in slopes.items()}


@pytest.mark.parametrize("columns", [[0, 1], ((0,), (1, 2))], ids=str)
def test_a_users_kernel_with_a_gradient_is_tuned(columns, rng):
    X, t, truth = wave(1, 60, 6, 2)
    X = np.c_[X, rng.normal(size=(60, 3))]
    kernel = 1.0 * OnColumns(RBF(np.ones(len(np.hstack(columns)))), columns)
    assert GP(kernel).fit(X, t).score(X, truth) > 0.98
