"""The dual problem of a two-class SVM, by sequential minimal optimisation.

In the signed variables β = yα it reads: maximise yᵀβ − ½βᵀKβ, with Σβ = 0 and 0 ≤ yβ ≤ C. The
slope in β is the residual y − Kβ. Each step raises one β and lowers another by as much.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlfound_utils.active_set import settle
from mlfound_utils.arrays import EPSILON, FloatArray


class DualSolution(NamedTuple):
    beta: FloatArray
    bias: float
    objective: float
    steps: int
    converged: bool


def solve_dual(
    row: Callable[[int], FloatArray], y: FloatArray, C: float, tolerance: float, max_steps: int
) -> DualSolution:
    """Solve for labels ±1, until no pair breaks the KKT conditions by more than ``tolerance``.

    ``row(n)`` is a row of K. Only those of points that move are asked for.
    """
    lowest, highest = np.where(y > 0, 0.0, -C), np.where(y > 0, C, 0.0)
    beta, residual, next_settling = np.zeros(len(y)), y.copy(), 0
    for steps in range(max_steps + 1):
        if steps == next_settling:
            free = np.flatnonzero((lowest < beta) & (beta < highest))
            if len(free) > 2:
                K, before = np.array([row(n) for n in free]), beta[free]
                bounds = lowest[free], highest[free]
                beta[free] = settle(before, residual[free], K[:, free], *bounds, keep_sum=True)
                residual -= (beta[free] - before) @ K
            # Spend about as long on steps as a solve takes.
            next_settling += max(30, len(free) // 2)
        i = np.where(beta < highest, residual, -np.inf).argmax()
        j = np.where(beta > lowest, residual, np.inf).argmin()
        gap = residual[i] - residual[j]
        if not gap > tolerance or steps == max_steps:
            break
        # Along the pair the objective is a parabola: go to its top, or as far as the bounds allow.
        direction = row(i) - row(j)
        curvature = direction[i] - direction[j]
        rise, fall = highest[i] - beta[i], beta[j] - lowest[j]
        step = min(gap / curvature if curvature > 0 else np.inf, rise, fall)
        beta[i] = highest[i] if step == rise else beta[i] + step
        beta[j] = lowest[j] if step == fall else beta[j] - step
        residual -= step * direction
    # A point strictly between its bounds lies on the margin, where the residual is the bias.
    free = (lowest < beta) & (beta < highest)
    bias = residual[free].mean() if free.any() else (residual[i] + residual[j]) / 2
    # With huge features, the scores can be all round-off while the residuals look settled.
    round_off = EPSILON * sum(abs(beta[n] * row(n)[n]) for n in np.flatnonzero(beta))
    converged = gap <= tolerance and round_off < 0.1
    return DualSolution(beta, bias, float(beta @ (y + residual)) / 2, steps, converged)
