"""The perceptron (§2.2.1)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlfound_utils.arrays import FloatArray, IndexArray, Seed, with_ones
from mlfound_utils.estimator import all_or_nothing, warn
from mlfound_utils.linear.base import LinearClassifier
from mlfound_utils.optimizers import Rows
from mlfound_utils.validation import check_count, classification_data

BLOCK_ROWS = 64


class Perceptron(LinearClassifier):
    """A linear classifier that learns from its mistakes, one row at a time, from zero weights.

    With two classes and labels t = ±1, a mistake on x sets w ← w + t·x; a score of 0 counts as +1.
    With more, a mistake adds x to the weights of the right class and takes it from the guess's.

    Args:
        epochs: The most passes over the rows. Training ends at the first without a mistake, and
            warns if there is none, as when no plane separates the classes.
        shuffle: Whether each epoch takes the rows in a new random order.
        fit_intercept: Whether to learn b, as the weight of a constant feature 1.
        random_state: The seed of the shuffling.

    Attributes:
        classes_: The K labels, sorted.
        coef_: w, ``(1, d)`` in favour of ``classes_[1]`` for two classes, else ``(K, d)``.
        intercept_: b, one for each row of ``coef_``.
        coef_path_, intercept_path_: Those at the start and after each epoch, on a first axis.
        mistakes_: The number of updates in each epoch.

    >>> from mlfound_utils.linear import Perceptron
    >>> model = Perceptron(shuffle=False).fit([[-1], [2], [3]], ["no", "yes", "yes"])
    >>> model.mistakes_, model.predict([[5]]).tolist()
    (array([1, 0]), ['yes'])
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
        """Train on inputs ``X`` ``(N, d)`` and labels ``y`` ``(N,)``."""
        check_count("epochs", self.epochs)
        inputs, self.classes_, labels = classification_data(self, X, y)
        design = with_ones(inputs) if self.fit_intercept else inputs
        rng, binary = np.random.default_rng(self.random_state), len(self.classes_) == 2
        run_epoch = _two_class_epoch if binary else _many_class_epoch
        weights = np.zeros((1 if binary else len(self.classes_), design.shape[1]))
        # The weights are sums of rows, so with fewer rows than features their counts say it all.
        counts, wide = np.zeros((len(weights), len(design))), design.shape[1] > len(design)
        path, mistakes = [(counts if wide else weights).copy()], []
        for _ in range(self.epochs):
            order: Rows = rng.permutation(len(design)) if self.shuffle else slice(None)
            updates = run_epoch(weights, design[order], labels[order])
            counts[:, order] += updates
            mistakes.append(np.count_nonzero(updates.any(axis=0)))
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


def _two_class_epoch(weights: FloatArray, design: FloatArray, labels: IndexArray) -> FloatArray:
    """Pass once over the rows, updating ``weights``; return the multiple of each that was added."""
    w, positive, updates = weights[0], labels == 1, np.zeros((1, len(design)))

    def is_wrong(rows: slice) -> NDArray[np.bool_]:
        return (design[rows].dot(w) >= 0.0) != positive[rows]

    for n in _mistakes(is_wrong, len(design)):
        if positive[n]:
            w += design[n]
        else:
            w -= design[n]
        updates[0, n] = 1.0 if positive[n] else -1.0
    return updates


def _many_class_epoch(weights: FloatArray, design: FloatArray, labels: IndexArray) -> FloatArray:
    """The same, with a row of ``weights`` and of the result for each class."""
    updates, guesses = np.zeros((len(weights), len(design))), np.zeros_like(labels)

    def is_wrong(rows: slice) -> NDArray[np.bool_]:
        guesses[rows] = design[rows].dot(weights.T).argmax(axis=1)
        return guesses[rows] != labels[rows]

    for n in _mistakes(is_wrong, len(design)):
        weights[labels[n]] += design[n]
        weights[guesses[n]] -= design[n]
        updates[labels[n], n], updates[guesses[n], n] = 1.0, -1.0
    return updates


def _mistakes(is_wrong: Callable[[slice], NDArray[np.bool_]], n_rows: int) -> Iterator[int]:
    """Weights change only at a mistake, so judge a block of rows and jump to its first one."""
    row = 0
    while row < n_rows:
        wrong = is_wrong(slice(row, row + BLOCK_ROWS))
        first = int(wrong.argmax())
        if wrong[first]:
            yield row + first
            row += first + 1
        else:
            row += BLOCK_ROWS
