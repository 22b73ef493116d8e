"""The evidence (4.62) of a Gaussian process, and its gradient."""

from __future__ import annotations

import numpy as np
from scipy.linalg import cho_solve
from scipy.linalg.lapack import dpotri

from mlfound_utils.arrays import FloatArray
from mlfound_utils.kernels.algebra import Gradient, Kernel
from mlfound_utils.kernels.dual import factorise
from mlfound_utils.kernels.gram import tiles

NOISE = "noise_variance"


def log_evidence(factor: FloatArray, t: FloatArray) -> tuple[float, FloatArray]:
    """ln N(t | 0, C) and a = C⁻¹t, from the Cholesky factor of C."""
    a = cho_solve((factor, True), t, check_finite=False)
    return float(-t @ a / 2 - np.log(np.sqrt(2 * np.pi) * factor.diagonal()).sum()), a


def evidence_and_gradient(
    kernel: Kernel, noise_variance: float, X: FloatArray, t: FloatArray
) -> tuple[float, Gradient]:
    """ln p(t), and its derivatives ½ Σ (aaᵀ − C⁻¹) · ∂C/∂ln θ, in one N × N array."""
    factor, _ = factorise(kernel, X, noise_variance)
    value, a = log_evidence(factor, t)
    inverse, _ = dpotri(factor, lower=True, overwrite_c=True)
    gradient: Gradient = {NOISE: noise_variance * (a @ a - inverse.trace()) / 2}
    for rows, columns in tiles(len(X)):
        # Only the lower half of the inverse is stored, and each entry there stands for two.
        weights = np.outer(a[rows], a[columns])
        weights -= inverse[rows, columns]
        if rows == columns:
            weights = np.tril(weights) - np.diag(weights.diagonal() / 2)
        for name, part in kernel.gradient(X[rows], X[columns], weights).items():
            gradient[name] = gradient.get(name, 0.0) + part
    return value, gradient
