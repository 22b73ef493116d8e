"""First-order optimisers (§3.2), shared by logistic regression and the networks.

They act entry by entry, so parameters with a leading batch axis train many models at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from mlfound_utils.arrays import FloatArray, IndexArray, Seed, blocks
from mlfound_utils.validation import check_count, check_fraction, check_positive

__all__ = ["Adam", "DivergenceError", "GradientDescent", "Momentum", "descend"]

Rows = IndexArray | slice


class DivergenceError(ValueError):
    """Training blew up: a weight passed its limit or stopped being finite."""


class GradientDescent:
    """w ← w − ηg, for the gradient g and the ``learning_rate`` η."""

    def __init__(self, learning_rate: float) -> None:
        check_positive("learning_rate", learning_rate)
        self.learning_rate = learning_rate

    def step(self, parameters: FloatArray, gradient: FloatArray) -> None:
        """Update the array ``parameters`` in place, from a ``gradient`` of the same shape."""
        parameters -= self.learning_rate * gradient


class Momentum(GradientDescent):
    """The heavy ball: v ← μv + g, then w ← w − ηv, from v = 0.

    η is the ``learning_rate`` and μ the ``momentum``, in [0, 1). An instance remembers v, so make
    a new one for each run.
    """

    def __init__(self, learning_rate: float, momentum: float = 0.9) -> None:
        super().__init__(learning_rate)
        check_fraction("momentum", momentum, or_zero=True)
        self.momentum = momentum
        self._velocity: FloatArray | float = 0.0

    def step(self, parameters: FloatArray, gradient: FloatArray) -> None:
        self._velocity = self.momentum * self._velocity + gradient
        parameters -= self.learning_rate * self._velocity


class Adam(GradientDescent):
    """Adam (Kingma and Ba, 2015): w ← w − η m / (√v + 10⁻⁸), with η the ``learning_rate``.

    m and v are averages of the past gradients and of their squares, whose weights decay by 0.9 and
    0.999 at each step. At step k they are divided by 1 − 0.9ᵏ and 1 − 0.999ᵏ, since they start at
    zero. An instance remembers them, so make a new one for each run.
    """

    def __init__(self, learning_rate: float = 1e-3) -> None:
        super().__init__(learning_rate)
        self._steps = 0
        self._m: FloatArray | float = 0.0
        self._v: FloatArray | float = 0.0

    def step(self, parameters: FloatArray, gradient: FloatArray) -> None:
        self._steps += 1
        self._m = 0.9 * self._m + 0.1 * gradient
        self._v = 0.999 * self._v + 0.001 * gradient**2
        m = self._m / (1 - 0.9**self._steps)
        v = self._v / (1 - 0.999**self._steps)
        parameters -= self.learning_rate * m / (np.sqrt(v) + 1e-8)


def descend(
    parameters: FloatArray,
    gradient: Callable[[Rows], FloatArray],
    optimizer: GradientDescent,
    *,
    n_rows: int,
    epochs: int,
    batch_size: int | None = None,
    limit: FloatArray | float = np.inf,
    random_state: Seed = None,
) -> Iterator[int]:
    """Train in place, yielding each epoch's number (from 1). Nothing runs until you iterate.

    Args:
        parameters: The array to train.
        gradient: Given an index of rows, returns the gradient at the current ``parameters``,
            averaged over those rows of the data.
        optimizer: A ``GradientDescent``, ``Momentum`` or ``Adam``.
        n_rows: The number of rows in the data.
        epochs: The number of passes over them.
        batch_size: The rows in each step: ``None`` for all, 1 for online descent.
        limit: Raise ``DivergenceError`` after an epoch unless every parameter is smaller than this.
        random_state: The seed that shuffles the rows for each epoch.

    >>> import numpy as np
    >>> from mlfound_utils.optimizers import GradientDescent, descend
    >>> w, t = np.zeros(1), np.array([1.0, 7.0])
    >>> slope = lambda rows: w - t[rows].mean()
    >>> [w.item() for _ in descend(w, slope, GradientDescent(0.5), n_rows=2, epochs=3)]
    [2.0, 3.0, 3.5]
    """
    check_count("epochs", epochs)
    if batch_size is not None:
        check_count("batch_size", batch_size)
    rng = np.random.default_rng(random_state)
    for epoch in range(1, epochs + 1):
        with np.errstate(over="ignore", invalid="ignore"):
            for rows in _batches(n_rows, batch_size, rng):
                optimizer.step(parameters, gradient(rows))
        if not np.all(np.abs(parameters) < limit):
            raise DivergenceError(
                f"Training diverged in epoch {epoch}. Lower learning_rate (now "
                f"{optimizer.learning_rate:g}), or standardise the inputs and targets."
            )
        yield epoch


def _batches(n_rows: int, batch_size: int | None, rng: np.random.Generator) -> list[Rows]:
    if batch_size is None or batch_size >= n_rows:
        return [slice(None)]
    order = rng.permutation(n_rows)
    return [order[rows] for rows in blocks(n_rows, batch_size)]
