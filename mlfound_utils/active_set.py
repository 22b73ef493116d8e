"""The exact step that hastens the lasso and the SVM: a quadratic's best point within bounds.

Moving one or two variables at a time soon shows which of them are at a bound, and then takes
thousands of steps to balance the rest. One linear solve does that at once.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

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
    point, step, moving = start, dpotrs(factor, slope)[0], np.ones(size, dtype=bool)
    # A constraint aᵀδ = 0 takes a term uuᵀ off the inverse curvature, so one factor serves all.
    terms = np.zeros((size, size))
    a = np.ones(size) if keep_sum else np.zeros(size)
    for n in range(size):
        u = dpotrs(factor, a)[0] - terms[:n] @ a @ terms[:n]
        if (length := a @ u) > 0:
            terms[n] = u / np.sqrt(length)
            step -= u * (a @ step / length)
        # The constraints must hold exactly, whatever the round-off in u.
        step = np.where(moving, step, 0.0)
        if keep_sum:
            step[moving] -= step.sum() / (size - n)
        bounds = np.where(step > 0, highest, lowest)
        room = np.divide(bounds - point, step, out=np.full(size, np.inf), where=step != 0)
        first = room.argmin()
        share = min(room[first], 1.0)
        point, step = (point + share * step).clip(lowest, highest), (1 - share) * step
        if share == 1:
            break
        point[first], moving[first] = bounds[first], False
        a = np.eye(1, size, first)[0]
    change = point - start
    return point if change @ (slope - curvature @ change / 2) > 0 else start
