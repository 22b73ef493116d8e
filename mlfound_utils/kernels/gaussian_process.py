"""Regression with a Gaussian process (§4.3)."""

from __future__ import annotations

from collections.abc import Collection
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular
from sklearn.base import BaseEstimator, RegressorMixin

from mlfound_utils.arrays import FloatArray, Seed, centre, in_blocks
from mlfound_utils.covariances import deviations, square_root, without_round_off
from mlfound_utils.estimator import all_or_nothing
from mlfound_utils.kernels.algebra import Constant, Kernel
from mlfound_utils.kernels.dual import expand, factorise, kernel_for, report_jitter
from mlfound_utils.kernels.evidence import log_evidence
from mlfound_utils.kernels.tuning import maximise_evidence
from mlfound_utils.validation import (
    as_rows,
    check_count,
    check_magnitude,
    check_positive,
    new_inputs,
    regression_data,
)


class GaussianProcessRegressor(RegressorMixin, BaseEstimator):
    """The model y = f(x) + noise, with f ~ GP(0, kernel) and noise ~ N(0, noise_variance).

    With C = K + noise·I, the posterior of f(x) has the mean kᵀC⁻¹y and the variance
    k(x, x) − kᵀC⁻¹k, where k holds the kernel between x and each training input.

    Args:
        kernel: The prior covariance. ``None`` is an amplitude times an ``RBF`` scaled to the data.
        noise_variance: That of the noise, in the same units as the kernel.
        optimize: Whether to move both to a maximum of the evidence N(y | 0, C), from the values
            given and from the data's own scales. It warns if it finds no sound peak.
        normalize_y: Whether both describe (y − mean) / standard deviation, and not y itself.
        restarts: The number of further, random starts. Without any, a sound peak that your own
            kernel leads to is kept, with a warning if another is higher.
        fixed: Names that stay as given, such as ``["period", "noise_variance"]``. So does a zero.
        random_state: The seed of the restarts.

    Attributes:
        kernel_: The kernel used, for the **normalised** targets.
        noise_variance_: The noise used, in the targets' **own** units, as are all predictions.
        target_mean_, target_scale_: What normalising took away and divided by.
        log_evidence_: ln p(y), in the targets' own units.
        X_train_, dual_coef_: The inputs, and C⁻¹y for the normalised targets.
        jitter_: What was added to the noise of a singular C, with a warning; else 0.

    So to refit from the fitted values, divide the noise by ``target_scale_**2``:

    >>> import numpy as np
    >>> from mlfound_utils.kernels import GaussianProcessRegressor
    >>> X = np.linspace(0, 6, 30)[:, None]
    >>> y = 10 * np.sin(X[:, 0]) + np.random.default_rng(0).normal(size=30)
    >>> model = GaussianProcessRegressor().fit(X, y)
    >>> noise = model.noise_variance_ / model.target_scale_**2
    >>> again = GaussianProcessRegressor(model.kernel_, noise_variance=noise, optimize=False)
    >>> np.allclose(again.fit(X, y).predict(X, return_std=True), model.predict(X, return_std=True))
    True
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        noise_variance: float = 1.0,
        optimize: bool = True,
        normalize_y: bool = True,
        restarts: int = 0,
        fixed: Collection[str] = (),
        random_state: Seed = None,
    ) -> None:
        self.kernel = kernel
        self.noise_variance = noise_variance
        self.optimize = optimize
        self.normalize_y = normalize_y
        self.restarts = restarts
        self.fixed = fixed
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs ``X`` ``(N, d)`` and targets ``y`` ``(N,)``."""
        check_positive("noise_variance", self.noise_variance, or_zero=True)
        check_count("restarts", self.restarts, minimum=0)
        inputs, t = regression_data(self, X, y, copy=True)
        check_magnitude("y", t)
        kernel, noise = kernel_for(self.kernel, inputs), self.noise_variance
        t, mean = centre(t) if self.normalize_y else (t, np.zeros(()))
        scale = float(t.std() or 1.0) if self.normalize_y else 1.0
        t = t / scale
        if self.kernel is None:
            kernel = Constant(float(np.mean(t**2) or 1.0)) * kernel
        if self.optimize:
            rng = np.random.default_rng(self.random_state)
            noise = maximise_evidence(
                kernel,
                noise,
                inputs,
                t,
                fixed=self.fixed,
                from_given=self.kernel is not None,
                restarts=self.restarts,
                rng=rng,
            )
        self._factor, jitter = factorise(kernel, inputs, noise)
        evidence, self.dual_coef_ = log_evidence(self._factor, t)
        self.X_train_, self.kernel_ = inputs, kernel
        self.target_mean_, self.target_scale_ = float(mean), scale
        self.noise_variance_, self.jitter_ = noise * scale**2, jitter * scale**2
        self.log_evidence_ = evidence - len(t) * float(np.log(scale))
        report_jitter(self.jitter_, "noise_variance")
        return self

    def predict(
        self, X: ArrayLike, return_std: bool = False, *, include_noise: bool = True
    ) -> FloatArray | tuple[FloatArray, FloatArray]:
        """The mean at each row of ``X`` and, with ``return_std``, its standard deviation.

        That is for a new target. Without ``include_noise`` it is for the function.
        """
        inputs = new_inputs(self, X)
        mean = expand(self.kernel_, inputs, self.X_train_, self.dual_coef_)
        mean = self.target_mean_ + self.target_scale_ * mean
        if not return_std:
            return mean
        explained = in_blocks(
            lambda rows: np.sum(self._whitened(rows) ** 2, axis=0), inputs, len(self.X_train_)
        )
        variance = self.target_scale_**2 * (self.kernel_.diagonal(inputs) - explained).clip(min=0)
        return mean, np.sqrt(variance + self.noise_variance_ if include_noise else variance)

    def covariance(self, X: ArrayLike) -> FloatArray:
        """The posterior covariance ``(n, n)`` of the function's values at ``X``, without noise."""
        inputs = new_inputs(self, X)
        prior, explained = self.kernel_(inputs), self._whitened(inputs)
        return self.target_scale_**2 * without_round_off(
            prior - explained.T @ explained, deviations(prior)
        )

    def sample(self, X: ArrayLike, n_samples: int = 1, *, random_state: Seed = None) -> FloatArray:
        """``n_samples`` functions at ``X``, one in each row, seeded by ``random_state``.

        They come from the posterior, or before ``fit`` from the prior.
        """
        check_count("n_samples", n_samples)
        if hasattr(self, "kernel_"):
            covariance, mean = self.covariance(X), np.asarray(self.predict(X))
            units = self.target_scale_ * np.sqrt(self.kernel_.diagonal(X))
        else:
            inputs = as_rows("X", X)
            mean, covariance = np.zeros(len(inputs)), kernel_for(self.kernel, inputs)(inputs)
            units = deviations(covariance)
        noise = np.random.default_rng(random_state).standard_normal((n_samples, len(mean)))
        return mean + noise @ square_root(covariance, units)

    def _whitened(self, X: FloatArray) -> FloatArray:
        cross = self.kernel_(self.X_train_, X)
        return solve_triangular(self._factor, cross, lower=True, check_finite=False)
