"""The objective of logistic regression, and its minimisation by Newton's method (§2.2.3)."""

from __future__ import annotations

from copy import copy
from itertools import combinations_with_replacement

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr

from mlfound_utils.arrays import EPSILON, FloatArray, IndexArray, centre, nonzero, with_ones
from mlfound_utils.estimator import warn
from mlfound_utils.losses import cross_entropy
from mlfound_utils.optimizers import Rows
from mlfound_utils.validation import check_size

BLOCK_ROWS = 512
#: This many rows for each weight give the Hessian to within a few per cent.
ROUGH_ROWS = 400


class PenalisedCrossEntropy:
    """E(W) = summed cross-entropy of the scores ΦWᵀ + ½ Σ_kj penalties_j W_kj².

    W has one row for two classes, and one per class for more.
    """

    def __init__(self, design: FloatArray, labels: IndexArray, penalties: FloatArray) -> None:
        self.design, self.penalties = design, penalties
        self.loss, self.targets = cross_entropy(labels, labels.max() + 1)
        self.shape = (self.targets.shape[1], design.shape[1])

    def value(self, weights: FloatArray, scores: FloatArray) -> float:
        """E at ``weights``, whose scores the caller has at hand."""
        penalty = 0.5 * float(np.sum(self.penalties * weights**2))
        return len(scores) * self.loss.value(scores, self.targets) + penalty

    def mean_gradient(self, weights: FloatArray, rows: Rows) -> FloatArray:
        """The estimate of ∇E / N from some rows: (2.139) and (2.149)."""
        design = self.design[rows]
        errors = self.loss.gradient(design.dot(weights.T), self.targets[rows])
        return errors.T.dot(design) / len(design) + self.penalties / len(self.design) * weights

    def gradient(self, weights: FloatArray, scores: FloatArray) -> FloatArray:
        """∇E in the flattened weights."""
        errors = self.loss.gradient(scores, self.targets)
        return np.ravel(errors.T @ self.design + self.penalties * weights)

    def hessian(self, scores: FloatArray, stride: int = 1) -> FloatArray:
        """The Hessian (2.140) of E in the flattened weights, from every ``stride``-th row."""
        n_scores, n_weights = self.shape
        design, y = self.design[::stride], self.loss.predict(scores[::stride])
        hessian = np.zeros((n_scores, n_weights, n_scores, n_weights))
        for j, k in combinations_with_replacement(range(n_scores), 2):
            if j == k:
                block = _weighted_gram(design, stride * y[:, j] * (1 - y[:, j]))
                block += np.diag(self.penalties)
            else:
                block = -_weighted_gram(design, stride * y[:, j] * y[:, k])
            hessian[j, :, k] = hessian[k, :, j] = block
        return hessian.reshape(n_scores * n_weights, -1)

    def is_far_from_minimum(self, value: float, intercept: bool) -> bool:
        """Whether a short search on standardised features gets much lower than E = ``value``.

        Much is a tenth of what the features can gain over the frequencies of the classes alone.
        """
        n_rows, standard = len(self.design), copy(self)
        design = with_ones(centre(self.design[:, 1:])[0]) if intercept else self.design
        units = nonzero(np.sqrt(np.mean(design**2, axis=0) + self.penalties / n_rows))
        standard.design, standard.penalties = design / units, self.penalties / units**2

        def cost(flat: FloatArray) -> tuple[float, FloatArray]:
            weights = flat.reshape(self.shape)
            scores = standard.design @ weights.T
            return standard.value(weights, scores), standard.gradient(weights, scores)

        start = np.zeros(self.shape).ravel()
        lowest = minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxiter": 30}).fun
        shares = self.targets.mean(axis=0)
        featureless = n_rows * entr(shares if len(shares) > 1 else [*shares, *1 - shares]).sum()
        return bool(value - lowest > max(0.1 * (featureless - lowest), 0.005 * n_rows))


def newton(objective: PenalisedCrossEntropy, steps: int) -> tuple[list[FloatArray], list[float]]:
    """The weights and values of E along Newton's iteration from zero, until it converges."""
    size = objective.shape[0] * objective.shape[1]
    check_size(size, size, "Hessian", "Use fewer features, or LogisticRegression(solver='sgd').")
    weights, scores = np.zeros(objective.shape), np.zeros(objective.targets.shape)
    path, values = [weights], [objective.value(weights, scores)]
    moved = np.inf
    for number in range(steps):
        # The Hessian is most of the cost. A rough one serves for the first two steps, and an old
        # one for the last, since it changes by no greater a share than the scores move.
        stride = max(1, len(scores) // (ROUGH_ROWS * weights.size)) if number < 2 else 1
        if moved > 1e-3:
            hessian, moved = objective.hessian(scores, stride), 0.0 if stride == 1 else np.inf
        gradient = objective.gradient(weights, scores)
        step = -_solve_semidefinite(hessian, gradient).reshape(objective.shape)
        decrement = -gradient @ step.ravel()
        if len(step) > 1:
            # Softmax ignores a shift common to all classes: keep the weights summing to zero.
            step -= step.mean(axis=0)
        change = objective.design @ step.T
        round_off = 1e-13 * values[-1]
        for length in 0.5 ** np.arange(50):
            value = objective.value(weights + length * step, scores + length * change)
            if value <= values[-1] - 1e-4 * length * decrement + round_off:
                break
        weights, scores = weights + length * step, scores + length * change
        moved += length * np.abs(change).max()
        path.append(weights)
        values.append(value)
        if stride == 1 and decrement <= 1e-10 * (value + (not objective.penalties.any())):
            # Near a minimiser the steps vanish. With none, E flattens while the scores run on.
            if not objective.penalties.any() and np.abs(change).max() > 0.1:
                warn_separable()
            return path, values
    warn(f"Newton's method did not converge in {steps} steps. Allow more, or raise the penalty.")
    return path, values


def warn_separable() -> None:
    warn(
        "The data are linearly separable, wholly or in part, so the likelihood has no maximum and "
        "the weights grow without bound. Set a penalty above zero."
    )


def _weighted_gram(design: FloatArray, row_weights: FloatArray) -> FloatArray:
    """Φᵀ diag(row_weights) Φ, on blocks that fit in the cache."""
    gram = np.zeros((design.shape[1], design.shape[1]))
    for start in range(0, len(design), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        # NumPy computes only half of an array's product with its own transpose.
        block = design[rows] * np.sqrt(row_weights[rows, None])
        gram += block.T @ block
    return gram


def _solve_semidefinite(matrix: FloatArray, vector: FloatArray) -> FloatArray:
    """Solve in the directions that have curvature, whatever the units of the features."""
    scale = nonzero(np.sqrt(matrix.diagonal()))
    curvatures, directions = np.linalg.eigh(matrix / np.outer(scale, scale))
    kept = curvatures > len(matrix) * EPSILON * curvatures[-1]
    directions = directions[:, kept]
    return directions @ ((vector / scale) @ directions / curvatures[kept]) / scale
