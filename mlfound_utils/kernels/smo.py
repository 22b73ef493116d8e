"""The dual problem of a two-class SVM, by sequential minimal optimisation.

In the signed variables β = yα it reads: maximise yᵀβ − ½βᵀKβ, with Σβ = 0 and 0 ≤ yβ ≤ C. Each
step raises one β and lowers another, chosen as by Fan, Chen and Lin (2005).
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from mlfound_utils.arrays import EPSILON, FloatArray
from mlfound_utils.kernels.algebra import Kernel


class DualSolution(NamedTuple):
    beta: FloatArray
    bias: float
    objective: float
    steps: int
    converged: bool


def solve_dual(
    kernel: Kernel, X: FloatArray, y: FloatArray, C: float, tolerance: float, max_steps: int
) -> DualSolution:
    """Solve for labels ±1, until no pair breaks the KKT conditions by more than ``tolerance``."""
    # Only the rows of points that ever move are computed, and those are mostly support vectors.
    row = cache(lambda n: kernel.gram(X[n : n + 1], X)[0])
    diagonal = kernel.diagonal(X)
    flat = 1e-14 * (np.abs(diagonal).max() or 1.0)
    lowest, highest = np.where(y > 0, 0.0, -C), np.where(y > 0, C, 0.0)
    beta, slope = np.zeros(len(y)), y.copy()
    # Adding an infinity takes a variable that is at its bound out of the running.
    no_rise, no_fall = np.where(y > 0, 0.0, -np.inf), np.where(y > 0, np.inf, 0.0)
    for steps in range(max_steps + 1):
        i = int((slope + no_rise).argmax())
        gaps = slope[i] - (slope + no_fall)
        violation = gaps.max()
        if not violation > tolerance or steps == max_steps:
            break
        # Moving along a pair gains gap² / 2·curvature, so take the partner with the most.
        curvatures = np.maximum(diagonal[i] + diagonal - 2 * row(i), flat)
        j = int((gaps * np.abs(gaps) / curvatures).argmax())
        rise, fall = highest[i] - beta[i], beta[j] - lowest[j]
        step = min(gaps[j] / curvatures[j], rise, fall)
        beta[i] = highest[i] if step == rise else beta[i] + step
        beta[j] = lowest[j] if step == fall else beta[j] - step
        slope -= step * (row(i) - row(j))
        for n in (i, j):
            no_rise[n] = 0.0 if beta[n] < highest[n] else -np.inf
            no_fall[n] = 0.0 if beta[n] > lowest[n] else np.inf
    if not np.isfinite(slope).all():
        raise ValueError(f"{kernel} gives NaN or overflows on these inputs. Scale them down.")
    # A point strictly between its bounds lies on the margin, where the slope is the bias.
    on_margin = no_rise == no_fall
    bias = slope[on_margin].mean() if on_margin.any() else slope[i] - violation / 2
    # With huge features, the scores can be all round-off while the slopes look settled.
    round_off = EPSILON * float(np.abs(beta) @ np.abs(diagonal))
    converged = violation <= tolerance and round_off < 0.1
    return DualSolution(beta, bias, float(beta @ (y + slope)) / 2, steps, converged)
