"""The lasso (§2.1.3)."""

import warnings
from math import copysign
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from mlfound_utils.arrays import FloatArray
from mlfound_utils.linear.base import LinearRegressor
from mlfound_utils.validation import check_count, check_positive, regression_data


class Lasso(LinearRegressor):
    """Minimises ½‖t − Xw − b‖² + penalty·‖w‖₁ by coordinate descent.

    An epoch updates each weight once. Descent ends when no update moves the fitted values by more
    than 1e-11·‖t‖, or with a warning after ``epochs``.
    """

    def __init__(
        self, *, penalty: float = 1.0, fit_intercept: bool = True, epochs: int = 100_000
    ) -> None:
        self.penalty = penalty
        self.fit_intercept = fit_intercept
        self.epochs = epochs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_positive("penalty", self.penalty, or_zero=True)
        check_count("epochs", self.epochs)
        self._fit_centred(*regression_data(self, X, y))
        return self

    def _solve(self, X: FloatArray, t: FloatArray) -> FloatArray:
        gram, correlations = X.T @ X, X.T @ t
        weights = np.zeros(X.shape[1])
        tolerance = 1e-11 * np.linalg.norm(t)
        for _ in range(self.epochs):
            before = weights.copy()
            # A weight at zero stays there unless the residual pulls harder than the penalty.
            pulled = np.abs(correlations - gram @ weights) > self.penalty
            for j in np.flatnonzero(pulled | (weights != 0)):
                pull = correlations[j] - gram[j] @ weights + gram[j, j] * weights[j]
                excess = abs(pull) - self.penalty
                weights[j] = copysign(excess, pull) / gram[j, j] if excess > 0 else 0.0
            if np.max(np.abs(weights - before) * np.sqrt(gram.diagonal())) <= tolerance:
                return weights
        warnings.warn(
            f"The lasso did not converge in {self.epochs} epochs. Raise epochs or the penalty.",
            ConvergenceWarning,
            stacklevel=4,
        )
        return weights
