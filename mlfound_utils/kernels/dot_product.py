"""Kernels that are functions of a dot product."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from mlfound_utils.arrays import FloatArray
from mlfound_utils.kernels.algebra import Gradient, Kernel
from mlfound_utils.kernels.gram import is_positive_semidefinite
from mlfound_utils.validation import check_count, check_positive


class Linear(Kernel):
    """xᵀx′, or xᵀBx′ with a positive semi-definite ``matrix`` B of shape ``(d, d)``."""

    def __init__(self, *, matrix: ArrayLike | None = None) -> None:
        self.matrix = matrix

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        if self.matrix is None:
            return X @ Y.T
        dim = X.shape[1]
        if np.shape(self.matrix) != (dim, dim) or not is_positive_semidefinite(self.matrix):
            raise ValueError(f"matrix must be {dim} × {dim}, symmetric and positive semi-definite.")
        return X @ np.asarray(self.matrix, dtype=np.float64) @ Y.T


class Polynomial(Kernel):
    """(xᵀx′ + c)^M, with c the ``offset`` and M the ``degree``. Its features are monomials."""

    def __init__(self, *, degree: int = 2, offset: float = 1.0) -> None:
        self.degree = degree
        self.offset = offset

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        check_count("degree", self.degree)
        check_positive("offset", self.offset, or_zero=True)
        return (X @ Y.T + self.offset) ** self.degree

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        slope = self.degree * (X @ Y.T + self.offset) ** (self.degree - 1)
        return {"offset": self.offset * np.vdot(weights, slope)}


class SetKernel(Kernel):
    """2^|A ∩ B|, the number of subsets that two sets share. A row marks members with ones."""

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        if not (np.isin(X, (0, 1)).all() and np.isin(Y, (0, 1)).all()):
            raise ValueError("SetKernel needs rows of 0 and 1, with a column for each element.")
        return np.exp2(X @ Y.T)
