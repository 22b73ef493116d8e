"""Bayesian linear regression (§2.1.4)."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.metaestimators import available_if

from mlfound_utils.arrays import FloatArray, in_blocks, qr_triangle, with_ones
from mlfound_utils.estimator import Estimator, all_or_nothing
from mlfound_utils.linear.evidence import Spectrum
from mlfound_utils.linear.span import Covariance
from mlfound_utils.validation import check_magnitude, check_positive, new_inputs, regression_data


def _has_both_precisions(model: BayesianLinearRegression) -> bool:
    if model.prior_precision is None or model.noise_precision is None:
        raise AttributeError("partial_fit needs both prior_precision and noise_precision.")
    return True


class BayesianLinearRegression(RegressorMixin, Estimator):
    """The model t ~ N(Xw + b, β⁻¹) with the prior w ~ N(0, α⁻¹I).

    A precision left at ``None`` maximises the evidence; the values used are ``prior_precision_``
    (α) and ``noise_precision_`` (β). The posterior of w is N(``coef_``, ``covariance_``). The
    intercept has a flat prior, whose height ``log_evidence_`` takes to be 1.
    """

    def __init__(
        self,
        *,
        prior_precision: float | None = None,
        noise_precision: float | None = None,
        fit_intercept: bool = True,
    ) -> None:
        self.prior_precision = prior_precision
        self.noise_precision = noise_precision
        self.fit_intercept = fit_intercept

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._observe(X, y, afresh=True)

    @available_if(_has_both_precisions)
    @all_or_nothing
    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Add observations to those already seen, as in (2.60). Needs both precisions."""
        return self._observe(X, y, afresh=not hasattr(self, "coef_"))

    def predict(
        self, X: ArrayLike, return_std: bool = False, *, include_noise: bool = True
    ) -> FloatArray | tuple[FloatArray, FloatArray]:
        """The predictive mean and, if asked, the standard deviation (2.64) of a new target.

        ``include_noise=False`` gives the standard deviation of the function instead.
        """
        inputs, x_mean, width = new_inputs(self, X), self._means[:-1], self.n_features_in_
        mean = in_blocks(lambda rows: (rows - x_mean) @ self.coef_, inputs, width) + self._means[-1]
        if not return_std:
            return mean
        variance = in_blocks(lambda rows: self._covariance.along(rows - x_mean), inputs, width)
        # At the mean input the intercept is as uncertain as an average of N targets.
        variance += (include_noise + self._centred / self._n_seen) / self.noise_precision_
        return mean, np.sqrt(variance)

    @cached_property
    def covariance_(self) -> FloatArray:
        """The posterior covariance of the weights, without the intercept."""
        return self._covariance.matrix()

    def _observe(self, X: ArrayLike, y: ArrayLike, afresh: bool) -> Self:
        for name in ("prior_precision", "noise_precision"):
            if getattr(self, name) is not None:
                check_positive(name, getattr(self, name))
        rows = np.column_stack(regression_data(self, X, y, reset=afresh))
        check_magnitude("y", rows[:, -1])
        if afresh:
            self._centred, self._origin = self.fit_intercept, rows[0] * self.fit_intercept
            self._summary, self._n_seen = np.empty((0, 1 + rows.shape[1])), 0
        elif self._centred != self.fit_intercept:
            raise ValueError("fit_intercept cannot change between calls of partial_fit.")
        # The triangle of a QR factorisation of [1, X, t] holds all that the data say.
        self._summary = qr_triangle(np.vstack([self._summary, with_ones(rows - self._origin)]))
        self._n_seen += len(rows)
        self._update_posterior()
        return self

    def _update_posterior(self) -> None:
        data, self._means, n_rows = self._summary[:, 1:], self._origin, self._n_seen
        if self.fit_intercept:
            # The triangle's first row holds the means, and the others the centred data.
            self._means = self._origin + data[0] / self._summary[0, 0]
            data, n_rows = data[1:], n_rows - 1
        spectrum = Spectrum(data[:, :-1], data[:, -1], n_rows, self._means[:-1])
        alpha, beta = spectrum.best_precisions(self.prior_precision, self.noise_precision)
        self.prior_precision_, self.noise_precision_ = alpha, beta
        self.coef_, self._covariance = spectrum.posterior(alpha, beta)
        self.intercept_ = self._means[-1] - self._means[:-1] @ self.coef_
        self.log_evidence_ = spectrum.log_evidence(alpha, beta)
        if self.fit_intercept:
            self.log_evidence_ -= np.log(self._n_seen) / 2

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_covariance_root" in state:  # pickled in format 1
            state["_covariance"] = Covariance(state.pop("_covariance_root"))
            state["_centred"] = state["fit_intercept"]
        super().__setstate__(state)
