"""Logistic and softmax regression (§2.2.3)."""

from __future__ import annotations

from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag

from mlfound_utils.arrays import FloatArray, Seed, centre, nonzero, with_ones
from mlfound_utils.estimator import all_or_nothing, warn
from mlfound_utils.linear.base import LinearClassifier
from mlfound_utils.linear.cross_entropy import PenalisedCrossEntropy, warn_separable
from mlfound_utils.linear.newton import newton
from mlfound_utils.linear.span import in_span
from mlfound_utils.losses import class_probabilities
from mlfound_utils.optimizers import GradientDescent, descend
from mlfound_utils.validation import (
    check_choice,
    check_count,
    check_positive,
    classification_data,
)

DEFAULT_EPOCHS = {"newton": 100, "gd": 10_000, "sgd": 100}


class LogisticRegression(LinearClassifier):
    """Minimises E = −Σ ln p(y | x) + ½·penalty·‖w‖², from zero weights.

    For two classes p(second | x) = σ(wᵀx + b). For more, p is the softmax of a score for each.

    Args:
        penalty: The cross-entropy is a **sum** over the rows, so scikit-learn's C is 1 / penalty.
        solver: ``"newton"`` or ``"gd"``, which stop on convergence or warn, or ``"sgd"``, which
            runs all its epochs and warns only if it ends far from the minimum.
        fit_intercept: Whether to fit b, which is never penalised.
        learning_rate: The descents step by this times the gradient of the **mean**, E / N. ``None``
            takes a safe rate from the data, which ``"sgd"`` then lowers linearly towards zero.
        epochs: The most passes over the rows: by default 100, or 10,000 for ``"gd"``.
        batch_size: The rows in each step of ``"sgd"``.
        random_state: The seed of its shuffling.

    Attributes:
        classes_: The K labels, sorted.
        coef_: w, ``(1, d)`` in favour of ``classes_[1]`` for two classes, else ``(K, d)``.
        intercept_: b, one for each row of ``coef_``.
        loss_curve_, coef_path_, intercept_path_: E and the weights at zero and after each epoch.

    >>> from mlfound_utils.linear import LogisticRegression
    >>> X, y = [[0], [0], [1], [1], [1], [1]], ["no", "yes", "no", "yes", "yes", "yes"]
    >>> LogisticRegression(penalty=0).fit(X, y).predict_proba([[1]]).round(6)
    array([[0.25, 0.75]])
    """

    def __init__(
        self,
        *,
        penalty: float = 1.0,
        solver: str = "newton",
        fit_intercept: bool = True,
        learning_rate: float | None = None,
        epochs: int | None = None,
        batch_size: int = 1,
        random_state: Seed = None,
    ) -> None:
        self.penalty = penalty
        self.solver = solver
        self.fit_intercept = fit_intercept
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs ``X`` ``(N, d)`` and labels ``y`` ``(N,)``."""
        check_positive("penalty", self.penalty, or_zero=True)
        check_choice("solver", self.solver, DEFAULT_EPOCHS)
        check_count("batch_size", self.batch_size)
        if self.learning_rate is not None:
            check_positive("learning_rate", self.learning_rate)
        epochs = DEFAULT_EPOCHS[self.solver] if self.epochs is None else self.epochs
        check_count("epochs", epochs)
        inputs, self.classes_, labels = classification_data(self, X, y)
        first = 1 if self.fit_intercept else 0  # the column of the first feature
        design = with_ones(inputs) if self.fit_intercept else inputs
        origin, span = np.zeros(inputs.shape[1]), None
        # Centring conditions the problem better, but would bend the textbook path of a given rate.
        if self.fit_intercept and (self.solver == "newton" or self.learning_rate is None):
            _, origin = centre(design[:, 1:], overwrite=True)
        if self.solver == "newton" or inputs.shape[1] > len(inputs):
            coordinates, span = in_span(design[:, first:], self.penalty, origin)
        if span is not None:
            design = np.column_stack([design[:, :first], coordinates])
            origin, span = span @ origin, block_diag(np.eye(first), span)
        penalties = np.r_[np.zeros(first), np.full(design.shape[1] - first, float(self.penalty))]
        objective = PenalisedCrossEntropy(design, labels, penalties)
        path, values = (newton if self.solver == "newton" else self._descend)(objective, epochs)
        for weights in path:
            weights[:, 0] -= weights[:, first:] @ origin
        self._store_path(path, span)
        self.loss_curve_ = np.array(values)
        return self

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """p(k | x) for each row of ``X``, ``(n, K)``."""
        return class_probabilities(self.decision_function(X))

    def _descend(
        self, objective: PenalisedCrossEntropy, epochs: int
    ) -> tuple[list[FloatArray], list[float]]:
        design, stochastic = objective.design, self.solver == "sgd"
        rate = self.learning_rate or self._safe_rate(objective)
        optimizer, weights = GradientDescent(rate), np.zeros(objective.shape)
        gradient = partial(objective.mean_gradient, weights)
        path, values = [weights.copy()], [objective.value(weights, design @ weights.T)]
        sizes = np.abs(design).max(axis=0)
        converged = stochastic
        for epoch in descend(
            weights,
            gradient,
            optimizer,
            n_rows=len(design),
            epochs=epochs,
            batch_size=self.batch_size if stochastic else None,
            limit=1e12 / nonzero(sizes),
            random_state=self.random_state,
        ):
            path.append(weights.copy())
            values.append(objective.value(weights, design @ weights.T))
            if stochastic and self.learning_rate is None:
                optimizer.learning_rate = rate * (1 - epoch / epochs)
            if not stochastic and np.all(np.abs(path[-1] - path[-2]) <= 1e-8 * rate * sizes):
                converged = True
                break
        fitted = objective.loss.predict(design @ weights.T)
        if self.penalty == 0 and np.abs(fitted - objective.targets).max() < 0.5:
            warn_separable()
        elif not converged or objective.is_far_from_minimum(values[-1], self.fit_intercept):
            remedy = "Lower learning_rate" if values[-1] > values[0] else "Raise epochs"
            warn(
                f"Gradient descent did not converge in {epochs} epochs. {remedy}, standardise the "
                "inputs, or use solver='newton'."
            )
        return path, values

    def _safe_rate(self, objective: PenalisedCrossEntropy) -> float:
        """One over the greatest curvature that E / N, or one row's term in it, can have."""
        design = objective.design
        if self.solver == "sgd":
            spread = np.sum(design**2, axis=1).max()
        else:
            spread = np.linalg.norm(design, 2) ** 2 / len(design)
        loss_curvature = 0.25 if objective.shape[0] == 1 else 0.5
        return 1 / (loss_curvature * spread + self.penalty / len(design) or 1.0)
