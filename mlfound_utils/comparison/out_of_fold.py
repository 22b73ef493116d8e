"""Cross-validated predictions, with their uncertainty where a model gives one."""

import warnings
from collections.abc import Mapping
from inspect import signature
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, _safe_indexing, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlfound_utils.arrays import FloatArray
from mlfound_utils.comparison.problem import OutOfFold, Problem
from mlfound_utils.estimator import all_or_nothing
from mlfound_utils.validation import check_count


class Subsampled(BaseEstimator):
    """``model``, fitted to at most ``n_rows`` random rows, among which is one of every class."""

    def __init__(self, model: Any, n_rows: int, *, random_state: int | None = None) -> None:
        self.model = model
        self.n_rows = n_rows
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_count("n_rows", self.n_rows)
        X, y = indexable(X, y)
        order = np.random.default_rng(self.random_state).permutation(np.shape(y)[0])
        if is_classifier(self.model):
            repeated = pd.DataFrame(np.asarray(y)[order]).duplicated().to_numpy()
            order = order[np.argsort(repeated, kind="stable")]
        self.rows_ = np.sort(order[: self.n_rows])
        self.model_ = clone(self.model).fit(*(_safe_indexing(part, self.rows_) for part in (X, y)))
        return self

    @property
    def classes_(self) -> NDArray[Any]:
        return self.model_.classes_

    def predict(self, X: ArrayLike, **options: bool) -> Any:
        return self._fitted().predict(X, **options)

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: ArrayLike) -> FloatArray:
        return self._fitted().predict_proba(X)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        return self._fitted().score(X, y)

    def _fitted(self) -> Any:
        check_is_fitted(self)
        return self.model_

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.model)


def cross_validate(
    pipelines: Mapping[str, Any], problem: Problem
) -> tuple[dict[str, OutOfFold], list[str]]:
    """The predictions of each pipeline that works, and a sentence for each failure or warning.

    Any scikit-learn model serves as a pipeline. ``cross_val_predict`` gives the same predictions,
    but no standard deviations.
    """
    results, notes = {}, []
    for name, pipeline in pipelines.items():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                results[name] = _out_of_fold(pipeline, problem)
            except Exception as error:
                notes.append(f"Left out {name}, which failed: {type(error).__name__}: {error}")
        messages = list(dict.fromkeys(str(warning.message) for warning in caught))
        notes += [f"Warning from {name}: {message}" for message in messages[:3]]
    return results, notes


def _out_of_fold(pipeline: Any, problem: Problem) -> OutOfFold:
    parts = []
    for fold in np.unique(problem.folds):
        held = problem.folds == fold
        fitted = clone(pipeline).fit(problem.X[~held], problem.t[~held])
        parts.append(_predict(fitted, problem.X[held], len(problem.classes)))
    places = np.argsort(np.argsort(problem.folds, kind="stable"))
    arrays = {key: np.concatenate([part[key] for part in parts])[places] for key in parts[0]}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("some predictions are not finite.")
    return OutOfFold(**arrays)


def _predict(fitted: Any, X: pd.DataFrame, n_classes: int) -> dict[str, NDArray[Any]]:
    if n_classes and hasattr(fitted, "predict_proba"):
        # A class that the training folds lack has probability zero.
        probabilities = np.zeros((len(X), n_classes))
        probabilities[:, fitted.classes_] = fitted.predict_proba(X)
        return {"prediction": probabilities.argmax(axis=1), "probabilities": probabilities}
    if n_classes:
        return {"prediction": fitted.predict(X)}
    mean, *upper = _mean_and_upper(fitted, X)
    return {"prediction": mean, "std": np.abs(upper[0] - mean)} if upper else {"prediction": mean}


def _mean_and_upper(fitted: Any, X: Any) -> list[FloatArray]:
    """The prediction and, if the model within gives one, that plus a standard deviation."""
    if isinstance(fitted, TransformedTargetRegressor):
        undo, inner = fitted.transformer_.inverse_transform, _mean_and_upper(fitted.regressor_, X)
        return [np.ravel(undo(np.reshape(values, (-1, 1)))) for values in inner]
    if isinstance(fitted, Pipeline):
        return _mean_and_upper(fitted[-1], fitted[:-1].transform(X) if len(fitted) > 1 else X)
    if isinstance(fitted, Subsampled):
        return _mean_and_upper(fitted.model_, X)
    if "return_std" not in signature(fitted.predict).parameters:
        return [fitted.predict(X)]
    mean, std = fitted.predict(X, return_std=True)
    return [mean, mean + std]
