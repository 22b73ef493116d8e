"""The objective of logistic regression, and its derivatives (§2.2.3)."""

from __future__ import annotations

from copy import copy
from itertools import combinations_with_replacement

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr

from mlfound_utils.arrays import FloatArray, IndexArray, blocks, centre, nonzero, with_ones
from mlfound_utils.estimator import warn
from mlfound_utils.losses import cross_entropy
from mlfound_utils.optimizers import Rows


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
        """∇E = (y − t)ᵀΦ + penalties · W."""
        return self.loss.gradient(scores, self.targets).T @ self.design + self.penalties * weights

    def hessian(self, y: FloatArray) -> FloatArray:
        """∇²E at the probabilities y: its block for classes j, k is Φᵀ diag(y_j (δ_jk − y_k)) Φ."""
        n_scores, n_weights = self.shape
        hessian = np.zeros((n_scores, n_weights, n_scores, n_weights))
        for j, k in combinations_with_replacement(range(n_scores), 2):
            if j == k:
                block = self._weighted_gram(y[:, j] * (1 - y[:, j])) + np.diag(self.penalties)
            else:
                block = -self._weighted_gram(y[:, j] * y[:, k])
            hessian[j, :, k] = hessian[k, :, j] = block
        return hessian.reshape(n_scores * n_weights, -1)

    def hessian_times(self, y: FloatArray, direction: FloatArray) -> FloatArray:
        """∇²E times a direction shaped like W: the rate at which ∇E changes along it."""
        change = y * (self.design @ direction.T)
        change -= y * change.sum(axis=1, keepdims=True)
        return change.T @ self.design + self.penalties * direction

    def _weighted_gram(self, row_weights: FloatArray) -> FloatArray:
        # In blocks, so that no weighted copy of the whole design is made.
        parts = (
            self.design[rows] * np.sqrt(row_weights[rows, None])
            for rows in blocks(len(row_weights), 2048)
        )
        return np.asarray(sum(part.T @ part for part in parts))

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
            return standard.value(weights, scores), standard.gradient(weights, scores).ravel()

        start = np.zeros(self.shape).ravel()
        lowest = minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxiter": 30}).fun
        shares = self.targets.mean(axis=0)
        featureless = n_rows * entr(shares if len(shares) > 1 else [*shares, *1 - shares]).sum()
        return bool(value - lowest > max(0.1 * (featureless - lowest), 0.005 * n_rows))


def warn_separable() -> None:
    warn(
        "The data are linearly separable, wholly or in part, so the likelihood has no maximum and "
        "the weights grow without bound. Set a penalty above zero."
    )
