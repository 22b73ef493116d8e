"""Each task, done by neural-tangents. This runs in an interpreter of its own."""

from itertools import pairwise
from typing import Any

import jax
import neural_tangents as nt
from neural_tangents import stax
from numpy.typing import NDArray

jax.config.update("jax_enable_x64", True)
# The fastest implementation of the empirical kernel looks for these where JAX once had them.
jax.interpreters.ad.config = jax.config
jax.interpreters.ad.source_info_util = jax._src.source_info_util

Array = NDArray[Any]
FASTEST = nt.NtkImplementation.STRUCTURED_DERIVATIVES


def _network(hidden_layers: int) -> Any:
    hidden = [stax.Dense(512, b_std=0.1), stax.Relu()] * hidden_layers
    return stax.serial(*hidden, stax.Dense(1, b_std=0.1))


_kernel = jax.jit(_network(3)[2], static_argnames="get")


def ntk(X: Array) -> Array:
    return _kernel(X, None, get="ntk").block_until_ready()


def empirical(X: Array, parameters: Array) -> Array:
    # Each call is a first call, compilation included.
    jax.clear_caches()
    layers, start = [], 0
    for fan_in, width in pairwise([64, 512, 512, 1]):
        end = start + fan_in * width
        layers += [
            (parameters[start:end].reshape(width, -1).T, parameters[None, end : end + width]),
            (),
        ]
        start = end + width
    kernel = nt.empirical_ntk_fn(_network(2)[1], vmap_axes=0, implementation=FASTEST)
    return jax.jit(kernel)(X, None, layers[:-1]).block_until_ready()
