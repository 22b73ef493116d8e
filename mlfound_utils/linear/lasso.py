"""The lasso (§2.1.3)."""

from __future__ import annotations

from math import copysign
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cholesky, solve_triangular

from mlfound_utils.active_set import settle
from mlfound_utils.arrays import FloatArray, column_lengths, nonzero
from mlfound_utils.estimator import all_or_nothing, warn
from mlfound_utils.linear.base import LinearRegressor
from mlfound_utils.linear.span import in_span, is_well_conditioned
from mlfound_utils.validation import check_count, check_positive, regression_data


class Lasso(LinearRegressor):
    """Linear regression with sparse weights: minimises ½‖y − Xw − b‖² + penalty·‖w‖₁.

    An epoch of coordinate descent updates each weight that can move and, if progress is slow,
    solves for the non-zero ones together.

    Args:
        penalty: The error is a **sum** over the N rows, so scikit-learn's ``alpha`` is penalty / N.
        fit_intercept: Whether to fit b, which is never penalised.
        epochs: The most epochs. Descent ends once no update moves Xw by more than 1e-11·‖y‖.

    Attributes:
        coef_: w, ``(d,)``, with exact zeros.
        intercept_: The intercept b.

    >>> from mlfound_utils.linear import Lasso
    >>> Lasso(penalty=1).fit([[0, 0], [1, 0], [2, 1]], [0, 2, 4]).coef_.round(6)
    array([1.5, 0. ])
    """

    def __init__(
        self, *, penalty: float = 1.0, fit_intercept: bool = True, epochs: int = 100_000
    ) -> None:
        self.penalty = penalty
        self.fit_intercept = fit_intercept
        self.epochs = epochs

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs ``X`` ``(N, d)`` and targets ``y`` ``(N,)``."""
        check_positive("penalty", self.penalty, or_zero=True)
        check_count("epochs", self.epochs)
        self._fit_centred(*regression_data(self, X, y))
        return self

    def _solve(self, X: FloatArray, t: FloatArray, x_mean: FloatArray) -> FloatArray:
        tolerance = 1e-11 * np.hypot.reduce(t)
        if len(X) > X.shape[1] and X.shape[1] <= 200:
            gram = X.T @ X
            if is_well_conditioned(gram, np.sqrt(len(X)) * np.abs(x_mean)):
                # With XᵀX = RᵀR, the d rows of R give the same squared error, but for a constant.
                # With more features, that would cost more than it saves.
                R = cholesky(gram)
                return self._descend(R, solve_triangular(R, t @ X, trans="T"), tolerance)
        weights = self._descend(X, t, tolerance)
        active = np.flatnonzero(weights)
        # Along nearly parallel columns, descent can stand still far from the minimum.
        coordinates, span = in_span(X[:, active], 0.0, x_mean[active]) if len(active) else (X, None)
        if span is not None:
            slope = (t - X @ weights) @ coordinates - self.penalty * span @ np.sign(weights[active])
            still_to_move = np.linalg.norm(slope / column_lengths(coordinates))
            if still_to_move > 1e-6 * np.linalg.norm(t):
                warn(
                    "The lasso did not converge, since its features are ill-conditioned. Centre "
                    "the inputs before taking powers, or raise the penalty."
                )
        return weights

    def _descend(self, X: FloatArray, t: FloatArray, tolerance: float) -> FloatArray:
        lengths = nonzero(column_lengths(X))
        # For columns of length one, a weight is how far it moves the fitted values.
        columns, thresholds = np.ascontiguousarray((X / lengths).T), self.penalty / lengths
        weights, change = np.zeros(len(columns)), np.inf
        for _ in range(self.epochs):
            earlier, change = change, _sweep(weights, columns, t, thresholds)
            if change <= tolerance:
                break
            if change > 0.5 * earlier or np.count_nonzero(weights) > len(t):
                _settle(weights, columns, t, thresholds)
        else:
            warn(
                f"The lasso did not converge in {self.epochs} epochs. Raise epochs or the penalty."
            )
        return weights / lengths


def _sweep(
    weights: FloatArray, columns: FloatArray, t: FloatArray, thresholds: FloatArray
) -> float:
    """Soft-threshold each weight in turn, and return the greatest change."""
    before, active = weights.copy(), np.flatnonzero(weights)
    residual = t - weights[active] @ columns[active]
    # A weight at zero stays there unless the residual pulls harder than the penalty. A solution
    # needs no more weights than there are rows, so beyond that only a few are let in.
    excess = np.where(weights == 0, np.abs(columns @ residual) - thresholds, 0.0)
    room = max(10, len(t) - len(active))
    pulled = np.argsort(-excess)[: min(room, np.sum(excess > 0))]
    for j in np.union1d(pulled, active):
        pull = columns[j] @ residual + weights[j]
        weights[j] = copysign(abs(pull) - thresholds[j], pull) if abs(pull) > thresholds[j] else 0.0
        residual -= (weights[j] - before[j]) * columns[j]
    return float(np.abs(weights - before).max())


def _settle(
    weights: FloatArray, columns: FloatArray, t: FloatArray, thresholds: FloatArray
) -> None:
    """Minimise over the non-zero weights with their signs held, dropping any that reaches zero."""
    active = np.flatnonzero(weights)
    w, chosen = weights[active], columns[active]
    slope = chosen @ (t - w @ chosen) - thresholds[active] * np.sign(w)
    bounds = np.where(w > 0, 0.0, -np.inf), np.where(w > 0, np.inf, 0.0)
    weights[active] = settle(w, slope, chosen @ chosen.T, *bounds)
