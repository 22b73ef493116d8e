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
        """The loss, averaged over the rows."""

    @abstractmethod
    def predict(self, scores: FloatArray) -> FloatArray:
        """The expected target at these scores."""

    def gradient(self, scores: FloatArray, targets: FloatArray) -> FloatArray:
        """Derivative of each row's own loss in that row's scores."""
        return self.predict(scores) - targets


class SquaredLoss(Loss):
    """½‖y − t‖²."""

    def value(self, scores: FloatArray, targets: FloatArray) -> float:
        return 0.5 * float(np.sum((scores - targets) ** 2)) / len(scores)

    def predict(self, scores: FloatArray) -> FloatArray:
        return scores


class BinaryCrossEntropy(Loss):
    """−t ln σ(a) − (1 − t) ln(1 − σ(a)) of (2.136), finite at any score a."""

    def value(self, scores: FloatArray, targets: FloatArray) -> float:
        # Two non-negative terms, so a tiny loss is not lost to cancellation.
        hinge = np.maximum(scores, 0) - targets * scores
        return float(np.sum(hinge + np.log1p(np.exp(-np.abs(scores))))) / len(scores)

    def predict(self, scores: FloatArray) -> FloatArray:
        return expit(scores)


class SoftmaxCrossEntropy(Loss):
    """−Σ t_k ln softmax(a)_k of (2.144), finite at any scores a."""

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
