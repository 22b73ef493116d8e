"""What every model promises: a fit is whole or undone, and a doubt about it is spoken."""

from __future__ import annotations

import inspect
import traceback
import warnings
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from mlfound_utils.arrays import FloatArray, centre

Fit = TypeVar("Fit", bound=Callable[..., Any])

#: With more features than this, an attribute that is built when it is read may be large.
MANY_FEATURES = 1000


class Estimator(BaseEstimator):
    """A model whose ``cached_property`` attributes are built only when a user asks for them."""

    def __dir__(self) -> list[str]:
        # scikit-learn reads every attribute that it lists, as when a notebook displays a model.
        wide = getattr(self, "n_features_in_", 0) > MANY_FEATURES
        unbuilt = _lazy_names(self) - set(vars(self)) if wide else set()
        return [name for name in set(object.__dir__(self)) - unbuilt if hasattr(self, name)]


def all_or_nothing(fit: Fit) -> Fit:
    """Make ``fit`` leave the model as it was if it fails, is interrupted, or overflows.

    It must assign its attributes anew, and change none in place.
    """

    @wraps(fit)
    def guarded(model: BaseEstimator, *arguments: Any, **options: Any) -> Any:
        before = dict(vars(model))
        try:
            for name in _lazy_names(model):
                vars(model).pop(name, None)
            fitted = fit(model, *arguments, **options)
            _check_finite(model)
        except BaseException:
            model.__dict__ = before
            raise
        return fitted

    return cast(Fit, guarded)


def warn(message: str, category: type[Warning] = ConvergenceWarning) -> None:
    """Warn at the line of the user's code that called the package."""
    frames = traceback.walk_stack(inspect.currentframe())
    ours = (frame.f_globals.get("__package__") or "" for frame, _ in frames)
    depth = next((n for n, name in enumerate(ours) if not name.startswith("mlfound_utils")), 0)
    warnings.warn(message, category, stacklevel=depth + 1)


def warn_of_unequal_units(X: FloatArray, method: str) -> None:
    """For a method that treats all columns alike."""
    centred = centre(X)[0]
    # A column that is mostly zero has a small deviation in any units, so its range counts.
    widest, ranges = centred.std(axis=0).max(), np.ptp(centred, axis=0)
    narrowest = ranges.min(where=ranges > 0, initial=np.inf)
    if widest > 10 * narrowest:
        warn(
            f"{method} cannot serve both a spread of {widest:.2g} and one of {narrowest:.2g}, so "
            "it may miss what some inputs say. Standardise the inputs."
        )


def _lazy_names(model: BaseEstimator) -> set[str]:
    kind = type(model)
    return {name for name in dir(kind) if isinstance(getattr(kind, name), cached_property)}


def _check_finite(model: BaseEstimator) -> None:
    for name, value in vars(model).items():
        is_float = isinstance(value, float) or getattr(value, "dtype", None) == np.float64
        if name.endswith("_") and is_float and not np.isfinite(value).all():
            raise ValueError(f"The fit overflowed in {name}. Rescale the inputs and targets.")
