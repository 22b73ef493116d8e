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
    """The model y ~ N(Xw + b, β⁻¹) with the prior w ~ N(0, α⁻¹I).

    For centred data the posterior of w is N(m, S), with S = (αI + βXᵀX)⁻¹ and m = βSXᵀy. That mean
    is ``LeastSquares`` with the penalty α/β.

    Args:
        prior_precision: α, or ``None`` for the value of greatest evidence.
        noise_precision: β, or ``None`` likewise.
        fit_intercept: Whether to fit b, under a flat prior.

    Attributes:
        coef_, intercept_: The posterior means of w, ``(d,)``, and of b.
        covariance_: S, ``(d, d)``, **without** the intercept, whose doubt ``predict`` adds.
        prior_precision_, noise_precision_: The α and β used.
        log_evidence_: ln p(y | α, β), if the intercept's flat prior has the height 1.

    >>> from mlfound_utils.linear import BayesianLinearRegression
    >>> model = BayesianLinearRegression(prior_precision=2, noise_precision=1)
    >>> model.fit([[0], [1], [2]], [1, 3, 5]).coef_.round(6), model.covariance_.round(6)
    (array([1.]), array([[0.25]]))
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
        """Fit to inputs ``X`` ``(N, d)`` and targets ``y`` ``(N,)``."""
        return self._observe(X, y, afresh=True)

    @available_if(_has_both_precisions)
    @all_or_nothing
    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Add inputs ``X`` and targets ``y`` to those already seen. It needs both precisions."""
        return self._observe(X, y, afresh=not hasattr(self, "coef_"))

    def predict(
        self, X: ArrayLike, return_std: bool = False, *, include_noise: bool = True
    ) -> FloatArray | tuple[FloatArray, FloatArray]:
        """The mean at each row of ``X`` and, with ``return_std``, its standard deviation.

        That is for a new target. Without ``include_noise`` it is for the function, less 1/β in
        variance.
        """
        inputs, x_mean, width = new_inputs(self, X), self._means[:-1], self.n_features_in_
        mean = in_blocks(lambda rows: (rows - x_mean) @ self.coef_, inputs, width) + self._means[-1]
        if not return_std:
            return mean
        variance = in_blocks(lambda rows: self._covariance.along(rows - x_mean), inputs, width)
        if self._centred:
            # At the mean input the intercept is as uncertain as an average of N targets.
            variance += 1 / (self._n_seen * self.noise_precision_)
        if include_noise:
            variance += 1 / self.noise_precision_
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
            self._centred = self.fit_intercept
            self._origin = rows[0].copy() if self.fit_intercept else np.zeros(rows.shape[1])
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
