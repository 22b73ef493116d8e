"""What every model of the package owes its users."""

import numpy as np
import pytest
from every_model import ESTIMATORS, MODELS, easy_problem
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlfound_utils import kernels, linear, neural

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def test_the_list_of_models_is_complete():
    exported = [
        getattr(chapter, name) for chapter in (linear, neural, kernels) for name in chapter.__all__
    ]
    assert {kind for kind in exported if hasattr(kind, "fit")} == set(map(type, ESTIMATORS))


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
