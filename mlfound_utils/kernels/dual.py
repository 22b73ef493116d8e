"""What the kernel models share: predictions Σ a_n k(x, x_n), and solving with K + λI."""

from __future__ import annotations

import numpy as np
from scipy.linalg import LinAlgWarning
from scipy.linalg.lapack import dpotrf
from sklearn.base import clone

from mlfound_utils.arrays import EPSILON, FloatArray, in_blocks
from mlfound_utils.estimator import warn, warn_of_unequal_units
from mlfound_utils.kernels.algebra import Kernel
from mlfound_utils.kernels.stationary import RBF, typical_length
from mlfound_utils.validation import check_size


def kernel_for(kernel: Kernel | None, X: FloatArray) -> Kernel:
    """A model's own copy of its kernel, by default an RBF scaled to its training inputs."""
    check_size(len(X), len(X))
    if kernel is None:
        warn_of_unequal_units(X, "The default kernel's one length scale")
        return RBF(typical_length(X))
    if not isinstance(kernel, Kernel):
        raise ValueError(f"kernel must be a Kernel, such as RBF(1.0), or None; got {kernel!r}.")
    return clone(kernel)


def expand(kernel: Kernel, X: FloatArray, centres: FloatArray, weights: FloatArray) -> FloatArray:
    """``kernel(X, centres) @ weights``, in bounded memory for any number of rows."""
    if len(centres) == 0:
        return np.zeros((len(X), *weights.shape[1:]))
    return in_blocks(lambda rows: kernel(rows, centres) @ weights, X, len(centres))


def factorise(kernel: Kernel, X: FloatArray, ridge: float) -> tuple[FloatArray, float]:
    """K + (ridge + jitter)·I with its Cholesky factor in the lower half, and the least jitter."""
    for multiple in [0.0, *10.0 ** np.arange(2, 8)]:
        matrix = kernel(X)
        # Solving with a pivot near round-off succeeds, and returns noise.
        least_pivot = max(len(X), 100) * EPSILON * (matrix.diagonal().max() + ridge or 1.0)
        jitter = multiple * least_pivot
        matrix.flat[:: len(X) + 1] += ridge + jitter
        # The transpose is the same matrix in the order that LAPACK overwrites without a copy.
        factor, failed = dpotrf(matrix.T, lower=True, overwrite_a=True, clean=False)
        if not failed and factor.diagonal().min() ** 2 > least_pivot:
            return factor, float(jitter)
    raise ValueError(f"{kernel} is not a kernel: its Gram matrix has a negative eigenvalue.")


def report_jitter(jitter: float, setting: str) -> None:
    if jitter:
        warn(
            f"The Gram matrix is singular to working precision, so a jitter of {jitter:.1e} was "
            f"added to its diagonal. Raise {setting}, merge repeated inputs, or standardise them.",
            LinAlgWarning,
        )
