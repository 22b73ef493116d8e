"""The two kernels of an infinitely wide network with layers a = σ_w Wz/√n + βb (§4.4)."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mlfound_utils.arrays import EPSILON, FloatArray, nonzero
from mlfound_utils.kernels.algebra import Kernel
from mlfound_utils.kernels.expectations import Moments, erf_moments, relu_moments, series_moments
from mlfound_utils.neural.activations import Activation, as_activation
from mlfound_utils.validation import check_count, check_positive


def _correlation(covariance: FloatArray, sd_x: FloatArray, sd_y: FloatArray) -> FloatArray:
    # The ReLU's angle turns a round-off of ε at ρ = ±1 into √ε, so round outwards and clip.
    return np.clip(covariance / np.outer(nonzero(sd_x) * (1 - 8 * EPSILON), nonzero(sd_y)), -1, 1)


class _WideNetworkKernel(Kernel):
    def __init__(
        self,
        *,
        hidden_layers: int = 1,
        activation: str | Activation = "relu",
        weight_scale: float = 1.0,
        bias_scale: float = 0.1,
        series_terms: int = 80,
    ) -> None:
        self.hidden_layers = hidden_layers
        self.activation = activation
        self.weight_scale = weight_scale
        self.bias_scale = bias_scale
        self.series_terms = series_terms

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"weight_scale": 1.0} | state)  # format 1 has no weight_scale

    def _recursion(self, X: FloatArray, Y: FloatArray) -> Moments:
        """The covariance Σ and the tangent kernel Θ, layer by layer."""
        check_count("hidden_layers", self.hidden_layers, minimum=0)
        check_positive("weight_scale", self.weight_scale)
        check_positive("bias_scale", self.bias_scale, or_zero=True)
        moments, gain, bias = self._moments(), self.weight_scale**2, self.bias_scale**2
        sigma = theta = gain * X / X.shape[1] @ Y.T + bias
        # The standard deviation √Σ(x, x) at each input: a column for X, and a row for Y.
        sd_x = np.sqrt(gain * np.mean(X**2, axis=1, keepdims=True) + bias)
        sd_y = np.sqrt(gain * np.mean(Y**2, axis=1) + bias)
        for _ in range(self.hidden_layers):
            products, slopes = moments(_correlation(sigma, sd_x, sd_y), sd_x, sd_y)
            sigma = gain * products + bias
            theta = gain * slopes * theta + sigma
            sd_x = np.sqrt(gain * moments(np.ones_like(sd_x), sd_x, sd_x)[0] + bias)
            sd_y = np.sqrt(gain * moments(np.ones_like(sd_y), sd_y, sd_y)[0] + bias)
        return sigma, theta

    def _moments(self) -> Callable[[FloatArray, FloatArray, FloatArray], Moments]:
        check_count("series_terms", self.series_terms)
        if self.activation in ("relu", "erf"):
            return relu_moments if self.activation == "relu" else erf_moments
        return partial(series_moments, as_activation(self.activation), self.series_terms)


class NNGP(_WideNetworkKernel):
    """The covariance Σ(x, x′) of an infinitely wide network's output at initialisation.

    Every layer is a = σ_w Wz/√n + βb, with W and b from N(0, 1). So Σ starts as σ_w² xᵀx′/d + β²,
    and each hidden layer sets Σ ← σ_w² E[h(u)h(v)] + β², for Gaussian u, v with the covariance Σ.

    Args:
        hidden_layers: The number of layers with an activation.
        activation: h. ``"relu"`` and ``"erf"`` have closed forms. ``"tanh"``, ``"sigmoid"`` or your
            own ``Activation`` take a Hermite series.
        weight_scale: σ_w. A deep ReLU network needs √2, or its inputs fade away.
        bias_scale: β.
        series_terms: The length of that series. It warns if it drops over 1e-4 of an expectation.
    """

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        return self._recursion(X, Y)[0]


class NTK(_WideNetworkKernel):
    """The neural tangent kernel Θ(x, x′) of an infinitely wide network, which governs its training.

    Θ starts as the Σ of ``NNGP``. Each hidden layer sets Θ ← σ_w² E[h′(u)h′(v)] Θ + Σ, where u, v
    have the Σ before it and the last term is the Σ after it. This is the limit of
    ``empirical_ntk`` as a ``Network`` with ``parametrization="ntk"`` widens.

    Args:
        hidden_layers: The number of layers with an activation.
        activation: h: ``"relu"``, ``"erf"``, ``"tanh"``, ``"sigmoid"`` or an ``Activation``.
        weight_scale, bias_scale: σ_w and β in every layer a = σ_w Wz/√n + βb.
        series_terms: The length of the Hermite series for any h but the first two.

    >>> from mlfound_utils.kernels import NTK
    >>> NTK(bias_scale=0)([[1, 1]], [[1, 1], [1, -1]]).round(3)
    array([[1.   , 0.159]])
    """

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        return self._recursion(X, Y)[1]
