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
    """Kernel ridge regression: f(x) = Σ a_n k(x, x_n), with a = (K + penalty·I)⁻¹y.

    That minimises ½ Σ (f − y)² + ½·penalty·‖f‖², a **sum** over the rows plus the kernel's own
    (RKHS) norm. There is no intercept, so centre the targets or add a constant to the kernel.

    Args:
        kernel: k, whose Gram matrix is K. ``None`` is an ``RBF`` scaled to the data.
        penalty: scikit-learn's ``alpha``. A Gaussian process with this ``noise_variance``, and
            neither ``optimize`` nor ``normalize_y``, has the same mean.

    Attributes:
        dual_coef_: a, shaped like the targets.
        kernel_, X_train_: The model's copies of the kernel and of the inputs.
        jitter_: What was added to the diagonal of a singular matrix, with a warning; else 0.

    >>> from mlfound_utils.kernels import KernelRidge, Polynomial
    >>> model = KernelRidge(Polynomial(degree=2), penalty=1e-9).fit([[0], [1], [2]], [0, 1, 4])
    >>> model.predict([[3]]).round(3)
    array([9.])
    """

    def __init__(self, kernel: Kernel | None = None, *, penalty: float = 1.0) -> None:
        self.kernel = kernel
        self.penalty = penalty

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs ``X`` ``(N, d)`` and targets ``y``, ``(N,)`` or ``(N, K)``."""
        check_positive("penalty", self.penalty, or_zero=True)
        inputs, t = regression_data(self, X, y, multi_output=True, copy=True)
        self.kernel_ = kernel_for(self.kernel, inputs)
        factor, self.jitter_ = factorise(self.kernel_, inputs, self.penalty)
        report_jitter(self.jitter_, "penalty")
        self.X_train_, self.dual_coef_ = inputs, cho_solve((factor, True), t, check_finite=False)
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Σ a_n k(x, x_n) for each row x of ``X``."""
        inputs = new_inputs(self, X)
        return expand(self.kernel_, inputs, self.X_train_, self.dual_coef_)
