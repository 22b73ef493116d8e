"""Bayesian logistic regression by the Laplace approximation (§2.2.4)."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular
from scipy.special import expit
from sklearn.utils import Tags

from mlfound_utils.arrays import FloatArray, in_blocks, qr_triangle, with_ones
from mlfound_utils.estimator import all_or_nothing
from mlfound_utils.linear.base import LinearClassifier
from mlfound_utils.linear.cross_entropy import PenalisedCrossEntropy
from mlfound_utils.linear.newton import newton
from mlfound_utils.linear.span import Covariance, in_span
from mlfound_utils.losses import class_probabilities
from mlfound_utils.validation import check_positive, classification_data, new_inputs


class BayesianLogisticRegression(LinearClassifier):
    """Two classes, p(second | x) = σ(wᵀx + b), with the prior N(0, α⁻¹I) on w **and** on b.

    Laplace's method approximates the posterior by a Gaussian at its mode, with the covariance
    (αI + Σ p(1 − p)φφᵀ)⁻¹, where φ = (1, x) and p is the probability at each training row.

    Args:
        prior_precision: α. But for the intercept, it is ``LogisticRegression``'s ``penalty``.
        fit_intercept: Whether there is a b.

    Attributes:
        classes_: The two labels, sorted.
        coef_, intercept_: The mode: w, ``(1, d)``, and b, ``(1,)``.
        covariance_: ``(1 + d, 1 + d)``, **with** the intercept first; ``(d, d)`` if there is none.
        coef_path_, intercept_path_: The weights at zero and after each of Newton's steps.
        log_evidence_: ln p(y | α), by the same approximation.

    >>> from mlfound_utils.linear import BayesianLogisticRegression
    >>> model = BayesianLogisticRegression().fit([[-2], [-1], [1], [2]], [0, 0, 1, 1])
    >>> model.coef_.round(2), model.predict_proba([[10]]).round(2)
    (array([[1.01]]), array([[0.09, 0.91]]))
    """

    def __init__(self, *, prior_precision: float = 1.0, fit_intercept: bool = True) -> None:
        self.prior_precision = prior_precision
        self.fit_intercept = fit_intercept

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs ``X`` ``(N, d)`` and labels ``y`` ``(N,)``."""
        check_positive("prior_precision", self.prior_precision)
        inputs, classes, labels = classification_data(self, X, y)
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported, and y holds {len(classes)} classes. "
                "Use LogisticRegression, or wrap this model in OneVsRestClassifier."
            )
        design = with_ones(inputs) if self.fit_intercept else inputs
        design, span = in_span(design, self.prior_precision)
        precisions = np.full(design.shape[1], float(self.prior_precision))
        path, values = newton(PenalisedCrossEntropy(design, labels, precisions), steps=200)
        self.classes_ = classes
        self._store_path(path, span)

        scores = design @ path[-1].T
        weighted = design * np.sqrt(expit(scores) * expit(-scores))
        triangle = qr_triangle(np.vstack([weighted, np.diag(np.sqrt(precisions))]))
        axes = np.eye(len(triangle)) if span is None else span
        root = solve_triangular(triangle, axes, trans="T")
        self._covariance = Covariance(root, span, 1 / self.prior_precision)
        occam = np.log(np.abs(triangle.diagonal()) / np.sqrt(precisions)).sum()
        self.log_evidence_ = float(-values[-1] - occam)
        return self

    @cached_property
    def covariance_(self) -> FloatArray:
        """The posterior covariance, with the intercept first if there is one."""
        return self._covariance.matrix()

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """The log-odds μ / √(1 + πσ²/8) at each row of ``X``, whose score is N(μ, σ²).

        This probit approximation averages over the posterior, and so pulls towards even odds.
        """
        inputs = new_inputs(self, X)
        variance = in_blocks(self._score_variance, inputs, inputs.shape[1])
        return (inputs @ self.coef_[0] + self.intercept_) / np.sqrt(1 + np.pi * variance / 8)

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """p(k | x) for each row of ``X``, ``(n, 2)``, averaged over the posterior."""
        return class_probabilities(self.decision_function(X))

    def _score_variance(self, inputs: FloatArray) -> FloatArray:
        has_intercept = self._covariance.root.shape[1] > inputs.shape[1]
        return self._covariance.along(with_ones(inputs) if has_intercept else inputs)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_covariance_root" in state:  # pickled in format 1
            state["_covariance"] = Covariance(state.pop("_covariance_root").T)
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
