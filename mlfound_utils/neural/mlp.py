"""Networks for regression and for classification."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import validate_data
from tqdm.auto import tqdm

from mlfound_utils.arrays import FloatArray, Seed, nonzero
from mlfound_utils.estimator import all_or_nothing, warn
from mlfound_utils.losses import Loss, SquaredLoss, class_probabilities, cross_entropy
from mlfound_utils.neural.activations import Activation
from mlfound_utils.neural.network import (
    Network,
    count_parameters,
    layer_widths,
    warn_unless_standard,
)
from mlfound_utils.neural.objective import Objective
from mlfound_utils.neural.second_order import as_tangents
from mlfound_utils.neural.training import Data, train
from mlfound_utils.optimizers import Adam, GradientDescent, Momentum, descend
from mlfound_utils.validation import (
    check_choice,
    check_count,
    check_fraction,
    check_positive,
    classification_data,
    new_inputs,
    regression_data,
)

#: Training keeps several copies of the parameters, here of 3.2 GB each.
MAX_PARAMETERS = 400_000_000

SETTINGS = """It scales nothing, so standardise the data.

    Args:
        hidden_widths: The number of units in each hidden layer.
        activation, initialization, parametrization, bias_scale: As in ``Network``.
        optimizer: ``"sgd"``, ``"momentum"`` or ``"adam"``.
        learning_rate: The optimiser's η.
        batch_size: The rows in each step: ``None`` for all, 1 for online descent.
        epochs: The number of passes over the rows.
        momentum: μ, which only ``"momentum"`` uses.
        weight_decay: λ, or one for each layer. It adds ½λ‖W‖² to the **mean** loss and leaves the
            biases out, so it matches a linear model's ``penalty`` at λ = penalty / N.
        dropout: The probability that a step silences each hidden unit.
        tangent_penalty: The weight of the mean of ½‖Jτ‖², for the ``tangents`` given to ``fit``.
        early_stopping: Whether to stop by the validation loss, and go back to its least value.
        patience: The epochs for which early stopping waits for that loss to fall.
        validation_fraction: The share of rows that it sets aside if ``fit`` gets no ``validation``.
        progress: Whether to show a bar; ``None`` does if training is long.
        random_state: The seed of the initial weights, the batches, the dropout and the split.

    Attributes:
        network_: The trained ``Network``.
        loss_curve_, score_curve_: The mean loss without penalties, and ``score``, on the training
            rows at the start and after each epoch.
        validation_loss_curve_, validation_score_curve_: The same on validation rows, or ``None``.
        best_epoch_: The epoch whose weights were kept: without early stopping, the last."""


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

        Args:
            X: The inputs, ``(N, d)``.
            y: The labels or targets, ``(N,)``; a regressor also takes ``(N, K)``.
            validation: A pair (X, y) to follow during training, and to stop early by.
            tangents: The directions, ``(N, d)`` or ``(N, m, d)``, along which ``tangent_penalty``
                asks the outputs not to change.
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
        held_out = None if validation is None else self._validation_data(*validation)
        rows = np.arange(len(inputs))
        if self.early_stopping and held_out is None:
            held, rows = self._split(rng.permutation(rows))
            held_out = inputs[held], targets[held]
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
        self._train(objective, held_out)
        self._warn_of_a_poor_fit(objective)
        return self

    def _train(self, objective: Objective, held_out: Data | None) -> None:
        n_rows = len(objective.inputs)
        epochs = descend(
            self.network_.parameters,
            objective.gradient,
            self._optimizer(),
            n_rows=n_rows,
            epochs=self.epochs,
            batch_size=self.batch_size,
            limit=1e6 * (1 + np.abs(objective.targets).max()),
            random_state=objective.rng,
        )
        shown = tqdm(epochs, total=self.epochs, unit="epoch", disable=self._quiet(n_rows))
        patience = self.patience if self.early_stopping else None
        history = train(objective, shown, self._score, held_out, patience)
        self.best_epoch_ = history.best_epoch
        self.loss_curve_, self.score_curve_ = np.array(history.training)
        losses, scores = np.array(history.validation)
        self.validation_loss_curve_ = losses if held_out else None
        self.validation_score_curve_ = scores if held_out else None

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


class MLPRegressor(MultiOutputMixin, RegressorMixin, MLP):
    __doc__ = f"""A fully connected network that minimises the mean of ½‖f(x) − y‖².

    {SETTINGS}

    >>> from mlfound_utils.neural import MLPRegressor
    >>> model = MLPRegressor(learning_rate=0.01, epochs=500, random_state=0)
    >>> model.fit([[-1], [0], [1]], [2, 1, 2]).predict([[0], [1]]).round(1)
    array([1., 2.])
    """

    def predict(self, X: ArrayLike) -> FloatArray:
        """The network's outputs at ``X`` ``(n, d)``, shaped like the targets."""
        return self._outputs(X).reshape(-1, *self._target_shape)

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Loss, FloatArray, FloatArray]:
        inputs, targets = regression_data(self, X, y, multi_output=True)
        self._target_shape = targets.shape[1:]
        return SquaredLoss(), inputs, targets.reshape(len(inputs), -1)

    def _validation_data(self, X: ArrayLike, y: ArrayLike) -> Data:
        inputs, targets = regression_data(self, X, y, multi_output=True, reset=False)
        if targets[0].size != self.network_.widths[-1]:
            raise ValueError("The validation targets must have as many columns as y.")
        return inputs, targets.reshape(len(inputs), -1)

    def _score(self, outputs: FloatArray, targets: FloatArray) -> float:
        """R² as ``score`` has it: averaged over the outputs, and 0 or 1 for a constant one."""
        spreads = np.sum((targets - targets.mean(axis=0)) ** 2, axis=0)
        errors = np.sum((outputs - targets) ** 2, axis=0)
        if_constant = np.where(errors == 0, 1.0, 0.0)
        return float(np.mean(np.where(spreads > 0, 1 - errors / nonzero(spreads), if_constant)))

    def _constant_outputs(self, mean_target: FloatArray) -> FloatArray:
        return mean_target


class MLPClassifier(ClassifierMixin, MLP):
    __doc__ = f"""A fully connected network that minimises the mean cross-entropy, −ln p(y | x).

    It has one output, the log-odds, for two classes, and for more a score for each, whose softmax
    is p(k | x). {SETTINGS}
        classes_: The K labels, sorted.

    >>> from mlfound_utils.neural import MLPClassifier
    >>> X, xor = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [0, 1, 1, 0]
    >>> MLPClassifier(random_state=0).fit(X, xor).predict(X)
    array([0, 1, 1, 0])
    """

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """p(k | x) for each row of ``X``, ``(n, K)``."""
        return class_probabilities(self._outputs(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class for each row of ``X``."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Loss, FloatArray, FloatArray]:
        inputs, self.classes_, labels = classification_data(self, X, y)
        loss, targets = cross_entropy(labels, len(self.classes_))
        return loss, inputs, targets

    def _validation_data(self, X: ArrayLike, y: ArrayLike) -> Data:
        inputs, labels = validate_data(self, X, y, dtype=np.float64, reset=False)
        if unseen := set(labels.tolist()) - set(self.classes_.tolist()):
            raise ValueError(f"The validation data hold classes that y lacks: {sorted(unseen)}.")
        return inputs, cross_entropy(self.classes_.searchsorted(labels), len(self.classes_))[1]

    def _score(self, outputs: FloatArray, targets: FloatArray) -> float:
        if outputs.shape[1] == 1:
            return float(np.mean((outputs > 0) == (targets == 1)))
        return float(np.mean(outputs.argmax(axis=1) == targets.argmax(axis=1)))

    def _constant_outputs(self, mean_target: FloatArray) -> FloatArray:
        shares = mean_target.clip(1e-9, 1 - 1e-9)
        return logit(shares) if len(shares) == 1 else np.log(shares)
