"""One question has one answer, and a public call works on all that it accepts."""

import numpy as np
import pandas as pd
import pytest
from every_model import ESTIMATORS, easy_problem, outputs, seeded
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.base import is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlfound_utils import kernels, linear, neural
from mlfound_utils.comparison import Problem, Subsampled, cross_validate
from mlfound_utils.gaussian import Gaussian
from mlfound_utils.resources import DATA
from mlfound_utils.tables import Table

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("sizes", [(1, 100), (1, 0)])
@pytest.mark.parametrize("early_stopping", [False, True])
def test_the_score_curves_end_at_the_score(sizes, early_stopping, rng):
    X, held = rng.normal(size=(2, 40, 2))
    model = neural.MLPRegressor(
        learning_rate=0.1, epochs=30, early_stopping=early_stopping, random_state=0
    )
    model.fit(X, X * sizes, validation=(held, held * sizes))
    assert model.score_curve_[model.best_epoch_] == pytest.approx(model.score(X, X * sizes))
    assert model.validation_score_curve_[model.best_epoch_] == pytest.approx(
        model.score(held, held * sizes)
    )


def test_a_gaussian_follows_a_new_mean_and_covariance():
    gaussian = Gaussian(0, 1)
    assert gaussian.entropy() == pytest.approx(norm.entropy())
    gaussian.mean, gaussian.covariance = [1], [[4]]
    assert gaussian.log_density(0) == pytest.approx(norm.logpdf(0, 1, 2))
    gaussian.covariance[0, 0] = 9
    assert gaussian.log_density(0) == pytest.approx(norm.logpdf(0, 1, 3))
    for name, value in [("covariance", -1), ("covariance", np.eye(2)), ("mean", [1, 2])]:
        with pytest.raises(ValueError, match=f"{name} must"):
            setattr(gaussian, name, value)


def test_an_infinite_network_refuses_what_its_modes_would_not_follow():
    network = kernels.InfiniteNetwork(kernels.NTK(), [0, 1], [0, 1])
    with pytest.raises(AttributeError, match="make a new InfiniteNetwork"):
        network.penalty = 1.0
    network.learning_rate = 100.0
    with pytest.raises(ValueError, match="diverges"):
        network.mean([0], 300)


@pytest.mark.parametrize("model", ESTIMATORS, ids=str)
def test_a_model_follows_neither_the_callers_arrays_nor_an_earlier_fit(model, rng):
    X, y = easy_problem(model, rng)
    new, fresh = X.copy(), seeded(model).fit(X.copy(), y)
    wide = rng.normal(
        size=(
            90,
            91 if type(model).__name__ in linear.__all__ and getattr(model, "ridge", 1) else 3,
        )
    )
    used = seeded(model).fit(wide, y)
    built = [name for name in dir(used) if name.endswith("_") and name[0] != "_"]
    used.fit(X, y)
    X[:] = 0
    assert_allclose(outputs(used, new), outputs(fresh, new))
    for name in built:
        if isinstance(getattr(fresh, name), np.ndarray):
            np.testing.assert_array_equal(getattr(used, name), getattr(fresh, name))


@pytest.mark.parametrize(
    "model", [kernels.KernelRidge(), kernels.SVM(), linear.LogisticRegression()], ids=str
)
@pytest.mark.parametrize("container", ["frame", "list"])
def test_subsampled_takes_what_its_model_takes(model, container, rng):
    X, y = easy_problem(model, rng)
    index = np.arange(90)[::-1]
    data = pd.DataFrame(X, index, ["a", "b"]), pd.Series(y, index)
    data = data if container == "frame" else (X.tolist(), y.tolist())
    ours, expected = (Subsampled(model, 40, random_state=0).fit(*d) for d in (data, (X, y)))
    np.testing.assert_array_equal(ours.rows_, expected.rows_)
    assert ours.score(*data) == pytest.approx(expected.score(X, y))
    assert cross_val_score(ours, *data, cv=3).mean() > 0.7
    assert is_classifier(ours) == is_classifier(model)
    assert hasattr(ours, "predict_proba") == hasattr(model, "predict_proba")


def test_cross_validate_takes_a_regressor_however_it_is_wrapped():
    problem = Problem.pose(Table.read(DATA / "diabetes.csv", "progression"))
    bayes = linear.BayesianLinearRegression(prior_precision=1e-20)
    models = {
        "plain": bayes,
        "one step": make_pipeline(bayes),
        "pipeline": make_pipeline(StandardScaler(), Subsampled(bayes, 999)),
        "turned over": TransformedTargetRegressor(
            bayes, func=np.negative, inverse_func=np.negative
        ),
        "no doubt": linear.LeastSquares(),
    }
    results, notes = cross_validate(models, problem)
    assert notes == []
    for name, model in models.items():
        expected = cross_val_predict(model, problem.X, problem.t, cv=PredefinedSplit(problem.folds))
        assert_allclose(results[name].prediction, expected)
    for name in ("one step", "pipeline", "turned over"):
        assert_allclose(results[name].std, results["plain"].std, rtol=1e-6)
    assert results["no doubt"].std is None


@pytest.mark.parametrize("n_classes", [2, 3])
def test_an_svm_without_support_vectors_predicts(n_classes, rng):
    X, y = rng.normal(size=(12, 2)), np.arange(12) % n_classes
    with pytest.warns(UserWarning, match="takes no step"):
        model = kernels.SVM(tolerance=2).fit(X, y)
    assert (len(model.support_), model.predict(X).shape) == (0, (12,))
