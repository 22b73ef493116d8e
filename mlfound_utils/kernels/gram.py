"""Gram matrices: their tiles, and whether they are valid."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from mlfound_utils.arrays import EPSILON, blocks
from mlfound_utils.covariances import is_covariance
from mlfound_utils.validation import as_rows

#: A tile of this side, and the few arrays that it takes to make, stay in the processor's cache.
#: At a power of two its columns would compete for the same lines there.
TILE = 320


def tiles(n_rows: int, n_columns: int | None = None) -> Iterator[tuple[slice, slice]]:
    """Tiles that cover a matrix or, without ``n_columns``, the lower half of a square one."""
    for rows in blocks(n_rows, TILE):
        for columns in blocks(rows.stop if n_columns is None else n_columns, TILE):
            yield rows, columns


def is_positive_semidefinite(matrix: ArrayLike) -> bool:
    """Whether ``matrix`` is symmetric, with no eigenvalue below zero by more than round-off.

    A kernel's Gram matrices all are, so one failure refutes a kernel. The test is on correlations,
    so a flaw in small rows counts. Where it could be the round-off of far larger entries, as in a
    posterior covariance, it may reach 0.01 of a correlation.
    """
    K = as_rows("matrix", matrix)
    if np.shape(matrix) != (len(K), len(K)):
        raise ValueError(f"matrix must be square; got shape {np.shape(matrix)}.")
    return is_covariance(K, slack=100 * len(K) * EPSILON)
