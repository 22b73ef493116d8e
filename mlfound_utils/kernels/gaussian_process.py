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
    """The model t = f(x) + noise, with f ~ GP(0, kernel) and noise ~ N(0, noise_variance).

    ``optimize`` moves the noise and the kernel's hyperparameters to a maximum of the evidence,
    from the given values, from the scales of the data, and from ``restarts`` random starts around
    those. Without restarts, a sound peak reached from a given kernel is kept. It warns if it then
    knows a higher one, finds no peak or only noise, or cannot tune something. Those named in
    ``fixed``, such as ``["period", "noise_variance"]``, stay as they are, and so does one that is
    zero. ``kernel=None`` is an amplitude times an RBF scaled to the data.

    With ``normalize_y``, the kernel, ``noise_variance`` and the fitted ``kernel_`` describe
    (t − ``target_mean_``) / ``target_scale_``, while ``noise_variance_``, ``log_evidence_`` and all
    predictions are in the target's own units. A singular covariance gets the least ``jitter_``
    that works, and a warning.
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
        """The predictive mean (4.66) and, if asked, the standard deviation (4.67) of a new target.

        ``include_noise=False`` gives the standard deviation of the function instead.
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
        return mean, np.sqrt(variance + include_noise * self.noise_variance_)

    def covariance(self, X: ArrayLike) -> FloatArray:
        """The posterior covariance of the function's values at ``X``."""
        inputs = new_inputs(self, X)
        prior, explained = self.kernel_(inputs), self._whitened(inputs)
        return self.target_scale_**2 * without_round_off(
            prior - explained.T @ explained, deviations(prior)
        )

    def sample(self, X: ArrayLike, n_samples: int = 1, *, random_state: Seed = None) -> FloatArray:
        """Functions at ``X``, one in each row: from the posterior, or before ``fit`` the prior."""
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
