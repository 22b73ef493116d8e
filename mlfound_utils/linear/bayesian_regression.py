"""Bayesian linear regression (§2.1.4)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.metaestimators import available_if

from mlfound_utils.arrays import FloatArray, qr_triangle, with_ones
from mlfound_utils.linear.evidence import Spectrum
from mlfound_utils.validation import check_positive, new_inputs, regression_data


def _has_both_precisions(model: "BayesianLinearRegression") -> bool:
    if model.prior_precision is None or model.noise_precision is None:
        raise AttributeError("partial_fit needs both prior_precision and noise_precision.")
    return True


class BayesianLinearRegression(RegressorMixin, BaseEstimator):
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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._observe(X, y, afresh=True)

    @available_if(_has_both_precisions)
    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Add observations to those already seen, as in (2.60). Needs both precisions."""
        return self._observe(X, y, afresh=not hasattr(self, "coef_"))

    def predict(
        self, X: ArrayLike, return_std: bool = False, *, include_noise: bool = True
    ) -> FloatArray | tuple[FloatArray, FloatArray]:
        """The predictive mean and, if asked, the standard deviation (2.64) of a new target.

        ``include_noise=False`` gives the standard deviation of the function instead.
        """
        offsets = new_inputs(self, X) - self._means[:-1]
        mean = offsets @ self.coef_ + self._means[-1]
        if not return_std:
            return mean
        variance = np.sum((offsets @ self._covariance_root.T) ** 2, axis=1)
        # At the mean input the intercept is as uncertain as an average of N targets.
        variance += (include_noise + self.fit_intercept / self._n_seen) / self.noise_precision_
        return mean, np.sqrt(variance)

    def _observe(self, X: ArrayLike, y: ArrayLike, afresh: bool) -> Self:
        for name in ("prior_precision", "noise_precision"):
            if getattr(self, name) is not None:
                check_positive(name, getattr(self, name))
        rows = np.column_stack(regression_data(self, X, y, reset=afresh))
        if afresh:
            self._origin = rows[0] * self.fit_intercept
            self._summary, self._n_seen = np.empty((0, 1 + rows.shape[1])), 0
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
        spectrum = Spectrum(data[:, :-1], data[:, -1], n_rows)
        alpha, beta = spectrum.best_precisions(self.prior_precision, self.noise_precision)
        self.prior_precision_, self.noise_precision_ = alpha, beta
        self.coef_, self._covariance_root = spectrum.posterior(alpha, beta)
        self.covariance_ = self._covariance_root.T @ self._covariance_root
        self.intercept_ = self._means[-1] - self._means[:-1] @ self.coef_
        self.log_evidence_ = spectrum.log_evidence(alpha, beta)
        if self.fit_intercept:
            self.log_evidence_ -= np.log(self._n_seen) / 2
