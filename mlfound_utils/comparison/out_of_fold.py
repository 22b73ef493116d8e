"""Cross-validated predictions, with their uncertainty where a model gives one."""

import warnings
from collections.abc import Mapping
from inspect import signature
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone, is_classifier

from mlfound_utils.arrays import FloatArray
from mlfound_utils.comparison.problem import OutOfFold, Problem


class Subsampled(BaseEstimator):
    """``model``, fitted to at most ``n_rows`` random rows, among which is one of every class."""

    def __init__(self, model: Any, n_rows: int, *, random_state: int | None = None) -> None:
        self.model = model
        self.n_rows = n_rows
        self.random_state = random_state

    def fit(self, X: FloatArray, y: NDArray[Any]) -> Self:
        order = np.random.default_rng(self.random_state).permutation(len(y))
        if is_classifier(self.model):
            order = order[np.argsort(pd.Series(y[order]).duplicated().to_numpy(), kind="stable")]
        self.rows_ = np.sort(order[: self.n_rows])
        self.model_ = clone(self.model).fit(X[self.rows_], y[self.rows_])
        return self

    def predict(self, X: FloatArray, **options: bool) -> Any:
        return self.model_.predict(X, **options)


def cross_validate(
    pipelines: Mapping[str, Any], problem: Problem
) -> tuple[dict[str, OutOfFold], list[str]]:
    """The predictions of each pipeline that works, and a sentence for each failure or warning.

    For regression, each is a ``TransformedTargetRegressor`` around a ``Pipeline``. scikit-learn's
    ``cross_val_predict`` gives the same predictions, but no standard deviations.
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
    if not n_classes:
        last = fitted.regressor_[-1]
        model = last.model_ if isinstance(last, Subsampled) else last
        if "return_std" in signature(model.predict).parameters:
            mean, std = fitted.regressor_.predict(X, return_std=True)
            mean, upper = (
                fitted.transformer_.inverse_transform(values[:, None])[:, 0]
                for values in (mean, mean + std)
            )
            return {"prediction": mean, "std": upper - mean}
    return {"prediction": fitted.predict(X)}
