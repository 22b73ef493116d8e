"""Array types, and the few array manipulations that many models share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrf

FloatArray: TypeAlias = NDArray[np.float64]
IndexArray: TypeAlias = NDArray[np.intp]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None

EPSILON = float(np.finfo(np.float64).eps)
#: The share of a value that storing it, after a few steps of arithmetic, may have changed.
ROUND_OFF = 10 * EPSILON
#: The most numbers in a working array of a prediction: 16 MB.
BLOCK_ENTRIES = 2**21

# Once it has freed a block this large, glibc stops handing each temporary array back to the system
# and faulting it in again, which makes some plain formulas over 1.5 times slower.
np.empty(BLOCK_ENTRIES)


def centre(values: FloatArray, *, overwrite: bool = False) -> tuple[FloatArray, FloatArray]:
    """The rows minus their mean, and that mean. A column that varies by round-off becomes zero."""
    # Going through the first row keeps the sum's round-off in proportion to the spread.
    first = values[0].copy()
    shifted = np.subtract(values, first, out=values if overwrite else None)
    offset = shifted.mean(axis=0)
    shifted -= offset
    mean = first + offset
    noise = ROUND_OFF * np.abs(mean)
    if np.any(np.abs(offset) <= noise):
        np.copyto(shifted, 0.0, where=np.abs(shifted).max(axis=0) <= noise)
    return shifted, mean


def blocks(n_rows: int, size: int) -> list[slice]:
    """Slices of ``size`` rows that cover them all."""
    return [slice(start, start + size) for start in range(0, max(n_rows, 1), size)]


def block_size(width: int) -> int:
    """The rows that fit in a working array, with ``width`` numbers for each."""
    return max(1, BLOCK_ENTRIES // width)


def in_blocks(
    function: Callable[[FloatArray], FloatArray], X: FloatArray, width: int
) -> FloatArray:
    """``function(X)`` in bounded memory, for one that works with ``width`` numbers for each row."""
    first, *others = blocks(len(X), block_size(max(width, X.shape[1])))
    part = function(X[first])
    result = np.empty((len(X), *part.shape[1:]))
    result[first] = part
    for rows in others:
        result[rows] = function(X[rows])
    return result


def with_ones(X: FloatArray) -> FloatArray:
    """``X`` behind a first column of ones, the basis function of the intercept."""
    return np.column_stack([np.ones(len(X)), X])


def qr_triangle(matrix: FloatArray) -> FloatArray:
    """The triangle R of a QR factorisation, so that RᵀR = matrixᵀ·matrix."""
    if len(matrix) > 10 * matrix.shape[1]:
        # Cholesky's method is several times faster, and safe if the columns are far from dependent.
        with np.errstate(over="ignore", invalid="ignore"):
            gram = matrix.T @ matrix
        if is_definite(gram, np.sqrt(gram.diagonal()), 1e-4):
            return dpotrf(gram)[0]
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def is_definite(matrix: FloatArray, units: FloatArray, least: float) -> bool:
    """Whether every eigenvalue is above ``least``, with each coordinate in its ``units``."""
    units = np.maximum(units, 1e-140)  # smaller ones have lost digits in being squared
    with np.errstate(invalid="ignore"):
        shifted = matrix / units / units[:, None] - least * np.eye(len(matrix))
    # Cholesky's method succeeds just if a matrix is positive definite.
    return bool(np.isfinite(shifted).all()) and dpotrf(shifted)[1] == 0


def column_lengths(matrix: FloatArray) -> FloatArray:
    """The length of each column, even one whose squares would underflow."""
    lengths = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    extreme = (lengths < 1e-140) | (lengths > 1e140)
    lengths[extreme] = np.hypot.reduce(matrix[:, extreme], axis=0)
    return lengths


def nonzero(scale: FloatArray) -> FloatArray:
    """``scale`` with ones for its zeros, so that dividing leaves constant columns alone."""
    return np.where(scale > 0, scale, 1.0)
