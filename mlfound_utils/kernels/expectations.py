"""E[h(u)h(v)] and E[h′(u)h′(v)] for Gaussian u and v: the step from one wide layer to the next.

Each function takes the correlation ρ of u and v and their standard deviations, which broadcast.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import roots_hermitenorm

from mlfound_utils.arrays import FloatArray
from mlfound_utils.neural.activations import Activation

Moments = tuple[FloatArray, FloatArray]

MAX_TAIL = 1e-4


def relu_moments(rho: FloatArray, sd_u: FloatArray, sd_v: FloatArray) -> Moments:
    """The arc-cosine kernels of Cho and Saul (2009)."""
    # π less the angle between u and v: the wedge of the plane in which both are positive.
    wedge = np.arccos(-rho)
    return (np.sqrt(1 - rho**2) + rho * wedge) * (sd_u / (2 * np.pi)) * sd_v, wedge / (2 * np.pi)


def erf_moments(rho: FloatArray, sd_u: FloatArray, sd_v: FloatArray) -> Moments:
    """The arcsine kernel of Williams (1997)."""
    product = 2 * sd_u * sd_v
    # This is √det(I + 2Σ), in a form that does not cancel when the variances are large.
    root = np.sqrt(1 + 2 * sd_u**2 + 2 * sd_v**2 + product**2 * (1 - rho * rho))
    return 2 / np.pi * np.arctan(rho * product / root), 4 / np.pi / root


def series_moments(
    activation: Activation, terms: int, rho: FloatArray, sd_u: FloatArray, sd_v: FloatArray
) -> Moments:
    """Mehler's formula Σ a_k b_k ρ^k, with the Hermite coefficients of h(sd_u·z) and h(sd_v·z)."""

    def series(function: Callable[[FloatArray], FloatArray]) -> FloatArray:
        total = np.zeros_like(rho)
        left, right = (_hermite_coefficients(function, sd, terms) for sd in (sd_u, sd_v))
        for a, b in zip(left[::-1], right[::-1]):
            total = total * rho + a * b
        return total

    return series(activation.function), series(activation.derivative)


def _hermite_coefficients(
    function: Callable[[FloatArray], FloatArray], sd: FloatArray, terms: int
) -> FloatArray:
    nodes, root_weights, basis = _quadrature(terms)
    values = root_weights * function(np.outer(sd, nodes))
    coefficients = basis @ values.T
    # By Parseval's identity, what the coefficients leave of E[h²] is the dropped tail.
    if np.any(np.sum(coefficients**2, axis=0) < (1 - MAX_TAIL) * np.sum(values**2, axis=1)):
        warnings.warn(
            f"The Hermite series drops more than {MAX_TAIL:g} of the kernel: the activation is too "
            f"sharp at this scale for {terms} terms. Scale the inputs down, or raise series_terms.",
            RuntimeWarning,
            stacklevel=2,
        )
    return coefficients.reshape(terms, *sd.shape)


@cache
def _quadrature(terms: int) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Gauss–Hermite nodes, the roots of their weights, and those times each He_k/√k!."""
    nodes, weights = roots_hermitenorm(4 * terms)
    nodes, root_weights = nodes[weights > 1e-60], np.sqrt(weights[weights > 1e-60] / weights.sum())
    basis = [0 * nodes, root_weights]
    for k in range(1, terms):
        basis.append((nodes * basis[-1] - np.sqrt(k - 1) * basis[-2]) / np.sqrt(k))
    return nodes, root_weights, np.array(basis[1:])
