"""Ridge regression in its dual form (§4.1.1)."""

from __future__ import annotations

from typing import Self

from numpy.typing import ArrayLike
from scipy.linalg import cho_solve
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from mlfound_utils.arrays import FloatArray
from mlfound_utils.estimator import all_or_nothing
from mlfound_utils.kernels.algebra import Kernel
from mlfound_utils.kernels.dual import expand, factorise, kernel_for, report_jitter
from mlfound_utils.validation import check_positive, new_inputs, regression_data


class KernelRidge(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """y(x) = k(x)ᵀ(K + penalty·I)⁻¹t of (4.13), with ``dual_coef_`` the a of (4.11).

    There is no intercept, so centre the targets or add a constant to the kernel. ``kernel=None``
    is an RBF scaled to the data. A singular matrix gets the least ``jitter_`` that works, and a
    warning.
    """

    def __init__(self, kernel: Kernel | None = None, *, penalty: float = 1.0) -> None:
        self.kernel = kernel
        self.penalty = penalty

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_positive("penalty", self.penalty, or_zero=True)
        inputs, t = regression_data(self, X, y, multi_output=True, copy=True)
        self.kernel_ = kernel_for(self.kernel, inputs)
        factor, self.jitter_ = factorise(self.kernel_, inputs, self.penalty)
        report_jitter(self.jitter_, "penalty")
        self.X_train_, self.dual_coef_ = inputs, cho_solve((factor, True), t, check_finite=False)
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Σ a_n k(x, x_n)."""
        inputs = new_inputs(self, X)
        return expand(self.kernel_, inputs, self.X_train_, self.dual_coef_)
