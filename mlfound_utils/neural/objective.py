"""What training a network minimises: its loss, and the regularisers of §3.3."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlfound_utils.arrays import FloatArray
from mlfound_utils.losses import Loss
from mlfound_utils.neural.network import Network
from mlfound_utils.neural.second_order import tangent_penalty
from mlfound_utils.optimizers import Rows


@dataclass
class Objective:
    """Mean loss + ½ Σ_ℓ decays_ℓ ‖W_ℓ‖² + tangent_weight · Ω / N, under dropout."""

    network: Network
    loss: Loss
    inputs: FloatArray
    targets: FloatArray
    decays: Sequence[float]
    dropout: float
    tangents: FloatArray | None
    tangent_weight: float
    rng: np.random.Generator

    def gradient(self, rows: Rows) -> FloatArray:
        """The estimate of the gradient from some rows."""
        network, batch = self.network, self.inputs[rows]
        trace = network.forward(batch, dropout=self.dropout, random_state=self.rng)
        errors = self.loss.gradient(trace.outputs, self.targets[rows])
        errors /= len(batch)
        gradient = network.gradient(trace, errors)
        if any(self.decays):
            for (part, _), W, decay in zip(network.layers(gradient), network.weights, self.decays):
                part += decay * W
        if self.tangents is not None and self.tangent_weight:
            _, penalty_gradient = tangent_penalty(network, batch, self.tangents[rows])
            gradient += self.tangent_weight / len(batch) * penalty_gradient
        return gradient
