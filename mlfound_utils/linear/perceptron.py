"""The perceptron (§2.2.1)."""

from __future__ import annotations

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mlfound_utils.arrays import FloatArray, IndexArray, Seed, with_ones
from mlfound_utils.estimator import all_or_nothing, warn
from mlfound_utils.linear.base import LinearClassifier
from mlfound_utils.validation import check_count, classification_data

BLOCK_ROWS = 64


class Perceptron(LinearClassifier):
    """Algorithm 1 for two classes and Algorithm 2 for more, from zero weights.

    Training ends at the first epoch without a mistake, or with a warning after ``epochs``.
    ``mistakes_`` counts the updates of each epoch. ``coef_path_`` and ``intercept_path_`` hold the
    weights at the start and after each epoch.
    """

    def __init__(
        self,
        *,
        epochs: int = 100,
        shuffle: bool = True,
        fit_intercept: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.epochs = epochs
        self.shuffle = shuffle
        self.fit_intercept = fit_intercept
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_count("epochs", self.epochs)
        inputs, self.classes_, labels = classification_data(self, X, y)
        design = with_ones(inputs) if self.fit_intercept else inputs
        rng = np.random.default_rng(self.random_state)
        codes = np.array([[0.0], [1.0]]) if len(self.classes_) == 2 else np.eye(len(self.classes_))
        n_scores = codes.shape[1]
        # The weights are sums of rows, so with fewer rows than features their counts say it all.
        wide = design.shape[1] > len(design)
        weights, counts = np.zeros((n_scores, design.shape[1])), np.zeros((n_scores, len(design)))
        path, mistakes = [(counts if wide else weights).copy()], []
        for _ in range(self.epochs):
            order = rng.permutation(len(design)) if self.shuffle else np.arange(len(design))
            places, guesses = _run_epoch(weights, design[order], labels[order])
            if wide:
                counts[:, order[places]] += (codes[labels[order[places]]] - codes[guesses]).T
            mistakes.append(len(places))
            path.append((counts if wide else weights).copy())
            if mistakes[-1] == 0:
                break
        else:
            warn(
                f"The perceptron still made mistakes in epoch {self.epochs}. Either the classes "
                "are not linearly separable, or it needs more epochs."
            )
        self.mistakes_ = np.array(mistakes)
        self._store_path(path, design if wide else None)
        return self


def _run_epoch(
    weights: FloatArray, design: FloatArray, labels: IndexArray
) -> tuple[list[int], list[int]]:
    """Pass once over the rows, updating ``weights``; return each mistake's row and guess."""
    binary = len(weights) == 1
    row, mistaken, guessed = 0, [], []
    # Weights change only at a mistake, so score a block of rows and jump to its first one.
    while row < len(design):
        scores = design[row : row + BLOCK_ROWS].dot(weights.T)
        guesses = scores[:, 0] >= 0 if binary else scores.argmax(axis=1)
        wrong = guesses != labels[row : row + BLOCK_ROWS]
        first = int(wrong.argmax())
        if not wrong[first]:
            row += BLOCK_ROWS
            continue
        row += first
        if binary:
            weights[0] += design[row] if labels[row] else -design[row]
        else:
            weights[labels[row]] += design[row]
            weights[guesses[first]] -= design[row]
        mistaken.append(row)
        guessed.append(int(guesses[first]))
        row += 1
    return mistaken, guessed
