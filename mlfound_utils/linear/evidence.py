"""The evidence of a linear model with a Gaussian prior, and the precisions that maximise it."""

import numpy as np
from scipy.optimize import minimize_scalar

from mlfound_utils.arrays import EPSILON, FloatArray


class Spectrum:
    """The model t ~ N(Φw, β⁻¹I), w ~ N(0, α⁻¹I), along the eigenvectors of ΦᵀΦ.

    There the posterior and the evidence are sums of M terms, cheap at any α and β. The rows given
    may be a rotated summary of ``n_rows`` observations.
    """

    def __init__(self, design: FloatArray, t: FloatArray, n_rows: int) -> None:
        self.n_rows = n_rows
        # Zero rows change nothing, and make the SVD return the directions that no row constrains.
        missing = max(0, design.shape[1] - len(design))
        design, t = np.pad(design, [(0, missing), (0, 0)]), np.pad(t, (0, missing))
        left, self.singular, self.directions = np.linalg.svd(design, full_matrices=False)
        self.singular[self.singular <= EPSILON * self.singular[0]] = 0.0
        self.projections = left.T @ t
        # The floor of round-off keeps β finite when the fit is exact.
        floor = EPSILON**2 * (t @ t or 1.0)
        self.unexplained = max(np.sum((t - left @ self.projections) ** 2), floor)

    def posterior(self, alpha: float, beta: float) -> tuple[FloatArray, FloatArray]:
        """The mean of (2.54), and a matrix R for which RᵀR is the covariance."""
        precisions = alpha + beta * self.singular**2
        mean = (beta * self.singular * self.projections / precisions) @ self.directions
        return mean, self.directions / np.sqrt(precisions)[:, None]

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
            ratio = float(np.exp(log_ratio) * (self.singular[0] ** 2 or 1.0))
            if alpha is not None:
                return alpha, alpha / ratio
            noise = beta or max(self.n_rows, 1) / self._misfit(ratio)
            return ratio * noise, noise

        def cost(log_ratio: float) -> float:
            return -self.log_evidence(*precisions(log_ratio))

        # The evidence can have several peaks: scan for the highest before refining it.
        start = min(np.arange(-80.0, 41.0), key=cost)
        best = minimize_scalar(cost, bounds=(start - 1, start + 1), options={"xatol": 1e-9})
        return precisions(best.x)

    def _misfit(self, ratio: float) -> float:
        """The least value of ‖t − Φw‖² + ratio·‖w‖²."""
        shrunk = self.projections**2 * ratio / (self.singular**2 + ratio)
        return float(self.unexplained + shrunk.sum())
