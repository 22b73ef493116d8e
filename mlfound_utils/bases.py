"""Basis functions of one variable (§2.1.2).

Each maps inputs of any shape ``(...)`` to a design matrix ``(..., M)`` whose first column is the
constant 1, so a stack of data sets is transformed at once. Fit with ``fit_intercept=False``.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from mlfound_utils.arrays import FloatArray
from mlfound_utils.validation import as_vector, check_count, check_positive

__all__ = ["gaussian_basis", "polynomial_basis", "sigmoid_basis"]


def polynomial_basis(x: ArrayLike, degree: int) -> FloatArray:
    """The powers 1, x, …, up to ``degree``, along a new last axis of ``x``.

    So ``(n,)`` gives ``(n, degree + 1)``, and a column ``(n, 1)`` gives three axes. The constant is
    included: fit with ``fit_intercept=False``.

    >>> from mlfound_utils.bases import polynomial_basis
    >>> polynomial_basis([2, 3], degree=2)
    array([[1., 2., 4.],
           [1., 3., 9.]])
    """
    check_count("degree", degree, minimum=0)
    return _column(x) ** np.arange(degree + 1)


def gaussian_basis(x: ArrayLike, centres: ArrayLike, width: float) -> FloatArray:
    """The constant 1, then a bump exp(−(x − μ)² / (2s²)) for each μ, along a new last axis.

    With M ``centres`` μ and one ``width`` s, an ``x`` of shape ``(n,)`` gives ``(n, M + 1)``, and a
    column ``(n, 1)`` gives three axes. Fit with ``fit_intercept=False``.
    """
    return _after_constant(np.exp(-0.5 * _offsets(x, centres, width) ** 2))


def sigmoid_basis(x: ArrayLike, centres: ArrayLike, width: float) -> FloatArray:
    """The constant 1, then a step 1 / (1 + exp(−(x − μ) / s)) for each μ, along a new last axis.

    With M ``centres`` μ and one ``width`` s, an ``x`` of shape ``(n,)`` gives ``(n, M + 1)``, and a
    column ``(n, 1)`` gives three axes. Fit with ``fit_intercept=False``.
    """
    return _after_constant(expit(_offsets(x, centres, width)))


def _column(x: ArrayLike) -> FloatArray:
    return as_vector("x", np.ravel(x)).reshape(*np.shape(x), 1)


def _offsets(x: ArrayLike, centres: ArrayLike, width: float) -> FloatArray:
    check_positive("width", width)
    return (_column(x) - as_vector("centres", centres)) / width


def _after_constant(features: FloatArray) -> FloatArray:
    return np.insert(features, 0, 1.0, axis=-1)
