"""Covariance matrices, treated alike whatever the units of their coordinates."""

from __future__ import annotations

import numpy as np
from scipy.linalg.lapack import dpstrf

from mlfound_utils.arrays import EPSILON, FloatArray, is_definite, nonzero


def deviations(covariance: FloatArray) -> FloatArray:
    return np.sqrt(np.abs(covariance.diagonal()))


def in_units(covariance: FloatArray, units: FloatArray) -> FloatArray:
    """The covariance of x / units. In units of the ``deviations``, it is the correlation."""
    return covariance / nonzero(units) / nonzero(units)[:, None]


def is_covariance(matrix: FloatArray, slack: float) -> bool:
    """Whether it is symmetric and positive semi-definite, to within ``slack`` of a correlation.

    A posterior covariance is a difference, in whose small entries the round-off of the large ones
    remains. So a flaw within ``slack`` of the largest entry may be up to 0.01 of a correlation, and
    a coordinate whose whole row is such round-off is passed over.
    """
    if _is_valid(matrix, deviations(matrix), slack):
        return True
    sizes, variances = np.abs(matrix).max(axis=1), np.abs(matrix.diagonal())
    tiny = sizes < 1e-12 * sizes.max()
    # Small units make a variance far smaller than its covariances, and round-off does not. Nor does
    # round-off leave a block of variances that are exactly independent of the rest.
    cancelled = tiny & ((variances > 1e-6 * sizes) | (variances == 0))
    independent = variances[cancelled].all() and not matrix[np.ix_(cancelled, ~tiny)].any()
    real = ~cancelled | independent
    overall = _is_valid(matrix, np.full(len(matrix), np.sqrt(sizes.max())), slack)
    return overall and _is_valid(matrix[np.ix_(real, real)], deviations(matrix)[real], 0.01)


def _is_valid(matrix: FloatArray, units: FloatArray, slack: float) -> bool:
    """Whether its asymmetry and its negative eigenvalues are within ``slack``, in these units."""
    if matrix[units == 0].any():
        return False
    scaled = in_units(matrix, units)
    symmetric = np.abs(scaled - scaled.T).max() <= slack
    return symmetric and is_definite(scaled, np.ones(len(scaled)), -slack)


def square_root(covariance: FloatArray, units: FloatArray | None = None) -> FloatArray:
    """A matrix R with RᵀR = covariance, which may be singular; negative round-off counts as 0.

    It is accurate in ``units``, by default each coordinate's own standard deviation.
    """
    units = deviations(covariance) if units is None else units
    if units.max() < 1e3 * units.min(where=units > 0, initial=np.inf):
        # Like sizes need no rescaling, so a seed gives the draws that it has always given.
        units = np.where(units > 0, units.max(), 0.0)
    # Unlike Cholesky's, the symmetric root needs no jitter; unlike V√Λ, it is the same on any CPU.
    eigenvalues, vectors = np.linalg.eigh(in_units(covariance, units))
    return (vectors * np.sqrt(eigenvalues.clip(min=0))) @ vectors.T * units


def without_round_off(covariance: FloatArray, units: FloatArray) -> FloatArray:
    """A valid covariance, from one that is a difference of terms of size ``units``².

    In a direction where the terms cancel, the variance is then zero and not their round-off.
    """
    noise = 4 * len(covariance) * EPSILON
    factor, order, rank, _ = dpstrf(in_units(covariance, units), tol=noise)
    root = np.triu(factor[: rank if factor[0, 0] ** 2 > noise else 0])[:, np.argsort(order)]
    root[:, np.sum(root**2, axis=0) <= noise] = 0.0
    root *= units
    return root.T @ root
