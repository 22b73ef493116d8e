"""The neural tangent kernel of a finite network (§4.4.1–4.4.2)."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from mlfound_utils.arrays import FloatArray
from mlfound_utils.neural import Network
from mlfound_utils.validation import check_size


def empirical_ntk(network: Network, X: ArrayLike, Y: ArrayLike | None = None) -> FloatArray:
    """A finite network's tangent kernel, Σ_p ∂f(x)/∂θ_p · ∂f(x′)/∂θ_p over its parameters θ.

    A layer's gradient is the outer product of its δ and its input z, so the layer adds
    ⟨δ, δ′⟩(⟨z, z′⟩ + 1), each term with its scale, and no Jacobian is needed.

    Args:
        network: The ``Network`` f. Give it ``parametrization="ntk"`` to compare with ``NTK``.
        X: The inputs x, ``(n, d)``.
        Y: The inputs x′, ``(m, d)``; by default ``X``.

    Returns:
        ``(n, m)`` for one output, and ``(n, m, K, K)`` for K.
    """
    left = network.check_inputs(X)
    right = left if Y is None else network.check_inputs(Y)
    n, m, n_outputs = len(left), len(right), network.widths[-1]
    check_size(n * n_outputs, m * n_outputs)
    ours = network.sensitivities(left)
    theirs = ours if Y is None else network.sensitivities(right)
    kernel = np.zeros((n_outputs, n_outputs, n, m))
    for scale, z, delta, other_z, other_delta in zip(network.weight_scales, *ours, *theirs):
        forward = scale**2 * (z @ other_z.T) + network.bias_scale**2
        backward = delta[:, None] @ other_delta.mT
        kernel += forward * backward
    return kernel[0, 0] if n_outputs == 1 else kernel.transpose(2, 3, 0, 1)
