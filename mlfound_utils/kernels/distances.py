"""Squared distances between rows, with all their digits and at the speed of a matrix product."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from mlfound_utils.arrays import FloatArray

#: With more rows and features than this, a matrix product is several times faster than subtracting.
FEW = 20


def squared_distances(X: FloatArray, Y: FloatArray, scales: FloatArray | None = None) -> FloatArray:
    """Σ_i (x_i − y_i)² / scales_i² for each row x of ``X`` and y of ``Y``."""
    if min(*X.shape, len(Y)) > FEW:
        # With X for Y, NumPy computes only half of the product, and the diagonal is known.
        same, left = np.array_equal(X, Y), _scaled(X - Y[0], scales)
        right = left if same else _scaled(Y - Y[0], scales)
        lengths = np.vecdot(left, left)[:, None]
        squares = -2 * (left @ right.T) + (lengths + np.vecdot(right, right))
        # For rows that are close together the expansion cancels, so subtract those after all.
        close = ~(squares > 0.02 * lengths)
        if same:
            np.fill_diagonal(squares, 0.0)
            np.fill_diagonal(close, False)
        i, j = np.divmod(np.flatnonzero(close), len(Y))
        if len(i) <= len(X) + len(Y):
            differences = _scaled(X[i] - Y[j], scales)
            squares[i, j] = np.vecdot(differences, differences)
            return squares
    return cdist(X, Y, "sqeuclidean", w=None if scales is None else scales**-2)


def _scaled(differences: FloatArray, scales: FloatArray | None) -> FloatArray:
    return differences if scales is None else differences / scales
