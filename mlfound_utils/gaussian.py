"""The multivariate Gaussian distribution (§6.3)."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag, cholesky, solve_triangular
from sklearn.utils import check_array

from mlfound_utils.arrays import EPSILON, FloatArray, IndexArray, Seed, nonzero
from mlfound_utils.validation import as_vector, check_count

__all__ = ["Gaussian"]


class Gaussian:
    """N(mean, covariance) in ``dim`` dimensions.

    A singular covariance can be sampled, but has no density: that raises ``LinAlgError``.
    """

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self.mean = as_vector("mean", mean)
        self.dim = len(self.mean)
        self.covariance = _as_covariance("covariance", covariance, self.dim)

    def mahalanobis(self, x: ArrayLike) -> FloatArray:
        """Distance √((x − μ)ᵀ Σ⁻¹ (x − μ)) of points ``(..., dim)`` from the mean."""
        points = np.atleast_1d(np.asarray(x, dtype=np.float64))
        if points.shape[-1] != self.dim:
            raise ValueError(f"x must have shape (..., {self.dim}); got {points.shape}.")
        offsets = (points - self.mean).reshape(-1, self.dim)
        whitened = solve_triangular(self._factor, offsets.T, lower=True)
        return np.linalg.norm(whitened, axis=0).reshape(points.shape[:-1])

    def log_density(self, x: ArrayLike) -> FloatArray:
        """ln N(x | μ, Σ) at points ``(..., dim)``."""
        return -0.5 * self.mahalanobis(x) ** 2 - self._log_normaliser

    def entropy(self) -> float:
        """Differential entropy ½ ln det(2πeΣ), in nats."""
        return self._log_normaliser + self.dim / 2

    def kl_divergence(self, other: "Gaussian") -> float:
        """KL(self ‖ other), in nats."""
        at_mean = -other.log_density(self.mean)
        spread = solve_triangular(other._factor, self._factor, lower=True)
        return float(at_mean + 0.5 * np.sum(spread**2) - self.entropy())

    def sample(self, n_samples: int = 1, *, random_state: Seed = None) -> FloatArray:
        """Draws, one in each row."""
        check_count("n_samples", n_samples)
        noise = np.random.default_rng(random_state).standard_normal((n_samples, self.dim))
        return self.mean + noise @ square_root(self.covariance)

    def marginal(self, kept: ArrayLike) -> "Gaussian":
        """Distribution of the coordinates ``kept``."""
        kept = self._coordinates("kept", kept)
        return Gaussian(self.mean[kept], self.covariance[np.ix_(kept, kept)])

    def condition(self, observed: ArrayLike, values: ArrayLike) -> "Gaussian":
        """Distribution of the other coordinates, given ``x[observed] = values``.

        With a the free block and b the observed one, the mean is μ_a + Σ_ab Σ_bb⁻¹ (values − μ_b)
        and the covariance is Σ_aa − Σ_ab Σ_bb⁻¹ Σ_ba.
        """
        observed, values = self._coordinates("observed", observed), as_vector("values", values)
        free = np.setdiff1d(np.arange(self.dim), observed)
        if len(values) != len(observed) or len(free) == 0:
            raise ValueError("Give one value per observed coordinate, and leave a coordinate free.")
        seen = self.marginal(observed)
        gain = solve_triangular(seen._factor, self.covariance[np.ix_(observed, free)], lower=True)
        surprise = solve_triangular(seen._factor, values - seen.mean, lower=True)
        before = self.marginal(free)
        return _derived(before.mean + surprise @ gain, before.covariance - gain.T @ gain)

    def transform(
        self, matrix: ArrayLike, offset: ArrayLike = 0.0, noise_covariance: ArrayLike | None = None
    ) -> "Gaussian":
        """Distribution of y = Ax + b + noise: N(Aμ + b, AΣAᵀ + noise_covariance)."""
        A = check_array(np.atleast_2d(matrix), dtype=np.float64, input_name="matrix")
        if A.shape[1] != self.dim:
            raise ValueError(f"matrix must have {self.dim} columns; got shape {A.shape}.")
        covariance = A @ self.covariance @ A.T
        if noise_covariance is not None:
            covariance += _as_covariance("noise_covariance", noise_covariance, len(A))
        return _derived(A @ self.mean + as_vector("offset", offset), covariance)

    def posterior(
        self, matrix: ArrayLike, y: ArrayLike, noise_covariance: ArrayLike, offset: ArrayLike = 0.0
    ) -> "Gaussian":
        """Distribution of x after observing y = Ax + b + noise: Bayes' rule of §6.3.6."""
        A = np.atleast_2d(matrix)
        noise = _as_covariance("noise_covariance", noise_covariance, len(A))
        joint = self.transform(
            np.vstack([np.eye(self.dim), A]),
            noise_covariance=block_diag(np.zeros_like(self.covariance), noise),
        )
        values = as_vector("y", y) - as_vector("offset", offset)
        return joint.condition(np.arange(self.dim, joint.dim), values)

    @cached_property
    def _factor(self) -> FloatArray:
        # Singularity is judged on the correlations, so that units do not matter.
        eigenvalues = np.linalg.eigvalsh(_correlation(self.covariance))
        if eigenvalues[0] <= 10 * self.dim * EPSILON * eigenvalues[-1]:
            raise np.linalg.LinAlgError("The covariance is singular, so there is no density.")
        return cholesky(self.covariance, lower=True)

    @property
    def _log_normaliser(self) -> float:
        return float(np.log(np.diag(self._factor)).sum() + self.dim / 2 * np.log(2 * np.pi))

    def _coordinates(self, name: str, indices: ArrayLike) -> IndexArray:
        chosen = np.atleast_1d(indices)
        if chosen.dtype.kind not in "iu" or np.any((chosen < -self.dim) | (chosen >= self.dim)):
            raise ValueError(f"{name} must hold coordinates 0 to {self.dim - 1}; got {chosen}.")
        return chosen % self.dim


def square_root(covariance: FloatArray) -> FloatArray:
    """A matrix R with RᵀR = covariance, which may be singular; negative round-off counts as 0."""
    # Unlike Cholesky's, the symmetric root needs no jitter; unlike V√Λ, it is the same on any CPU.
    eigenvalues, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(eigenvalues.clip(min=0))) @ vectors.T


def _correlation(covariance: FloatArray) -> FloatArray:
    scale = nonzero(np.sqrt(np.abs(np.diag(covariance))))
    return covariance / np.outer(scale, scale)


def _as_covariance(name: str, values: ArrayLike, dim: int) -> FloatArray:
    matrix = check_array(np.atleast_2d(values), dtype=np.float64, input_name=name)
    if matrix.shape != (dim, dim):
        raise ValueError(f"{name} must have shape ({dim}, {dim}); got {matrix.shape}.")
    slack = 1e-8 * np.abs(matrix).max()
    if np.abs(matrix - matrix.T).max() > slack or np.linalg.eigvalsh(matrix)[0] < -slack:
        raise ValueError(f"{name} must be symmetric and positive semi-definite.")
    return (matrix + matrix.T) / 2


def _derived(mean: FloatArray, covariance: FloatArray) -> Gaussian:
    """A Gaussian whose covariance is valid by construction, but for round-off."""
    if np.linalg.eigvalsh(covariance)[0] < 0:
        root = square_root(covariance)
        covariance = root.T @ root
    return Gaussian(mean, (covariance + covariance.T) / 2)
