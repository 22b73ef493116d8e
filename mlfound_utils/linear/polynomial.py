"""Polynomial curve fitting (§2.1.1)."""

from __future__ import annotations

import numpy as np
from numpy.polynomial import Legendre, Polynomial, legendre, polyutils
from numpy.typing import ArrayLike
from scipy.linalg import qr, solve_triangular

from mlfound_utils.bases import polynomial_basis
from mlfound_utils.linear.least_squares import solve_least_squares
from mlfound_utils.validation import as_vector, check_count, check_positive


def fit_polynomial(
    x: ArrayLike, t: ArrayLike, degree: int, penalty: float = 0.0
) -> Legendre | Polynomial:
    """The polynomial f that minimises ½ Σ (f(x_n) − t_n)² + ½·penalty·‖w‖².

    Args:
        x, t: The inputs and the targets, each ``(N,)``.
        degree: The highest power.
        penalty: It acts on the weights w of 1, x, x², …, the constant's too, against a **sum**.

    Returns:
        A ``numpy.polynomial`` series: call it to evaluate it. Its ``coef`` may be in another
        basis, and w is ``result.convert(kind=Polynomial).coef``.

    >>> from mlfound_utils.linear import fit_polynomial
    >>> print(fit_polynomial([0, 1, 2], [0, 1, 4], degree=2)(3).round(6))
    9.0
    """
    x, t = as_vector("x", x), as_vector("t", t)
    if len(x) != len(t):
        raise ValueError(f"x and t must have the same length; got {len(x)} and {len(t)}.")
    check_count("degree", degree, minimum=0)
    check_positive("penalty", penalty, or_zero=True)
    if penalty > 0:
        return Polynomial(solve_least_squares(polynomial_basis(x, degree), t, penalty))

    if (distinct := len(np.unique(x))) <= degree:
        raise ValueError(
            f"degree {degree} needs {degree + 1} distinct values of x, and there are {distinct}. "
            "Lower the degree or add a penalty."
        )
    # Powers of x are nearly parallel; Legendre polynomials on the range of x are nearly orthogonal.
    domain = [x.min(), x.max()] if distinct > 1 else [-1.0, 1.0]
    design = legendre.legvander(polyutils.mapdomain(x, domain, [-1.0, 1.0]), degree)
    orthonormal, triangle = qr(design, mode="economic")
    return Legendre(solve_triangular(triangle, orthonormal.T @ t), domain=domain)
