"""The multivariate Gaussian distribution (§6.3)."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cholesky, solve_triangular

from mlfound_utils.arrays import EPSILON, FloatArray, IndexArray, Seed, nonzero, qr_triangle
from mlfound_utils.covariances import (
    deviations,
    in_units,
    is_covariance,
    square_root,
    without_round_off,
)
from mlfound_utils.validation import as_rows, as_vector, check_count

__all__ = ["Gaussian"]


class Gaussian:
    """The Gaussian distribution N(μ, Σ) in ``dim`` dimensions.

    A singular Σ can be sampled, but has no density: distances, densities, entropy and divergence
    then raise ``LinAlgError``. What counts as singular does not depend on a coordinate's units.
    ``mean`` and ``covariance`` are also attributes, and every method follows a change to them.

    Args:
        mean: μ, ``(dim,)``.
        covariance: Σ, ``(dim, dim)``, positive semi-definite. In one dimension, the variance.

    >>> from mlfound_utils.gaussian import Gaussian
    >>> second = Gaussian([0, 0], [[1, 0.8], [0.8, 1]]).condition([0], [2.0])
    >>> second.mean.round(2), second.covariance.round(2)
    (array([1.6]), array([[0.36]]))
    """

    #: The covariance that was last factorised, and its factor.
    _factorised: tuple[FloatArray, FloatArray] | None = None

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self.dim = len(as_vector("mean", mean))
        self.mean, self.covariance = np.asarray(mean), np.asarray(covariance)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "covariance":
            value = _as_covariance(name, value, self.dim)
        if name == "mean" and len(value := as_vector(name, value).copy()) != self.dim:
            raise ValueError(f"mean must have {self.dim} coordinates; got {len(value)}.")
        super().__setattr__(name, value)

    def mahalanobis(self, x: ArrayLike) -> FloatArray:
        """The distances √((x − μ)ᵀ Σ⁻¹ (x − μ)), ``(...)``, of points ``x``, ``(..., dim)``."""
        points = np.atleast_1d(np.asarray(x, dtype=np.float64))
        if points.shape[-1] != self.dim:
            raise ValueError(f"x must have shape (..., {self.dim}); got {points.shape}.")
        offsets = (points - self.mean).reshape(-1, self.dim)
        whitened = solve_triangular(self._factor, offsets.T, lower=True)
        return np.linalg.norm(whitened, axis=0).reshape(points.shape[:-1])

    def log_density(self, x: ArrayLike) -> FloatArray:
        """ln N(x | μ, Σ), ``(...)``, at points ``x``, ``(..., dim)``: on the line, ``(n, 1)``."""
        return -0.5 * self.mahalanobis(x) ** 2 - self._log_normaliser

    def entropy(self) -> float:
        """Differential entropy ½ ln det(2πeΣ), in nats."""
        return self._log_normaliser + self.dim / 2

    def kl_divergence(self, other: Gaussian) -> float:
        """KL(p ‖ q) = ∫ p ln(p/q) in nats, where p is this Gaussian and q is ``other``."""
        at_mean = -other.log_density(self.mean)
        spread = solve_triangular(other._factor, self._factor, lower=True)
        return float(at_mean + 0.5 * np.sum(spread**2) - self.entropy())

    def sample(self, n_samples: int = 1, *, random_state: Seed = None) -> FloatArray:
        """``n_samples`` draws, ``(n_samples, dim)``, by the seed or generator ``random_state``."""
        check_count("n_samples", n_samples)
        noise = np.random.default_rng(random_state).standard_normal((n_samples, self.dim))
        return self.mean + noise @ square_root(self.covariance)

    def marginal(self, kept: ArrayLike) -> Gaussian:
        """Distribution of the coordinates ``kept``, given as indices from 0, in that order."""
        kept = self._coordinates("kept", kept)
        return Gaussian(self.mean[kept], self.covariance[np.ix_(kept, kept)])

    def condition(self, observed: ArrayLike, values: ArrayLike) -> Gaussian:
        """Distribution of the other coordinates, given ``x[observed] = values``.

        ``observed`` holds indices from 0, and ``values`` a number for each. With a the free block
        and b the observed one, the mean is μ_a + Σ_ab Σ_bb⁻¹ (values − μ_b) and the covariance is
        Σ_aa − Σ_ab Σ_bb⁻¹ Σ_ba. A singular Σ_bb raises ``LinAlgError``.
        """
        observed, values = self._coordinates("observed", observed), as_vector("values", values)
        free = np.setdiff1d(np.arange(self.dim), observed)
        if len(values) != len(observed) or len(free) == 0:
            raise ValueError("Give one value per observed coordinate, and leave a coordinate free.")
        seen = self.marginal(observed)
        gain = solve_triangular(seen._factor, self.covariance[np.ix_(observed, free)], lower=True)
        surprise = solve_triangular(seen._factor, values - seen.mean, lower=True)
        before = self.marginal(free)
        covariance = without_round_off(
            before.covariance - gain.T @ gain, deviations(before.covariance)
        )
        return Gaussian(before.mean + surprise @ gain, covariance)

    def transform(
        self, matrix: ArrayLike, offset: ArrayLike = 0.0, noise_covariance: ArrayLike | None = None
    ) -> Gaussian:
        """Distribution of y = Ax + b + noise: N(Aμ + b, AΣAᵀ + S).

        Args:
            matrix: A, ``(m, dim)``.
            offset: b, one number or ``(m,)``.
            noise_covariance: S, ``(m, m)``, of centred Gaussian noise independent of x, if any.
        """
        A = as_rows("matrix", np.atleast_2d(matrix))
        if A.shape[1] != self.dim:
            raise ValueError(f"matrix must have {self.dim} columns; got shape {A.shape}.")
        units = np.abs(A) @ deviations(self.covariance)
        covariance = without_round_off(A @ self.covariance @ A.T, units)
        if noise_covariance is not None:
            covariance += _as_covariance("noise_covariance", noise_covariance, len(A))
        return Gaussian(A @ self.mean + as_vector("offset", offset), covariance)

    def posterior(
        self, matrix: ArrayLike, y: ArrayLike, noise_covariance: ArrayLike, offset: ArrayLike = 0.0
    ) -> Gaussian:
        """Distribution of x after observing y = Ax + b + noise, by Bayes' rule.

        With the gain G = ΣAᵀ(AΣAᵀ + S)⁻¹, it is N(μ + G(y − Aμ − b), Σ − GAΣ).

        Args:
            matrix: A, ``(m, dim)``.
            y: The observation, ``(m,)``.
            noise_covariance: S, ``(m, m)``, of centred Gaussian noise independent of x. It may be
                singular, if AΣAᵀ + S is not.
            offset: b, one number or ``(m,)``.
        """
        expected = self.transform(matrix, offset)
        A, values = np.atleast_2d(matrix), as_vector("y", y)
        if len(values) != len(A):
            raise ValueError(f"y must have one value for each of the {len(A)} rows of matrix.")
        noise = _as_covariance("noise_covariance", noise_covariance, len(A))
        # Turn the observations into ones with independent noise, of which some may have none.
        variances, turn = np.linalg.eigh(in_units(noise, deviations(noise)))
        rows = turn.T / nonzero(deviations(noise)) @ np.column_stack([A, values - expected.mean])
        exact = variances <= 10 * len(A) * EPSILON
        noisy = rows[~exact] / np.sqrt(variances[~exact, None])
        # With x = μ + Rᵀz this is ridge regression on z, where precisions add. Subtracting
        # covariances instead would lose all digits under a vague prior.
        root = square_root(self.covariance)
        data = np.column_stack([noisy[:, :-1] @ root.T, noisy[:, -1]])
        triangle = qr_triangle(np.vstack([data, np.eye(self.dim, self.dim + 1)]))[: self.dim]
        root = solve_triangular(triangle[:, :-1], root, trans="T")
        change = Gaussian(triangle[:, -1] @ root, root.T @ root)
        if exact.any():
            joint = change.transform(np.vstack([np.eye(self.dim), rows[exact, :-1]]))
            change = joint.condition(np.arange(self.dim, joint.dim), rows[exact, -1])
        return Gaussian(self.mean + change.mean, change.covariance)

    @property
    def _factor(self) -> FloatArray:
        if self._factorised is None or not np.array_equal(self._factorised[0], self.covariance):
            covariance = _as_covariance("covariance", self.covariance, self.dim)
            eigenvalues = np.linalg.eigvalsh(in_units(covariance, deviations(covariance)))
            if eigenvalues[0] <= 10 * self.dim * EPSILON * eigenvalues[-1]:
                raise np.linalg.LinAlgError("The covariance is singular, so there is no density.")
            self._factorised = covariance, cholesky(covariance, lower=True)
        return self._factorised[1]

    @property
    def _log_normaliser(self) -> float:
        return float(np.log(np.diag(self._factor)).sum() + self.dim / 2 * np.log(2 * np.pi))

    def _coordinates(self, name: str, indices: ArrayLike) -> IndexArray:
        chosen = np.atleast_1d(indices)
        if chosen.dtype.kind not in "iu" or np.any((chosen < -self.dim) | (chosen >= self.dim)):
            raise ValueError(f"{name} must hold coordinates 0 to {self.dim - 1}; got {chosen}.")
        return chosen % self.dim


def _as_covariance(name: str, values: ArrayLike, dim: int) -> FloatArray:
    matrix = as_rows(name, np.atleast_2d(values))
    if matrix.shape != (dim, dim):
        raise ValueError(f"{name} must have shape ({dim}, {dim}); got {matrix.shape}.")
    if not is_covariance(matrix, slack=1e-8):
        raise ValueError(
            f"{name} must be symmetric and positive semi-definite. If it misses by round-off, add "
            "a little to its diagonal."
        )
    return (matrix + matrix.T) / 2
