"""Derivatives of backpropagation itself: tangent propagation (§3.3) and the Hessian (§3.4).

Both follow Pearlmutter (1994): nudge the inputs or the parameters in one direction, and carry the
rate of change of every quantity through the forward pass and the backward pass.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from mlfound_utils.arrays import FloatArray
from mlfound_utils.neural.activations import as_activation
from mlfound_utils.neural.network import Network, Trace
from mlfound_utils.validation import as_finite


def tangent_penalty(
    network: Network, X: ArrayLike, tangents: ArrayLike
) -> tuple[float, FloatArray]:
    """Ω = ½ Σ ‖Jτ‖² over the rows of ``X``, and its gradient ``(P,)`` in the parameters.

    J is the Jacobian of the outputs of ``network`` in its inputs, so Ω is small if they change
    little along τ. ``tangents`` holds one τ for each row, ``(n, d)``, or m of them, ``(n, m, d)``.
    """
    inputs = network.check_inputs(X)
    directions = as_tangents(tangents, inputs)
    trace = network.forward(inputs.repeat(directions.shape[1], axis=0))
    still = np.zeros_like(network.parameters)
    rates = _forward_rates(network, trace, directions.reshape(-1, inputs.shape[1]), still)
    # ∇Ω is the rate of change, along τ, of the gradient of v·outputs, with v = Jτ held fixed.
    gradient = _gradient_rate(network, trace, rates, rates.outputs, 0 * rates.outputs, still)
    return 0.5 * float(np.sum(rates.outputs**2)), gradient


def squared_error_hessian(network: Network, X: ArrayLike, targets: ArrayLike) -> FloatArray:
    """The exact Hessian ``(P, P)`` of the sum ½ Σ ‖y − t‖² in the parameters of ``network``.

    y is its output at each row of ``X`` ``(n, d)``, and t that row of ``targets`` ``(n, K)``.
    """
    trace = network.forward(network.check_inputs(X))
    t, shape = as_finite("targets", targets), trace.outputs.shape
    if t.size != trace.outputs.size or np.squeeze(t).shape not in (shape, (t.size,), ()):
        raise ValueError(f"targets must have shape {shape}; got {t.shape}.")
    errors = trace.outputs - t.reshape(shape)
    hessian = np.eye(len(network.parameters))
    for row in hessian:
        rates = _forward_rates(network, trace, np.zeros_like(trace.inputs[0]), row)
        row[:] = _gradient_rate(network, trace, rates, errors, rates.outputs, row)
    return (hessian + hessian.T) / 2


def as_tangents(tangents: ArrayLike, inputs: FloatArray) -> FloatArray:
    """Validated tangents, as ``(n, m, d)``."""
    directions, (n, d) = as_finite("tangents", tangents), inputs.shape
    if directions.ndim not in (2, 3) or (len(directions), directions.shape[-1]) != (n, d):
        raise ValueError(f"tangents must be ({n}, {d}) or ({n}, m, {d}); got {directions.shape}.")
    return directions.reshape(n, -1, d)


def _forward_rates(
    network: Network, trace: Trace, input_rate: FloatArray, parameter_rate: FloatArray
) -> Trace:
    derivative = as_activation(network.activation).derivative
    rates, z_rate = Trace([], [], []), input_rate
    for layer, (weight_rate, bias_rate) in enumerate(network.layers(parameter_rate)):
        if layer:
            z_rate = derivative(trace.activations[layer - 1]) * rates.activations[-1]
        product = z_rate @ network.weights[layer].T + trace.inputs[layer] @ weight_rate.T
        rates.inputs.append(z_rate)
        rates.activations.append(
            network.weight_scales[layer] * product + network.bias_scale * bias_rate
        )
    return rates


def _gradient_rate(
    network: Network,
    trace: Trace,
    rates: Trace,
    delta: FloatArray,
    delta_rate: FloatArray,
    parameter_rate: FloatArray,
) -> FloatArray:
    """The rate of change of ``network.gradient(trace, delta)``, by the product rule."""
    activation, result = as_activation(network.activation), np.empty_like(network.parameters)
    if activation.second_derivative is None:
        raise ValueError("This needs the second_derivative of the activation; supply it.")
    for layer, (weights, biases) in reversed(list(enumerate(network.layers(result)))):
        scale = network.weight_scales[layer]
        weights[:] = scale * (delta_rate.T @ trace.inputs[layer] + delta.T @ rates.inputs[layer])
        biases[:] = network.bias_scale * delta_rate.sum(axis=0)
        if layer:
            W, W_rate = network.weights[layer], network.layers(parameter_rate)[layer][0]
            a, a_rate = trace.activations[layer - 1], rates.activations[layer - 1]
            back, back_rate = scale * delta @ W, scale * (delta_rate @ W + delta @ W_rate)
            slope = activation.derivative(a)
            delta = back * slope
            delta_rate = back_rate * slope + back * activation.second_derivative(a) * a_rate
    return result
