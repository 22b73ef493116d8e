"""Networks for regression and for classification."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import validate_data

from mlfound_utils.arrays import FloatArray, nonzero
from mlfound_utils.losses import Loss, SquaredLoss, class_probabilities, cross_entropy
from mlfound_utils.neural.training import MLP, Data
from mlfound_utils.validation import classification_data, regression_data


class MLPRegressor(MultiOutputMixin, RegressorMixin, MLP):
    """A ``Network``, kept as ``network_``, that minimises the mean of ½‖y − t‖².

    It scales nothing, so standardise the inputs and targets. ``optimizer`` is ``"sgd"``,
    ``"momentum"`` or ``"adam"``; ``batch_size=None`` is full-batch descent and 1 is online.

    ``weight_decay``, one λ or one per layer, adds ½λ‖W‖² to the mean loss and leaves the biases
    out, (3.60). ``tangent_penalty`` weighs the mean of (3.65). ``dropout`` acts on hidden units.
    ``early_stopping`` ends training once the validation loss has not improved for ``patience``
    epochs, and restores the weights of ``best_epoch_``. ``progress=None`` shows a bar if training
    is long.

    ``loss_curve_`` (without penalties) and ``score_curve_`` (R²) hold a value for the start and
    for each epoch, as do ``validation_loss_curve_`` and ``validation_score_curve_``, or ``None``.
    """

    def predict(self, X: ArrayLike) -> FloatArray:
        """The network's outputs."""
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
        return float(np.mean(np.where(spreads > 0, 1 - errors / nonzero(spreads), errors == 0)))

    def _constant_outputs(self, mean_target: FloatArray) -> FloatArray:
        return mean_target


class MLPClassifier(ClassifierMixin, MLP):
    """A ``Network`` that minimises the mean cross-entropy: binary for two classes, else softmax.

    Its settings and curves are those of ``MLPRegressor``, with accuracy as the score. Tangent
    propagation acts on the logits.
    """

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """p(k | x), one column per class."""
        return class_probabilities(self._outputs(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class."""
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
            return float(np.mean((outputs > 0) == targets))
        return float(np.mean(outputs.argmax(axis=1) == targets.argmax(axis=1)))

    def _constant_outputs(self, mean_target: FloatArray) -> FloatArray:
        shares = mean_target.clip(1e-9, 1 - 1e-9)
        return logit(shares) if len(shares) == 1 else np.log(shares)
