"""The dual problem of a two-class SVM, by sequential minimal optimisation.

In the signed variables β = yα it reads: maximise yᵀβ − ½βᵀKβ, with Σβ = 0 and 0 ≤ yβ ≤ C. The
slope in β is the residual y − Kβ. Each step raises one β and lowers another by as much, and
now and then one solve balances all the β that are between their bounds.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlfound_utils.active_set import settle
from mlfound_utils.arrays import EPSILON, FloatArray

#: Gives a row of K. Only the points that move need theirs, and they are mostly support vectors.
Row = Callable[[int], FloatArray]


class DualSolution(NamedTuple):
    beta: FloatArray
    bias: float
    objective: float
    steps: int
    converged: bool


@np.errstate(invalid="ignore")
def solve_dual(row: Row, y: FloatArray, C: float, tolerance: float, max_steps: int) -> DualSolution:
    """Solve for labels ±1, until no pair breaks the KKT conditions by more than ``tolerance``."""
    lowest, highest = np.where(y > 0, 0.0, -C), np.where(y > 0, C, 0.0)
    beta, residual, settled_at = np.zeros(len(y)), y.copy(), 0
    for steps in range(max_steps + 1):
        i = int(np.where(beta < highest, residual, -np.inf).argmax())
        j = int(np.where(beta > lowest, residual, np.inf).argmin())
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
        if (steps + 1) % 30 == 0:
            free = np.flatnonzero((lowest < beta) & (beta < highest))
            if _is_worth_settling(len(free), len(y), steps - settled_at):
                K, before = np.array([row(n) for n in free.tolist()]), beta[free]
                bounds = lowest[free], highest[free]
                beta[free] = settle(before, residual[free], K[:, free], *bounds, keep_sum=True)
                residual -= (beta[free] - before) @ K
                settled_at = steps
    # A point strictly between its bounds lies on the margin, where the residual is the bias.
    on_margin = (lowest < beta) & (beta < highest)
    bias = residual[on_margin].mean() if on_margin.any() else (residual[i] + residual[j]) / 2
    # With huge features, the scores can be all round-off while the residuals look settled.
    support = np.flatnonzero(beta)
    round_off = EPSILON * np.abs(beta[support]) @ np.abs([row(n)[n] for n in support.tolist()])
    converged = bool(gap <= tolerance and round_off < 0.1)
    return DualSolution(beta, bias, float(beta @ (y + residual)) / 2, steps, converged)


def _is_worth_settling(n_free: int, n_rows: int, steps: int) -> bool:
    """Whether the steps since the last solve have taken about as long as another would."""
    return 2 < n_free <= 4000 and steps > n_free / 3 + n_free**3 / (300 * n_rows)
