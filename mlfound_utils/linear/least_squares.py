"""Least squares and ridge regression (§2.1.2, §2.1.3)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import qr, solve_triangular
from sklearn.base import MultiOutputMixin

from mlfound_utils.arrays import EPSILON, FloatArray, nonzero
from mlfound_utils.linear.base import LinearRegressor
from mlfound_utils.validation import as_vector, check_positive, regression_data


class LeastSquares(MultiOutputMixin, LinearRegressor):
    """Minimises ½‖t − Xw − b‖² + ½·penalty·‖w‖²: (2.21), or (2.36) with a penalty.

    Where many weights fit equally well it takes the shortest, (2.22). ``coef_`` is ``(d,)``, or
    ``(K, d)`` for K outputs; ``intercept_`` is never penalised.
    """

    def __init__(self, *, penalty: float = 0.0, fit_intercept: bool = True) -> None:
        self.penalty = penalty
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_positive("penalty", self.penalty, or_zero=True)
        self._fit_centred(*regression_data(self, X, y, multi_output=True))
        return self

    def _solve(self, X: FloatArray, t: FloatArray) -> FloatArray:
        weights = solve_least_squares(X, t.reshape(len(t), -1), self.penalty)
        return weights.reshape(X.shape[1], *t.shape[1:])


def solve_least_squares(design: FloatArray, targets: FloatArray, penalty: float) -> FloatArray:
    """The shortest weights ``(M, K)`` of least penalised error, for targets ``(N, K)``."""
    n_rows, n_weights = design.shape
    if penalty > 0 and n_weights > n_rows:
        # The weights lie in the span of the rows, which makes a smaller problem.
        span, reduced = qr(design.T, mode="economic")
        return span @ solve_least_squares(reduced.T, targets, penalty)
    if penalty > 0:
        # The penalty is the squared error of M more observations, each saying √λ·w_j = 0.
        design = np.vstack([design, np.sqrt(penalty) * np.eye(n_weights)])
        targets = np.vstack([targets, np.zeros((n_weights, targets.shape[1]))])
    # With columns of equal length, the rank does not depend on the units of the features.
    lengths = nonzero(np.linalg.norm(design, axis=0))
    left, singular, right = np.linalg.svd(design / lengths, full_matrices=False)
    kept = singular > max(design.shape) * EPSILON * singular[0]
    coordinates = left[:, kept].T @ targets / singular[kept, None]
    if kept.sum() == n_weights:
        return right.T @ coordinates / lengths[:, None]
    # Only V·diag(lengths)·w is determined: take the shortest such w. Sorting keeps QR accurate.
    order = np.argsort(-lengths)
    span, triangle, pivots = qr((right[kept] * lengths).T[order], mode="economic", pivoting=True)
    return (span @ solve_triangular(triangle, coordinates[pivots], trans="T"))[np.argsort(order)]


def ridge_path(design: ArrayLike, t: ArrayLike, penalties: ArrayLike) -> FloatArray:
    """The weights (2.36) at every penalty, from one singular value decomposition.

    ``design`` is ``(..., N, M)`` and ``t`` is ``(..., N)``, with data sets along any leading axes.
    The result is ``(..., len(penalties), M)``. Every weight is penalised.
    """
    design, t = np.asarray(design, dtype=np.float64), np.asarray(t, dtype=np.float64)
    penalties = as_vector("penalties", penalties)
    if design.ndim < 2 or design.shape[:-1] != t.shape:
        raise ValueError(f"design {design.shape} and t {t.shape} must be (..., N, M) and (..., N).")
    if not (np.isfinite(design).all() and np.isfinite(t).all()):
        raise ValueError("design and t must not contain NaN or infinity.")
    if penalties.min() <= 0:
        raise ValueError("penalties must be above zero; LeastSquares fits without a penalty.")
    left, singular, right = np.linalg.svd(design, full_matrices=False)
    singular = singular[..., None, :]
    return (singular / (singular**2 + penalties[:, None]) * (t[..., None, :] @ left)) @ right
