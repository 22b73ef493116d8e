"""The fully connected network (§3.1), and backpropagation (§3.2)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlfound_utils.arrays import FloatArray, Seed, centre
from mlfound_utils.estimator import warn, warn_of_unequal_units
from mlfound_utils.neural.activations import Activation, as_activation
from mlfound_utils.validation import check_choice, check_count, check_positive

BLOCK_ROWS = 128


class Trace(NamedTuple):
    """A forward pass: each layer's inputs z and its pre-activations a, one row per example."""

    inputs: list[FloatArray]
    activations: list[FloatArray]
    #: The dropout factor of each hidden unit, if there was dropout.
    masks: list[FloatArray]

    @property
    def outputs(self) -> FloatArray:
        return self.activations[-1]


class Network:
    """Layers a = Wz + b, with z = h(a) between them and nothing after the last.

    ``widths`` counts the units from the input to the output. ``initialization="fan-in"`` draws
    weights and biases from N(0, 1/n) in a layer with n inputs, and ``"normal"`` from N(0, 1).
    ``parametrization="ntk"`` makes the layers a = Wz/√n + βb of (4.80), always from N(0, 1), where
    β is ``bias_scale``.

    ``weight_scale`` is a factor σ_w on every layer's weights, and not on its biases. It multiplies
    the initial W, or under ``"ntk"`` stands in the formula, a = σ_w Wz/√n + βb.

    ``parameters`` is one flat vector, and ``weights`` and ``biases`` are views of it.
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
        self._views = self.layers(self.parameters)
        if not ntk:
            for weights, biases in self._views:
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
        """Views (W, b) of a vector laid out like ``parameters``, such as a gradient."""
        views, start = [], 0
        for fan_in, width in pairwise(self.widths):
            end = start + width * fan_in
            views.append((flat[start:end].reshape(width, fan_in), flat[end : end + width]))
            start = end + width
        return views

    def _own_layers(self) -> list[tuple[FloatArray, FloatArray]]:
        # Copying the network, or assigning to its parameters, parts the views from them.
        if self._views[0][0].base is not self.parameters:
            self._views = self.layers(self.parameters)
        return self._views

    def __call__(self, X: ArrayLike) -> FloatArray:
        """The outputs ``(n, K)`` at inputs ``(n, d)``."""
        inputs = self.check_inputs(X)
        # Blocks bound the memory, and stay in the processor's cache.
        starts = range(0, max(len(inputs), 1), BLOCK_ROWS)
        return np.vstack([self.forward(inputs[row : row + BLOCK_ROWS]).outputs for row in starts])

    def check_inputs(self, X: ArrayLike) -> FloatArray:
        inputs = np.asarray(X, dtype=np.float64)
        if inputs.shape[1:] != self.widths[:1]:
            raise ValueError(f"X must have shape (n, {self.widths[0]}); got {inputs.shape}.")
        if not np.isfinite(inputs).all():
            raise ValueError("X contains NaN or infinity.")
        return inputs

    def forward(self, X: FloatArray, *, dropout: float = 0.0, random_state: Seed = None) -> Trace:
        """The forward pass, keeping each layer's ``inputs`` and ``activations``, and ``outputs``.

        ``dropout`` silences each hidden unit with that probability, and scales the others up so
        that their mean is unchanged. For speed, ``X`` is not checked.
        """
        function = as_activation(self.activation).function
        rng = np.random.default_rng(random_state) if dropout else None
        trace, z = Trace([], [], []), X
        for (weights, biases), scale in zip(self._own_layers(), self.weight_scales):
            if trace.activations:
                z = function(trace.activations[-1])
                if rng is not None:
                    trace.masks.append((rng.random(z.shape) >= dropout) / (1 - dropout))
                    z = z * trace.masks[-1]
            a = _scaled(z.dot(weights.T), scale)
            a += _scaled(biases, self.bias_scale)
            trace.inputs.append(z)
            trace.activations.append(a)
        return trace

    def backward(self, trace: Trace, errors: FloatArray) -> list[FloatArray]:
        """Each layer's δ = ∂E/∂a, from the last layer's ``errors`` ``(..., n, K)``."""
        derivative, layers = as_activation(self.activation).derivative, self._own_layers()
        deltas = [errors]
        for layer in range(len(layers) - 1, 0, -1):
            delta = _scaled(deltas[0], self.weight_scales[layer]) @ layers[layer][0]
            delta *= derivative(trace.activations[layer - 1])
            if trace.masks:
                delta *= trace.masks[layer - 1]
            deltas.insert(0, delta)
        return deltas

    def gradient(self, trace: Trace, errors: FloatArray) -> FloatArray:
        """∂E/∂parameters summed over the rows, given ``errors`` = ∂E/∂outputs ``(n, K)``."""
        gradient, ones = np.empty_like(self.parameters), np.ones(len(errors))
        for (weights, biases), scale, z, delta in zip(
            self.layers(gradient), self.weight_scales, trace.inputs, self.backward(trace, errors)
        ):
            np.dot(_scaled(delta, scale).T, z, out=weights)
            biases[:] = _scaled(ones.dot(delta), self.bias_scale)
        return gradient

    def sensitivities(self, X: ArrayLike) -> tuple[list[FloatArray], list[FloatArray]]:
        """Each layer's inputs ``(n, fan_in)``, and its ∂outputs/∂a ``(K, n, width)``."""
        trace = self.forward(self.check_inputs(X))
        n_rows, n_outputs = trace.outputs.shape
        return trace.inputs, self.backward(trace, np.eye(n_outputs)[:, None].repeat(n_rows, axis=1))

    def jacobian(self, X: ArrayLike) -> FloatArray:
        """The per-example gradients ``(n, K, P)`` of each output in each parameter."""
        blocks = []
        for z, delta, scale in zip(*self.sensitivities(X), self.weight_scales):
            delta = delta.swapaxes(0, 1)
            outer = delta[..., None] * (scale * z)[:, None, None, :]
            blocks += [outer.reshape(*delta.shape[:2], -1), self.bias_scale * delta]
        return np.concatenate(blocks, axis=-1)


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


def _scaled(values: FloatArray, scale: float) -> FloatArray:
    # On small batches, even multiplying by one takes a noticeable share of the time.
    return values if scale == 1 else scale * values
