"""Checks of settings, sizes and labels, with errors that name the cause."""

from __future__ import annotations

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mlfound_utils.arrays import FloatArray, IndexArray

MAX_ROWS = 20_000


def check_positive(name: str, value: Any, *, or_zero: bool = False) -> None:
    if not (isinstance(value, Real) and 0 <= float(value) < np.inf and (or_zero or value != 0)):
        bound = "zero or more" if or_zero else "above zero"
        raise ValueError(f"{name} must be a finite number, {bound}; got {value!r}.")


def check_fraction(name: str, value: Any, *, or_zero: bool = False) -> None:
    check_positive(name, value, or_zero=or_zero)
    if value >= 1:
        raise ValueError(f"{name} must be below 1; got {value!r}.")


def check_count(name: str, value: Any, *, minimum: int = 1) -> None:
    if not (isinstance(value, Integral) and int(value) >= minimum):
        raise ValueError(f"{name} must be a whole number, at least {minimum}; got {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_size(
    n_rows: int, n_columns: int, kind: str = "Gram matrix", advice: str = "Use a subsample."
) -> None:
    if n_rows * n_columns > MAX_ROWS**2:
        raise ValueError(
            f"A {n_rows:,} × {n_columns:,} {kind} would need {8e-9 * n_rows * n_columns:.1f} GB "
            f"of memory, and the limit is {MAX_ROWS:,} × {MAX_ROWS:,}. {advice}"
        )


def check_magnitude(name: str, values: FloatArray) -> None:
    largest = max(values.max(), -values.min())
    if largest > 1e150 or 0 < largest < 1e-150:
        raise ValueError(
            f"{name} is of size {largest:.0e}, which float64 cannot square. Rescale it."
        )


def as_finite(name: str, values: ArrayLike) -> FloatArray:
    """Finite floats, in whatever shape they have."""
    array = np.asarray(values, dtype=np.float64)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinity.")
    return array


def as_rows(name: str, values: ArrayLike) -> FloatArray:
    """Finite inputs ``(n, d)``. A vector is n points on the line."""
    rows = check_array(values, dtype=np.float64, ensure_2d=False, order="C", input_name=name)
    return rows.reshape(len(rows), -1)


def as_vector(name: str, values: ArrayLike) -> FloatArray:
    """Finite floats in one dimension. A single column counts as a vector."""
    vector = np.atleast_1d(as_finite(name, values))
    if vector.size != len(vector) or vector.size == 0:
        raise ValueError(f"{name} must be one-dimensional and not empty; got shape {vector.shape}.")
    return vector.ravel()


def regression_data(
    model: Any, X: ArrayLike, y: ArrayLike, **options: bool
) -> tuple[FloatArray, FloatArray]:
    """Validated float64 inputs and targets for ``model.fit``."""
    inputs, targets = validate_data(model, X, y, dtype=np.float64, **options)
    check_magnitude("X", inputs)
    return inputs, check_array(targets, dtype=np.float64, ensure_2d=False, input_name="y")


def classification_data(
    model: Any, X: ArrayLike, y: ArrayLike
) -> tuple[FloatArray, NDArray[Any], IndexArray]:
    """Validated inputs for ``model.fit``, the sorted classes, and each row's index among them."""
    inputs, targets = validate_data(model, X, y, dtype=np.float64)
    check_magnitude("X", inputs)
    check_classification_targets(targets)
    classes, labels = np.unique(targets, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y holds one class only ({classes[0]}); a classifier needs at least two.")
    return inputs, classes, labels


def new_inputs(model: Any, X: ArrayLike) -> FloatArray:
    """Validated inputs for a fitted model to predict at."""
    check_is_fitted(model)
    return validate_data(model, X, dtype=np.float64, reset=False)
