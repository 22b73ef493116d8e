"""A regression's standard deviations, from a model within the steps that wrap it."""

from __future__ import annotations

from inspect import signature
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline

from mlfound_utils.arrays import FloatArray
from mlfound_utils.comparison.subsampled import Subsampled


def mean_and_std(fitted: Any, X: Any) -> dict[str, FloatArray]:
    """The ``prediction`` and, if the model gives one, its ``std``, in the target's units."""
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
