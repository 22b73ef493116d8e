"""First-order optimisers (§3.2), shared by logistic regression and the networks.

They act entry by entry, so parameters with a leading batch axis train many models at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from mlfound_utils.arrays import FloatArray, IndexArray, Seed
from mlfound_utils.validation import check_count, check_fraction, check_positive

__all__ = ["Adam", "DivergenceError", "GradientDescent", "Momentum", "descend"]

Rows = IndexArray | slice


class DivergenceError(ValueError):
    """Training blew up."""


def diverged(epoch: int, learning_rate: float) -> DivergenceError:
    return DivergenceError(
        f"Training diverged in epoch {epoch}. Lower learning_rate (now {learning_rate:g}), "
        "or standardise the inputs and targets."
    )


class GradientDescent:
    """w ← w − ηg."""

    def __init__(self, learning_rate: float) -> None:
        check_positive("learning_rate", learning_rate)
        self.learning_rate = learning_rate

    def step(self, parameters: FloatArray, gradient: FloatArray) -> None:
        """Update ``parameters`` in place."""
        parameters -= self.learning_rate * gradient


class Momentum(GradientDescent):
    """The heavy ball: v ← μv + g, then w ← w − ηv. One instance serves one run."""

    def __init__(self, learning_rate: float, momentum: float = 0.9) -> None:
        super().__init__(learning_rate)
        check_fraction("momentum", momentum, or_zero=True)
        self.momentum = momentum
        self._velocity: FloatArray | float = 0.0

    def step(self, parameters: FloatArray, gradient: FloatArray) -> None:
        self._velocity = self.momentum * self._velocity + gradient
        parameters -= self.learning_rate * self._velocity


class Adam(GradientDescent):
    """Adam (Kingma and Ba, 2015), with β₁ = 0.9, β₂ = 0.999, ε = 1e-8. One instance, one run."""

    def __init__(self, learning_rate: float = 1e-3) -> None:
        super().__init__(learning_rate)
        self._steps = 0

    def step(self, parameters: FloatArray, gradient: FloatArray) -> None:
        if self._steps == 0:
            self._sum, self._sum_of_squares = np.zeros((2, *parameters.shape))
        self._steps += 1
        self._sum *= 0.9
        self._sum += gradient
        self._sum_of_squares *= 0.999
        self._sum_of_squares += gradient * gradient
        if self._steps % 1000 == 0:
            # Under a zero gradient the sum decays into subnormal numbers, which are very slow.
            self._sum[np.abs(self._sum) < 1e-200] = 0.0
        # The total weight of each decaying sum turns it into the bias-corrected average.
        weight = (1 - 0.9**self._steps) / 0.1
        root_weight = ((1 - 0.999**self._steps) / 0.001) ** 0.5
        update = np.sqrt(self._sum_of_squares)
        update += 1e-8 * root_weight
        np.divide(self._sum, update, out=update)
        update *= self.learning_rate * root_weight / weight
        parameters -= update


def descend(
    parameters: FloatArray,
    gradient: Callable[[Rows], FloatArray],
    optimizer: GradientDescent,
    *,
    n_rows: int,
    epochs: int,
    batch_size: int | None = None,
    random_state: Seed = None,
) -> Iterator[int]:
    """Train ``parameters`` in place, yielding the epoch's number (from 1) after each epoch.

    ``gradient(rows)`` is the gradient at the current parameters, averaged over those rows of the
    data. ``batch_size=None`` is full-batch descent and 1 is online; rows are shuffled each epoch.
    """
    check_count("epochs", epochs)
    if batch_size is not None:
        check_count("batch_size", batch_size)
    rng = np.random.default_rng(random_state)
    for epoch in range(1, epochs + 1):
        with np.errstate(over="ignore", invalid="ignore"):
            for rows in _batches(n_rows, batch_size, rng):
                optimizer.step(parameters, gradient(rows))
        if not np.isfinite(parameters).all():
            raise diverged(epoch, optimizer.learning_rate)
        yield epoch


def _batches(n_rows: int, batch_size: int | None, rng: np.random.Generator) -> list[Rows]:
    if batch_size is None or batch_size >= n_rows:
        return [slice(None)]
    order = rng.permutation(n_rows)
    return [order[start : start + batch_size] for start in range(0, n_rows, batch_size)]
