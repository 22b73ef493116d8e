"""The exact step that hastens the lasso and the SVM: a quadratic's best point within bounds.

Moving one or two variables at a time soon shows which of them are at a bound, and then takes
thousands of steps to balance the rest. One linear solve does that at once.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs

from mlfound_utils.arrays import FloatArray


def settle(
    start: FloatArray,
    slope: FloatArray,
    curvature: FloatArray,
    lowest: FloatArray,
    highest: FloatArray,
    *,
    keep_sum: bool = False,
) -> FloatArray:
    """Move from ``start``, strictly between its bounds, to raise slopeᵀδ − ½δᵀ·curvature·δ.

    Head for the top. A variable that meets a bound stays there, and the others head for the top
    that is left to them. With ``keep_sum``, Σδ = 0.
    """
    size = len(start)
    # The small ridge turns a singular system into a long step along its null space.
    factor, failed = dpotrf(curvature + np.diag(1e-10 * curvature.diagonal()))
    if failed:
        return start
    step, inverse = dpotrs(factor, slope)[0], None
    # Each constraint on δ takes a term uuᵀ off the inverse curvature, so one factor serves all.
    terms = np.zeros((size + 1, size))
    if keep_sum:
        u = dpotrs(factor, np.ones(size))[0]
        step, terms[0] = step - u * (step.sum() / u.sum()), u / np.sqrt(u.sum())
    point, moving = start, np.ones(size, dtype=bool)
    for n in range(size):
        if keep_sum:
            step[moving] -= step.sum() / (size - n)  # round-off
        bounds = np.where(step > 0, highest, lowest)
        room = np.divide(bounds - point, step, out=np.full(size, np.inf), where=step != 0)
        first = int(room.argmin())
        if room[first] >= 1:
            point = point + step
            break
        point, step = point + room[first] * step, (1 - room[first]) * step
        point[first], moving[first] = bounds[first], False
        if inverse is None:
            upper = dpotri(factor)[0]
            inverse = upper + upper.T - np.diag(upper.diagonal())
        u = inverse[first] - terms[: n + 1, first] @ terms[: n + 1]
        if not u[first] > 0:
            break
        step = np.where(moving, step - u * (step[first] / u[first]), 0.0)
        terms[n + 1] = u / np.sqrt(u[first])
    point = point.clip(lowest, highest)
    change = point - start
    return point if change @ (slope - curvature @ change / 2) > 0 else start
