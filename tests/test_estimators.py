"""What every model of the package owes its users."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlfound_utils import kernels, linear, neural

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

# Each model, with a setting to search and its values.
MODELS = [
    (linear.LeastSquares(), "penalty", [0.0, 1.0]),
    (linear.Lasso(), "penalty", [0.1, 1.0]),
    (linear.BayesianLinearRegression(), "prior_precision", [None, 1.0]),
    (linear.BayesianLinearRegression(prior_precision=1, noise_precision=9), "noise_precision", [9]),
    (linear.Perceptron(), "epochs", [10, 20]),
    (linear.GaussianClassifier(), "ridge", [0.0, 0.1]),
    (linear.GaussianClassifier(shared_covariance=False, ridge=1e-6), "ridge", [0.0, 0.1]),
    (linear.LogisticRegression(), "penalty", [0.1, 1.0]),
    (linear.LogisticRegression(solver="gd", epochs=200), "penalty", [0.1, 1.0]),
    (linear.LogisticRegression(solver="sgd", epochs=5), "penalty", [0.1, 1.0]),
    (linear.BayesianLogisticRegression(), "prior_precision", [0.1, 1.0]),
    (neural.MLPRegressor(epochs=20, learning_rate=0.01, random_state=0), "weight_decay", [0, 1e-3]),
    (neural.MLPClassifier(epochs=20, learning_rate=0.01, random_state=0), "dropout", [0.0, 0.2]),
    (neural.BayesianMLPRegressor(hidden_widths=(3,), epochs=40), "prior_precision", [None, 1.0]),
    (kernels.KernelRidge(), "penalty", [0.1, 1.0]),
    (kernels.KernelRidge(kernels.NTK()), "kernel__hidden_layers", [1, 2]),
    (kernels.SVM(), "C", [0.1, 1.0]),
    (kernels.SVM(kernels.RBF()), "kernel__length_scale", [1.0, 3.0]),
    (kernels.GaussianProcessRegressor(), "noise_variance", [0.1, 1.0]),
]
ESTIMATORS = [model for model, _, _ in MODELS]


def easy_problem(model, rng):
    X = rng.normal(size=(90, 2))
    if is_classifier(model):
        X[:, 0] += np.sign(X[:, 0])
        return X, np.where(X[:, 0] > 0, "yes", "no")
    return X, X @ [2.0, -1.0] + 0.1 * rng.normal(size=90)


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("model", "setting", "values"), MODELS, ids=str)
def test_a_grid_search_over_a_pipeline_finds_a_good_model(model, setting, values, rng):
    pipeline = make_pipeline(StandardScaler(), model)
    grid = {f"{pipeline.steps[-1][0]}__{setting}": values}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise")
    assert search.fit(*easy_problem(model, rng)).best_score_ > 0.9


@pytest.mark.parametrize(("model", "setting", "values"), MODELS, ids=str)
@pytest.mark.parametrize("impossible", [-1, np.nan, "many"])
def test_an_impossible_setting_is_named(model, setting, values, impossible, rng):
    with pytest.raises(ValueError, match=setting.split("__")[-1]):
        clone(model).set_params(**{setting: impossible}).fit(*easy_problem(model, rng))


@pytest.mark.parametrize("model", ESTIMATORS, ids=str)
def test_bad_data_is_named(model, rng):
    X, y = easy_problem(model, rng)
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        clone(model).fit(X, y[1:])
    with pytest.raises(ValueError, match="y contains NaN"):
        clone(model).fit(X, np.r_[np.nan, np.arange(89) % 2])
    with pytest.raises(ValueError, match="X contains NaN"):
        clone(model).fit(np.where(X > 1, np.nan, X), y)


@pytest.mark.parametrize("model", list(filter(is_classifier, ESTIMATORS)), ids=str)
def test_one_class_is_refused(model, rng):
    with pytest.raises(ValueError, match="one class only"):
        clone(model).fit(rng.normal(size=(9, 2)), ["cat"] * 9)
