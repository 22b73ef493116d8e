"""Least squares and ridge regression (§2.1.2, §2.1.3)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import MultiOutputMixin

from mlfound_utils.arrays import FloatArray
from mlfound_utils.estimator import all_or_nothing
from mlfound_utils.linear.base import LinearRegressor
from mlfound_utils.linear.span import is_well_conditioned, principal_axes
from mlfound_utils.validation import as_finite, as_vector, check_positive, regression_data


class LeastSquares(MultiOutputMixin, LinearRegressor):
    """Linear and ridge regression: minimises ½‖y − Xw − b‖² + ½·penalty·‖w‖².

    Where many weights fit equally well, it takes the shortest.

    Args:
        penalty: The error is a **sum** over the rows, so this is ``Ridge``'s ``alpha``.
        fit_intercept: Whether to fit b, which is never penalised.

    Attributes:
        coef_: w, ``(d,)``, or ``(K, d)`` for K outputs.
        intercept_: b, one for each output.

    >>> from mlfound_utils.linear import LeastSquares
    >>> [LeastSquares(penalty=p).fit([[0], [1], [2]], [1, 3, 5]).coef_.round(6) for p in (0, 2)]
    [array([2.]), array([1.])]
    """

    def __init__(self, *, penalty: float = 0.0, fit_intercept: bool = True) -> None:
        self.penalty = penalty
        self.fit_intercept = fit_intercept

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs ``X`` ``(N, d)`` and targets ``y``, ``(N,)`` or ``(N, K)``."""
        check_positive("penalty", self.penalty, or_zero=True)
        self._fit_centred(*regression_data(self, X, y, multi_output=True))
        return self

    def _solve(self, X: FloatArray, t: FloatArray, x_mean: FloatArray) -> FloatArray:
        return solve_least_squares(X, t, self.penalty, x_mean)


def solve_least_squares(
    design: FloatArray, t: FloatArray, penalty: float, mean: FloatArray | float = 0.0
) -> FloatArray:
    """The shortest best weights, for a design Φ from which ``mean`` has been taken."""
    # Targets of size 1 cannot overflow in products with the design, and a power of 2 is exact.
    sizes = np.ldexp(1.0, np.frexp(np.abs(t).max(axis=0))[1] - 1)
    return sizes * _solve(design, t / sizes, penalty, mean)


def _solve(
    design: FloatArray, t: FloatArray, penalty: float, mean: FloatArray | float
) -> FloatArray:
    n_rows, width = design.shape
    if width < n_rows:
        # The normal equations (ΦᵀΦ + λI)w = Φᵀt.
        gram = design.T @ design + penalty * np.eye(width)
        if is_well_conditioned(gram, np.sqrt(n_rows) * np.abs(mean)):
            return _refined(gram, lambda w: design.T @ (t - design @ w) - penalty * w, design.T @ t)
    else:
        # Their dual form w = Φᵀa, with (ΦΦᵀ + λI)a = t.
        gram = design @ design.T + penalty * np.eye(n_rows)
        if np.any(mean):
            # Centred rows sum to zero. A constant makes up the lost rank, and leaves w as it is.
            gram += gram.diagonal().mean() / n_rows
        if is_well_conditioned(gram, float(np.linalg.norm(mean))):
            return design.T @ _refined(gram, lambda a: t - design @ (design.T @ a) - penalty * a, t)
    # Otherwise w = V diag(s / (s² + λ)) Uᵀt for Φ = U diag(s) Vᵀ, which squares nothing.
    axes = principal_axes(design, mean)
    axes.warn_if_unsafe(penalty)
    inverse = axes.directions.T / (axes.singular + penalty / axes.singular)
    weights = inverse @ (axes.left.T @ t)
    if penalty == 0:
        weights += inverse @ (axes.left.T @ (t - design @ weights))
    return weights


def _refined(
    gram: FloatArray, residual: Callable[[FloatArray], FloatArray], values: FloatArray
) -> FloatArray:
    """Solve, and solve again for the residual, to recover the digits that squaring lost."""
    factor = cho_factor(gram, check_finite=False)
    solution = cho_solve(factor, values, check_finite=False)
    return solution + cho_solve(factor, residual(solution), check_finite=False)


def ridge_path(design: ArrayLike, t: ArrayLike, penalties: ArrayLike) -> FloatArray:
    """The ridge weights (ΦᵀΦ + λI)⁻¹Φᵀt at every λ, from one singular value decomposition.

    Every weight is penalised, against a **sum** of squared errors. There is no intercept.

    Args:
        design: Φ, ``(..., N, M)``, with data sets along any leading axes.
        t: The targets, ``(..., N)``.
        penalties: L values of λ, all above zero.

    Returns:
        The weights, ``(..., L, M)``.
    """
    design, t = as_finite("design", design), as_finite("t", t)
    penalties = as_vector("penalties", penalties)
    if design.ndim < 2 or design.shape[:-1] != t.shape:
        raise ValueError(f"design {design.shape} and t {t.shape} must be (..., N, M) and (..., N).")
    if penalties.min() <= 0:
        raise ValueError("penalties must be above zero; LeastSquares fits without a penalty.")
    left, singular, right = np.linalg.svd(design, full_matrices=False)
    gains = singular[..., None, :] / (singular[..., None, :] ** 2 + penalties[:, None])
    path = (gains * (t[..., None, :] @ left)) @ right
    # One SVD errs by a share of the largest singular value, which a tiny penalty lets through.
    least = np.hypot(singular[..., -1:], np.sqrt(penalties))
    for *data_set, k in np.argwhere(least < 1e-9 * singular[..., :1]):
        path[*data_set, k] = solve_least_squares(design[*data_set,], t[*data_set,], penalties[k])
    return path
