"""The directions in which data vary by more than their round-off.

Weights under a penalty ‖w‖² or a prior N(0, α⁻¹I) lie in the span of the rows. Working along its
principal axes takes memory in proportion to the data, however many features there are, and keeps
the digits of small columns beside large ones.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgWarning, qr
from scipy.linalg.lapack import dgejsv

from mlfound_utils.arrays import (
    EPSILON,
    ROUND_OFF,
    FloatArray,
    column_lengths,
    in_blocks,
    is_definite,
    nonzero,
)
from mlfound_utils.estimator import warn
from mlfound_utils.validation import check_size

#: An axis less than this far above round-off has only a few digits.
DOUBTFUL = 1e3


class Axes(NamedTuple):
    """design = left · diag(singular) · directions, with a row of ``directions`` for each axis."""

    left: FloatArray
    singular: FloatArray
    directions: FloatArray
    #: A penalty below this leaves round-off a say in the weights.
    safe_penalty: float

    def warn_if_unsafe(self, penalty: float) -> None:
        if penalty < self.safe_penalty:
            warn(
                "The features are ill-conditioned: so nearly dependent that round-off affects the "
                "fit. Centre the inputs before taking powers, drop features, or penalise more.",
                LinAlgWarning,
            )


def principal_axes(design: FloatArray, mean: FloatArray | float = 0.0, n_rows: int = 0) -> Axes:
    """The singular value decomposition, less the axes that round-off alone could have made.

    A column's round-off is in proportion to its size before ``mean`` was taken from it. ``design``
    may be a rotated summary of ``n_rows`` rows.
    """
    n_rows, width = n_rows or len(design), design.shape[1]
    tolerance, lengths = max(n_rows, width) * EPSILON, column_lengths(design)
    # In these units every column has the same round-off, from the data or from the factorisation.
    units = np.maximum(lengths, ROUND_OFF / tolerance * np.hypot(lengths, np.sqrt(n_rows) * mean))
    least_noise = tolerance * np.sqrt(max(1, width / max(n_rows, 1)))
    if width > len(design) and (axes := _clear_axes(design, units, least_noise)):
        return axes
    used = lengths > 0
    left, scaled, right = _svd(design[:, used] / units[used])
    noise = max(least_noise, tolerance * scaled.max(initial=0))
    kept = scaled > noise
    turn, singular, right = _graded_svd(scaled[kept, None] * right[kept] * units[used])
    directions = np.zeros((len(singular), width))
    directions[:, used] = right
    doubtful = np.any(scaled[kept] < DOUBTFUL * noise)
    safe_penalty = (DOUBTFUL * noise * units[used].max()) ** 2 if doubtful else 0.0
    return Axes(left[:, kept] @ turn, singular, directions, safe_penalty)


def _clear_axes(design: FloatArray, units: FloatArray, noise: float) -> Axes | None:
    """The axes from the small matrix of the rows' products, if each is large or is round-off."""
    squares, left = np.linalg.eigh(design @ design.T)
    squares, left = squares[::-1], left[:, ::-1]
    doubtful = DOUBTFUL * noise * np.sqrt(design.size) * units.max()
    large = squares > max(1e-4 * squares.max(initial=0), doubtful**2)
    rows = left.T @ design
    if not np.linalg.norm(rows[~large] / nonzero(units)) <= noise:
        return None
    singular = np.sqrt(squares[large])
    return Axes(left[:, large], singular, rows[large] / singular[:, None], 0.0)


def is_well_conditioned(gram: FloatArray, origin: FloatArray | float) -> bool:
    """Whether solving with a Gram matrix keeps half the digits, whatever its vectors' lengths.

    ``origin`` is the length of what centring took from each vector, whose round-off remains.
    """
    return is_definite(gram, np.maximum(np.sqrt(gram.diagonal()), 1e-6 * origin), 1e-8)


def in_span(
    design: FloatArray, penalty: float, mean: FloatArray | float = 0.0
) -> tuple[FloatArray, FloatArray | None]:
    """The rows' coordinates along their principal axes, and those axes.

    A tall and well-conditioned design, which needs none of this, comes back as it is, with None.
    """
    n_rows, width = design.shape
    if width <= n_rows:
        gram = design.T @ design + penalty * np.eye(width)
        if is_well_conditioned(gram, np.sqrt(n_rows) * np.abs(mean)):
            return design, None
    axes = principal_axes(design, mean)
    axes.warn_if_unsafe(penalty)
    if len(axes.singular) == 0:
        return np.zeros((n_rows, 1)), np.eye(1, width)
    return axes.left * axes.singular, axes.directions


class Covariance(NamedTuple):
    """RᵀR within the span of the orthonormal rows ``span``, and ``elsewhere``·I across it."""

    root: FloatArray
    span: FloatArray | None = None
    elsewhere: float = 0.0

    def along(self, vectors: FloatArray) -> FloatArray:
        """The variance vᵀΣv for each row v."""
        within = np.sum((vectors @ self.root.T) ** 2, axis=1)
        return within + self.elsewhere * np.sum(self.across(vectors) ** 2, axis=1)

    def across(self, vectors: FloatArray) -> FloatArray:
        """The part of each row that is outside the span."""
        if self.span is None or len(self.span) == vectors.shape[1]:
            return np.zeros_like(vectors)
        # The second pass removes the round-off that a large feature leaves in the first.
        for _ in range(2):
            vectors = vectors - vectors @ self.span.T @ self.span
        return vectors

    def matrix(self) -> FloatArray:
        size = self.root.shape[1]
        check_size(size, size, "covariance", "Predictions do not need it.")

        def times(rows: FloatArray) -> FloatArray:
            return rows @ self.root.T @ self.root + self.elsewhere * self.across(rows)

        return in_blocks(times, np.eye(size), size)


def _svd(matrix: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    if matrix.shape[1] <= len(matrix):
        return np.linalg.svd(matrix, full_matrices=False)
    # LAPACK takes twice as long over a wide matrix as over its transpose.
    right, singular, left = np.linalg.svd(matrix.T, full_matrices=False)
    return left.T, singular, right.T


def _graded_svd(matrix: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The SVD of a matrix of full row rank, whose columns may be of any sizes."""
    left, singular, right = _svd(matrix)
    if len(singular) == 0 or singular[-1] > 1e-7 * singular[0]:
        return left, singular, right
    # That errs by a share of the largest singular value. A sorted QR factorisation and then
    # Jacobi's method err by a share of each one.
    order = np.argsort(-np.abs(matrix).max(axis=0))
    span, triangle, pivots = qr(matrix.T[order], mode="economic", pivoting=True)
    singular, left, right, work, _, failed = dgejsv(triangle.T, joba=0, jobr=0, jobp=0)
    if failed:
        raise np.linalg.LinAlgError("The SVD did not converge. Standardise the inputs.")
    directions = (span[np.argsort(order)] @ right).T
    return left[np.argsort(pivots)], singular * (work[0] / work[1]), directions
