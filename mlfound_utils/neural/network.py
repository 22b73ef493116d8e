"""The fully connected network (§3.1), and backpropagation (§3.2)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlfound_utils.arrays import FloatArray, Seed, blocks, centre
from mlfound_utils.estimator import warn, warn_of_unequal_units
from mlfound_utils.neural.activations import Activation, as_activation
from mlfound_utils.validation import as_finite, check_choice, check_count, check_positive


class Trace(NamedTuple):
    """A forward pass, as lists of arrays with a row for each example.

    Attributes:
        inputs: Each layer's inputs z.
        activations: Each layer's a = Wz + b, before h is applied.
        masks: Each hidden layer's dropout factors, or none if there was no dropout.
    """

    inputs: list[FloatArray]
    activations: list[FloatArray]
    masks: list[FloatArray]

    @property
    def outputs(self) -> FloatArray:
        """The last layer's a, ``(n, K)``."""
        return self.activations[-1]


class Network:
    """Random layers a = Wz + b, with z = h(a) between them and nothing after the last.

    Args:
        widths: The number of units in each layer, from the d inputs to the K outputs.
        activation: h: ``"relu"``, ``"tanh"``, ``"sigmoid"``, ``"erf"`` or an ``Activation``.
        initialization: ``"fan-in"`` draws W and b from N(0, 1/n) in a layer with n inputs, and
            ``"normal"`` from N(0, 1).
        parametrization: ``"standard"``, or ``"ntk"`` for layers a = σ_w Wz/√n + βb, whose W and b
            always come from N(0, 1).
        weight_scale: σ_w. In a standard network it multiplies the initial W, and not b.
        bias_scale: β, which only ``"ntk"`` uses.
        random_state: The seed of the draw.

    Attributes:
        parameters: All P parameters in one vector, each layer's W and then its b. Train it in
            place: ``weights`` and ``biases`` are views of it.

    >>> from mlfound_utils.neural import Network
    >>> network = Network([2, 8, 1], "tanh", random_state=0)
    >>> X, t = [[0.0, 1.0], [1.0, 0.0]], [[1.0], [-1.0]]
    >>> for _ in range(200):
    ...     trace = network.forward(network.check_inputs(X))
    ...     network.parameters -= 0.1 * network.gradient(trace, trace.outputs - t)
    >>> network(X).round(2).tolist()
    [[1.0], [-1.0]]
    """

    def __init__(
        self,
        widths: Sequence[int],
        activation: str | Activation = "relu",
        *,
        initialization: str = "fan-in",
        parametrization: str = "standard",
        weight_scale: float = 1.0,
        bias_scale: float = 0.1,
        random_state: Seed = None,
    ) -> None:
        if np.ndim(widths) != 1 or len(widths) < 2:
            raise ValueError(f"widths must list the input and output at least; got {widths!r}.")
        for width in widths:
            check_count("each of the widths", width)
        as_activation(activation)
        check_choice("initialization", initialization, ("fan-in", "normal"))
        check_choice("parametrization", parametrization, ("standard", "ntk"))
        check_positive("weight_scale", weight_scale)
        check_positive("bias_scale", bias_scale, or_zero=True)
        self.widths, self.activation = tuple(map(int, widths)), activation
        ntk = parametrization == "ntk"
        self.weight_scales = [weight_scale * n**-0.5 if ntk else 1.0 for n in self.widths[:-1]]
        self.bias_scale = bias_scale if ntk else 1.0
        size = count_parameters(self.widths)
        self.parameters = np.random.default_rng(random_state).standard_normal(size)
        if not ntk:
            for weights, biases in self.layers(self.parameters):
                shrink = np.sqrt(weights.shape[1]) if initialization == "fan-in" else 1.0
                weights /= shrink / weight_scale
                biases /= shrink

    @property
    def weights(self) -> list[FloatArray]:
        """Each layer's matrix W, with one row per unit."""
        return [weights for weights, _ in self.layers(self.parameters)]

    @property
    def biases(self) -> list[FloatArray]:
        """Each layer's vector b."""
        return [biases for _, biases in self.layers(self.parameters)]

    def layers(self, flat: FloatArray) -> list[tuple[FloatArray, FloatArray]]:
        """Each layer's views (W, b) of ``flat``, a vector like ``parameters`` or their gradient."""
        views, start = [], 0
        for fan_in, width in pairwise(self.widths):
            end = start + width * fan_in
            views.append((flat[start:end].reshape(width, fan_in), flat[end : end + width]))
            start = end + width
        return views

    def __call__(self, X: ArrayLike) -> FloatArray:
        """The outputs ``(n, K)`` at inputs ``X`` ``(n, d)``."""
        inputs = self.check_inputs(X)
        return np.vstack([self.forward(inputs[rows]).outputs for rows in blocks(len(inputs), 256)])

    def check_inputs(self, X: ArrayLike) -> FloatArray:
        """``X`` as an array of finite floats ``(n, d)``, or an error."""
        inputs = as_finite("X", X)
        if inputs.shape[1:] != self.widths[:1]:
            raise ValueError(f"X must have shape (n, {self.widths[0]}); got {inputs.shape}.")
        return inputs

    def forward(self, X: FloatArray, *, dropout: float = 0.0, random_state: Seed = None) -> Trace:
        """The forward pass at an array ``X`` ``(n, d)``, which is not checked.

        ``dropout`` silences each hidden unit with that probability, seeded by ``random_state``,
        and scales the others up so that their mean is unchanged.
        """
        h = as_activation(self.activation).function
        rng = np.random.default_rng(random_state) if dropout else None
        trace, z = Trace([], [], []), X
        for (W, b), scale in zip(self.layers(self.parameters), self.weight_scales):
            if trace.activations:
                z = h(trace.activations[-1])
                if rng is not None:
                    mask = np.where(rng.random(z.shape) < dropout, 0.0, 1 / (1 - dropout))
                    trace.masks.append(mask)
                    z = mask * z
            trace.inputs.append(z)
            trace.activations.append(z @ W.T * scale + self.bias_scale * b)
        return trace

    def backward(self, trace: Trace, errors: FloatArray) -> list[FloatArray]:
        """Each layer's δ = ∂E/∂a for a ``trace``, from ``errors`` = ∂E/∂outputs ``(..., n, K)``."""
        slope, weights = as_activation(self.activation).derivative, self.weights
        deltas = [errors]
        for layer in reversed(range(1, len(weights))):
            back = self.weight_scales[layer] * deltas[0] @ weights[layer]
            delta = back * slope(trace.activations[layer - 1])
            deltas.insert(0, delta * trace.masks[layer - 1] if trace.masks else delta)
        return deltas

    def gradient(self, trace: Trace, errors: FloatArray) -> FloatArray:
        """∂E/∂parameters summed over the rows of a ``trace``, from ``errors`` = ∂E/∂outputs."""
        parts = []
        for z, delta, scale in zip(trace.inputs, self.backward(trace, errors), self.weight_scales):
            parts += [(scale * delta).T @ z, self.bias_scale * delta.sum(axis=0)]
        return np.concatenate(parts, axis=None)

    def sensitivities(self, X: ArrayLike) -> tuple[list[FloatArray], list[FloatArray]]:
        """At ``X``, each layer's inputs ``(n, fan_in)`` and its ∂outputs/∂a ``(K, n, width)``."""
        trace = self.forward(self.check_inputs(X))
        n_rows, n_outputs = trace.outputs.shape
        return trace.inputs, self.backward(trace, np.eye(n_outputs)[:, None].repeat(n_rows, axis=1))

    def jacobian(self, X: ArrayLike) -> FloatArray:
        """The derivative of each output in each parameter, at each row of ``X``: ``(n, K, P)``."""
        parts = []
        for z, delta, scale in zip(*self.sensitivities(X), self.weight_scales):
            delta = delta.swapaxes(0, 1)
            outer = delta[..., None] * (scale * z)[:, None, None, :]
            parts += [outer.reshape(*delta.shape[:2], -1), self.bias_scale * delta]
        return np.concatenate(parts, axis=-1)


def count_parameters(widths: Sequence[int]) -> int:
    return sum((int(fan_in) + 1) * int(width) for fan_in, width in pairwise(widths))


def layer_widths(n_inputs: int, hidden_widths: Sequence[int], n_outputs: int) -> list[int]:
    if np.ndim(hidden_widths) != 1:
        raise ValueError(f"hidden_widths must be a list, such as (100,); got {hidden_widths!r}.")
    for width in hidden_widths:
        check_count("each of hidden_widths", width)
    return [n_inputs, *hidden_widths, n_outputs]


def warn_unless_standard(inputs: FloatArray, targets: FloatArray) -> None:
    """A network's initial weights and its steps are made for data of size about 1."""
    warn_of_unequal_units(inputs, "A network")
    for name, values in (("inputs", centre(inputs)[0]), ("targets", centre(targets)[0])):
        if values.std(axis=0).max() > 100 or 0 < np.ptp(values) < 0.01:
            warn(f"A network expects {name} of size about 1, and these are not. Standardise them.")
