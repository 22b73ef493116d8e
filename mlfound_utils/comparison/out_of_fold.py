"""Cross-validated predictions, with their uncertainty where a model gives one."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from mlfound_utils.comparison.problem import OutOfFold, Problem
from mlfound_utils.comparison.subsampled import Subsampled  # noqa: F401 (old pickles look here)
from mlfound_utils.comparison.uncertainty import mean_and_std


def cross_validate(
    pipelines: Mapping[str, Any], problem: Problem
) -> tuple[dict[str, OutOfFold], list[str]]:
    """Predict each fold of ``problem`` by each of the ``pipelines``, fitted to the other folds.

    ``pipelines`` maps names to scikit-learn models. Copies are fitted to ``problem.X``, with its
    gaps and codes, and ``problem.t``. The result is an ``OutOfFold`` by name, and a list of notes.
    A model that fails raises nothing: it is left out, and a note says why. Warnings become notes
    too. ``cross_val_predict`` gives the same predictions, but no standard deviations.

    >>> from mlfound_utils.comparison import Problem, cross_validate
    >>> from mlfound_utils.linear import LeastSquares
    >>> from mlfound_utils.resources import DATA
    >>> from mlfound_utils.tables import Table
    >>> problem = Problem.pose(Table.read(DATA / "diabetes.csv", target="progression"))
    >>> results, notes = cross_validate({"linear": LeastSquares()}, problem)
    >>> round(abs(results["linear"].prediction - problem.t).mean()), notes
    (44, [])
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
    return mean_and_std(fitted, X)
