"""Losses of a model's scores ``(n, K)`` against targets of the same shape.

Each is a negative log likelihood, and each has the same gradient: prediction minus target.
"""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import expit, log_softmax

from mlfound_utils.arrays import FloatArray, IndexArray

__all__ = ["BinaryCrossEntropy", "SoftmaxCrossEntropy", "SquaredLoss"]


class Loss(ABC):
    @abstractmethod
    def value(self, scores: FloatArray, targets: FloatArray) -> float:
        """The loss of ``scores`` against ``targets``, both ``(n, K)``, averaged over the rows.

        The shapes are not checked: ``(n, 1)`` against ``(n,)`` broadcasts to a wrong answer.
        """

    @abstractmethod
    def predict(self, scores: FloatArray) -> FloatArray:
        """The expected targets ``(n, K)`` at the ``scores``, ``(n, K)``."""

    def gradient(self, scores: FloatArray, targets: FloatArray) -> FloatArray:
        """``predict(scores) - targets``: the derivative of each row's own loss in its scores.

        ``scores``, ``targets`` and the result are ``(n, K)``. Divide by n for that of ``value``.
        """
        return self.predict(scores) - targets


class SquaredLoss(Loss):
    """½‖a − t‖² for a row of scores a and targets t. The prediction is a itself.

    For one output, ``value`` is half the mean squared error.
    """

    def value(self, scores: FloatArray, targets: FloatArray) -> float:
        return 0.5 * float(np.sum((scores - targets) ** 2)) / len(scores)

    def predict(self, scores: FloatArray) -> FloatArray:
        return scores


class BinaryCrossEntropy(Loss):
    """−t ln σ(a) − (1 − t) ln(1 − σ(a)), summed over a row of scores a and targets t in [0, 1].

    A score is a log-odds, not a probability: the prediction is σ(a) = 1 / (1 + exp(−a)). The loss
    is finite at any finite score.
    """

    def value(self, scores: FloatArray, targets: FloatArray) -> float:
        # Two non-negative terms, so a tiny loss is not lost to cancellation.
        hinge = np.maximum(scores, 0) - targets * scores
        return float(np.sum(hinge + np.log1p(np.exp(-np.abs(scores))))) / len(scores)

    def predict(self, scores: FloatArray) -> FloatArray:
        return expit(scores)


class SoftmaxCrossEntropy(Loss):
    """−Σ t_k ln p_k for a row of scores a, where p_k = exp(a_k) / Σ exp(a_j) is the prediction.

    A row of targets t sums to 1, as a one-hot code does: it is not a class's number. The loss is
    finite at any finite scores.
    """

    def value(self, scores: FloatArray, targets: FloatArray) -> float:
        return -float(np.sum(targets * log_softmax(scores, axis=-1))) / len(scores)

    def predict(self, scores: FloatArray) -> FloatArray:
        # SciPy's softmax costs several times more on the tiny batches of stochastic descent.
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        weights /= weights.sum(axis=-1, keepdims=True)
        return weights


def cross_entropy(labels: IndexArray, n_classes: int) -> tuple[Loss, FloatArray]:
    """The loss and its targets: one 0/1 column for two classes, 1-of-K coding for more."""
    if n_classes == 2:
        return BinaryCrossEntropy(), labels[:, None].astype(np.float64)
    return SoftmaxCrossEntropy(), np.eye(n_classes)[labels]


def class_probabilities(scores: FloatArray) -> FloatArray:
    """One column per class, from a single log-odds or from one score per class."""
    scores = scores.reshape(len(scores), -1)
    if scores.shape[1] == 1:
        return expit(np.hstack([-scores, scores]))
    return SoftmaxCrossEntropy().predict(scores)
