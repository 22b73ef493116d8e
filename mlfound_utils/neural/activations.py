"""Activation functions, each beside its derivatives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import erf, expit

from mlfound_utils.arrays import FloatArray
from mlfound_utils.validation import check_choice


@dataclass(frozen=True)
class Activation:
    """An activation h of your own, for a network or its kernels. Each part acts entry by entry.

    Args:
        function: The function h.
        derivative: h′.
        second_derivative: h″, which only tangent propagation and the exact Hessian need.

    >>> import numpy as np
    >>> from mlfound_utils.neural import Activation, Network
    >>> Network([1, 8, 1], Activation(np.sin, np.cos))([[0.0], [1.0]]).shape
    (2, 1)
    """

    function: Callable[[FloatArray], FloatArray]
    derivative: Callable[[FloatArray], FloatArray]
    second_derivative: Callable[[FloatArray], FloatArray] | None = None


ACTIVATIONS = {
    "sigmoid": Activation(
        expit,
        lambda a: 0.25 - (expit(a) - 0.5) ** 2,
        lambda a: expit(a) * expit(-a) * (1 - 2 * expit(a)),
    ),
    "tanh": Activation(
        np.tanh,
        lambda a: 1 - np.tanh(a) ** 2,
        lambda a: 2 * np.tanh(a) * (np.tanh(a) ** 2 - 1),
    ),
    "relu": Activation(
        lambda a: np.maximum(a, 0.0),
        lambda a: (a > 0).astype(np.float64),
        np.zeros_like,
    ),
    "erf": Activation(
        erf,
        lambda a: 2 / np.sqrt(np.pi) * np.exp(-(a**2)),
        lambda a: -4 / np.sqrt(np.pi) * a * np.exp(-(a**2)),
    ),
}


def as_activation(activation: str | Activation) -> Activation:
    if isinstance(activation, Activation):
        return activation
    check_choice("activation", activation, ACTIVATIONS)
    return ACTIVATIONS[activation]
