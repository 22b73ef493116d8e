"""The evidence of a linear model with a Gaussian prior, and the precisions that maximise it."""

from __future__ import annotations

import numpy as np
from scipy.optimize import minimize_scalar

from mlfound_utils.arrays import EPSILON, FloatArray
from mlfound_utils.estimator import warn
from mlfound_utils.linear.span import Covariance, principal_axes


class Spectrum:
    """The model t ~ N(Φw, β⁻¹I), w ~ N(0, α⁻¹I), along the eigenvectors of ΦᵀΦ.

    There the posterior and the evidence are short sums, cheap at any α and β. The rows given may be
    a rotated summary of ``n_rows`` observations, from whose inputs ``mean`` was taken.
    """

    def __init__(self, design: FloatArray, t: FloatArray, n_rows: int, mean: FloatArray) -> None:
        self.n_rows, self.mean = n_rows, mean
        self.axes = principal_axes(design, mean, n_rows)
        self.singular, self.projections = self.axes.singular, self.axes.left.T @ t
        # The floor of round-off keeps β finite when the fit is exact.
        floor = EPSILON**2 * (t @ t or 1.0)
        self.unexplained = float(max(np.sum((t - self.axes.left @ self.projections) ** 2), floor))

    def posterior(self, alpha: float, beta: float) -> tuple[FloatArray, Covariance]:
        """The mean and covariance of (2.54). Where no row reaches, the prior remains."""
        self.axes.warn_if_unsafe(alpha / beta)
        precisions, directions = alpha + beta * self.singular**2, self.axes.directions
        mean = (beta * self.singular * self.projections / precisions) @ directions
        return mean, Covariance(directions / np.sqrt(precisions)[:, None], directions, 1 / alpha)

    def log_evidence(self, alpha: float, beta: float) -> float:
        """ln p(t | α, β), equation (2.78)."""
        occam = np.log1p(self.singular**2 * (beta / alpha)).sum()
        fit = self.n_rows * np.log(beta / (2 * np.pi)) - beta * self._misfit(alpha / beta)
        return float(fit - occam) / 2

    def best_precisions(self, alpha: float | None, beta: float | None) -> tuple[float, float]:
        """The α and β of greatest evidence; one that is not ``None`` stays as given."""
        if alpha is not None and beta is not None:
            return alpha, beta

        def precisions(log_ratio: float) -> tuple[float, float]:
            # The ratio α/β decides both: a given one fixes the other, else β has a closed form.
            ratio = float(np.exp(log_ratio))
            if alpha is not None:
                return alpha, alpha / ratio
            noise = beta or max(self.n_rows, 1) / self._misfit(ratio)
            return ratio * noise, noise

        def cost(log_ratio: float) -> float:
            return -self.log_evidence(*precisions(log_ratio))

        if alpha is None and len(self.singular) == 0:
            warn("No input varies, so the evidence cannot choose prior_precision. Set it yourself.")
            # Under this prior, the inputs at hand give a function as large as the noise.
            return precisions(np.log(float(self.mean @ self.mean) or 1.0))
        # The evidence can have several peaks: scan for the highest before refining it.
        start = min(self._log_ratios(alpha, beta), key=cost)
        best = minimize_scalar(
            lambda step: cost(start + step), bounds=(-1, 1), options={"xatol": 1e-9}
        )
        found = precisions(start + best.x)
        shares = self.singular**2 / (self.singular**2 + found[0] / found[1])
        extreme = np.all(shares > 1 - 1e-6) or np.all(shares < 1e-6)
        if beta is None and self.n_rows <= len(self.singular) and extreme:
            warn(
                "With no more rows than weights, the evidence could not tell signal from noise, "
                "and took the targets to be all of one. Set noise_precision yourself."
            )
        return found

    def _log_ratios(self, alpha: float | None, beta: float | None) -> FloatArray:
        """Values of ln(α/β), from far below any peak of the evidence to far above."""
        total = self.unexplained + float(self.projections @ self.projections)
        if alpha is not None:
            # The noise variance is between that of the residuals and that of the targets.
            low, high = alpha * self.unexplained / max(self.n_rows, 1), alpha * total
            return np.arange(np.log(low) - 3, np.log(high) + 3)
        signal_to_noise = total * (beta or 1 / self.unexplained)
        low, high = 2 * np.log(self.singular[[-1, 0]])
        return np.arange(low - np.log1p(signal_to_noise * self.n_rows) - 10, high + 40)

    def _misfit(self, ratio: float) -> float:
        """The least value of ‖t − Φw‖² + ratio·‖w‖²."""
        shrunk = self.projections**2 * ratio / (self.singular**2 + ratio)
        return float(self.unexplained + shrunk.sum())
