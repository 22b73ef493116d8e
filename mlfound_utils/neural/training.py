"""The loop that trains a network (§3.2), with early stopping (§3.3)."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from mlfound_utils.arrays import FloatArray
from mlfound_utils.neural.objective import Objective

Data = tuple[FloatArray, FloatArray]


class Curves(NamedTuple):
    """On one data set, at the start and after each epoch."""

    losses: list[float]
    scores: list[float]


class History(NamedTuple):
    training: Curves
    validation: Curves
    best_epoch: int


def train(
    objective: Objective,
    epochs: Iterable[int],
    score: Callable[[FloatArray, FloatArray], float],
    held_out: Data | None,
    patience: int | None,
) -> History:
    """Follow the ``epochs`` of a descent, which changes the network in place.

    With a ``patience``, stop once the loss on ``held_out`` has not fallen for so many epochs, and
    go back to the weights at which it was least.
    """
    network, training, validation = objective.network, Curves([], []), Curves([], [])

    def record(curves: Curves, inputs: FloatArray, targets: FloatArray) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            outputs = network(inputs)
            curves.losses.append(objective.loss.value(outputs, targets))
            curves.scores.append(score(outputs, targets))

    best_epoch, best_parameters = 0, network.parameters.copy()
    for epoch in chain([0], epochs):
        record(training, objective.inputs, objective.targets)
        if held_out is not None:
            record(validation, *held_out)
        if patience is None or validation.losses[epoch] < validation.losses[best_epoch]:
            best_epoch, best_parameters = epoch, network.parameters.copy()
        elif epoch - best_epoch >= patience:
            break
    network.parameters[:] = best_parameters
    return History(training, validation, best_epoch)
