"""Array types, and the few array manipulations that many models share."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.float64]
IndexArray: TypeAlias = NDArray[np.intp]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None

EPSILON = float(np.finfo(np.float64).eps)


def centre(values: FloatArray, *, overwrite: bool = False) -> tuple[FloatArray, FloatArray]:
    """The rows minus their mean, and that mean."""
    # Going through the first row leaves a constant column exactly zero, not round-off.
    first = values[0].copy()
    shifted = np.subtract(values, first, out=values if overwrite else None)
    offset = shifted.mean(axis=0)
    shifted -= offset
    return shifted, first + offset


def with_ones(X: FloatArray) -> FloatArray:
    """``X`` behind a first column of ones, the basis function of the intercept."""
    return np.column_stack([np.ones(len(X)), X])


def qr_triangle(matrix: FloatArray) -> FloatArray:
    """The triangle R of a QR factorisation, so that RᵀR = matrixᵀ·matrix with nothing squared."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def nonzero(scale: FloatArray) -> FloatArray:
    """``scale`` with ones for its zeros, so that dividing leaves constant columns alone."""
    return np.where(scale > 0, scale, 1.0)
