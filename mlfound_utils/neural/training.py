"""Training a network by first-order descent (§3.2), with early stopping (§3.3)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from tqdm.auto import tqdm

from mlfound_utils.arrays import FloatArray, Seed
from mlfound_utils.estimator import all_or_nothing, warn
from mlfound_utils.losses import Loss
from mlfound_utils.neural.activations import Activation
from mlfound_utils.neural.network import (
    Network,
    count_parameters,
    layer_widths,
    warn_unless_standard,
)
from mlfound_utils.neural.objective import Objective
from mlfound_utils.neural.second_order import as_tangents
from mlfound_utils.optimizers import Adam, GradientDescent, Momentum, descend, diverged
from mlfound_utils.validation import (
    check_choice,
    check_count,
    check_fraction,
    check_positive,
    new_inputs,
)

Data = tuple[FloatArray, FloatArray]

#: Training keeps several copies of the parameters, here of 3.2 GB each.
MAX_PARAMETERS = 400_000_000


class MLP(BaseEstimator):
    """The settings and the training that the regressor and the classifier share."""

    def __init__(
        self,
        *,
        hidden_widths: Sequence[int] = (100,),
        activation: str | Activation = "relu",
        optimizer: str = "adam",
        learning_rate: float = 1e-3,
        batch_size: int | None = 32,
        epochs: int = 100,
        momentum: float = 0.9,
        weight_decay: float | Sequence[float] = 0.0,
        dropout: float = 0.0,
        tangent_penalty: float = 0.0,
        early_stopping: bool = False,
        patience: int = 10,
        validation_fraction: float = 0.1,
        initialization: str = "fan-in",
        parametrization: str = "standard",
        bias_scale: float = 0.1,
        progress: bool | None = None,
        random_state: Seed = None,
    ) -> None:
        self.hidden_widths = hidden_widths
        self.activation = activation
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.epochs = epochs
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.dropout = dropout
        self.tangent_penalty = tangent_penalty
        self.early_stopping = early_stopping
        self.patience = patience
        self.validation_fraction = validation_fraction
        self.initialization = initialization
        self.parametrization = parametrization
        self.bias_scale = bias_scale
        self.progress = progress
        self.random_state = random_state

    @all_or_nothing
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        validation: tuple[ArrayLike, ArrayLike] | None = None,
        tangents: ArrayLike | None = None,
    ) -> Self:
        """Train a new network.

        ``validation`` is a pair (X, y) to follow during training; early stopping without it sets
        ``validation_fraction`` of the rows aside. ``tangents``, ``(n, d)`` or ``(n, m, d)``, are
        the directions along which ``tangent_penalty`` asks the outputs not to change.
        """
        self._check_settings(tangents)
        rng = np.random.default_rng(self.random_state)
        loss, inputs, targets = self._training_data(X, y)
        widths = layer_widths(inputs.shape[1], self.hidden_widths, targets.shape[1])
        if (size := count_parameters(widths)) > MAX_PARAMETERS:
            raise ValueError(
                f"The network has {size:,} parameters, and the limit is {MAX_PARAMETERS:,}. "
                "Lower hidden_widths."
            )
        self.network_ = Network(
            widths,
            self.activation,
            initialization=self.initialization,
            parametrization=self.parametrization,
            bias_scale=self.bias_scale,
            random_state=rng,
        )
        held_out = [] if validation is None else [self._validation_data(*validation)]
        rows = np.arange(len(inputs))
        if self.early_stopping and not held_out:
            held, rows = self._split(rng.permutation(rows))
            held_out = [(inputs[held], targets[held])]
        objective = Objective(
            self.network_,
            loss,
            inputs[rows],
            targets[rows],
            self._decays(),
            self.dropout,
            None if tangents is None else as_tangents(tangents, inputs)[rows],
            self.tangent_penalty,
            rng,
        )
        losses, scores = self._train(objective, held_out).T
        self.loss_curve_, self.score_curve_ = losses[0], scores[0]
        self.validation_loss_curve_ = losses[1] if held_out else None
        self.validation_score_curve_ = scores[1] if held_out else None
        self._warn_of_a_poor_fit(objective)
        return self

    def _train(self, objective: Objective, held_out: list[Data]) -> FloatArray:
        """Descend; return the loss and score of each data set at the start and after each epoch."""
        parameters, n_rows = self.network_.parameters, len(objective.inputs)
        data_sets = [(objective.inputs, objective.targets), *held_out]

        def measure(inputs: FloatArray, targets: FloatArray) -> tuple[float, float]:
            with np.errstate(over="ignore", invalid="ignore"):
                outputs = self.network_(inputs)
                return objective.loss.value(outputs, targets), self._score(outputs, targets)

        curves = [[measure(*data) for data in data_sets]]
        # Dead units can leave the loss finite after the weights have blown up, so watch both.
        most_loss, most_weight = 1e6 * (1 + curves[0][0][0]), 1e6 * (1 + abs(data_sets[0][1]).max())
        best, self.best_epoch_ = parameters.copy(), 0
        epochs = descend(
            parameters,
            objective.gradient,
            self._optimizer(),
            n_rows=n_rows,
            epochs=self.epochs,
            batch_size=self.batch_size,
            random_state=objective.rng,
        )
        for epoch in tqdm(epochs, total=self.epochs, unit="epoch", disable=self._quiet(n_rows)):
            curves.append([measure(*data) for data in data_sets])
            if not (curves[-1][0][0] < most_loss and abs(parameters).max() < most_weight):
                raise diverged(epoch, self.learning_rate)
            if not self.early_stopping or curves[-1][1][0] < curves[self.best_epoch_][1][0]:
                best[:], self.best_epoch_ = parameters, epoch
            elif epoch - self.best_epoch_ >= self.patience:
                break
        parameters[:] = best
        return np.array(curves)

    def _warn_of_a_poor_fit(self, objective: Objective) -> None:
        warn_unless_standard(objective.inputs, objective.targets)
        targets = objective.targets
        constant = np.broadcast_to(self._constant_outputs(targets.mean(axis=0)), targets.shape)
        # On targets that are noise, early stopping rightly ends near the constant.
        allowed = (1.5 if self.early_stopping else 0.99) * objective.loss.value(constant, targets)
        if self.loss_curve_[self.best_epoch_] > allowed and np.ptp(targets, axis=0).any():
            warn(
                "The network fits its training data no better than a constant does. Standardise "
                "the inputs and targets, raise epochs, or change learning_rate."
            )

    def _check_settings(self, tangents: ArrayLike | None) -> None:
        check_choice("optimizer", self.optimizer, ("sgd", "momentum", "adam"))
        check_count("epochs", self.epochs)
        check_count("patience", self.patience)
        if self.batch_size is not None:
            check_count("batch_size", self.batch_size)
        check_fraction("dropout", self.dropout, or_zero=True)
        check_fraction("validation_fraction", self.validation_fraction)
        check_positive("tangent_penalty", self.tangent_penalty, or_zero=True)
        if self.tangent_penalty and tangents is None:
            raise ValueError("tangent_penalty needs the directions: call fit(X, y, tangents=...).")

    def _optimizer(self) -> GradientDescent:
        if self.optimizer == "momentum":
            return Momentum(self.learning_rate, self.momentum)
        return (Adam if self.optimizer == "adam" else GradientDescent)(self.learning_rate)

    def _decays(self) -> list[float]:
        n_layers, given = len(self.network_.weights), np.array(self.weight_decay, dtype=object)
        if given.shape not in ((), (n_layers,)):
            raise ValueError(
                f"weight_decay must be one number, or one for each of {n_layers} layers."
            )
        for decay in given.flat:
            check_positive("weight_decay", decay, or_zero=True)
        return np.broadcast_to(given, n_layers).tolist()

    def _split(self, rows: NDArray[Any]) -> list[NDArray[Any]]:
        n_held = int(np.ceil(self.validation_fraction * len(rows)))
        if n_held >= len(rows):
            raise ValueError(f"validation_fraction leaves none of {len(rows)} samples to train on.")
        return np.split(rows, [n_held])

    def _quiet(self, n_rows: int) -> bool:
        if self.progress is not None:
            return not self.progress
        # Judged by the work (about five seconds) and not the clock, so that output is repeatable.
        steps = n_rows / (self.batch_size or n_rows)
        return self.epochs * (n_rows * self.network_.parameters.size + 2e5 * steps) < 1e10

    def _outputs(self, X: ArrayLike) -> FloatArray:
        inputs = new_inputs(self, X)
        return self.network_(inputs)

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Loss, FloatArray, FloatArray]:
        raise NotImplementedError

    def _validation_data(self, X: ArrayLike, y: ArrayLike) -> Data:
        raise NotImplementedError

    def _score(self, outputs: FloatArray, targets: FloatArray) -> float:
        raise NotImplementedError

    def _constant_outputs(self, mean_target: FloatArray) -> FloatArray:
        raise NotImplementedError
