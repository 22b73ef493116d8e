import json
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from mlfound_utils.kernels import NNGP, NTK, InfiniteNetwork, empirical_ntk
from mlfound_utils.neural import Activation, Network
from mlfound_utils.neural.activations import ACTIVATIONS

pytestmark = pytest.mark.filterwarnings("error")

REFERENCE = json.loads(Path(__file__).with_name("neural_tangents.json").read_text(encoding="utf-8"))
SCALED = json.loads(
    Path(__file__).with_name("neural_tangents_weight_scale.json").read_text(encoding="utf-8")
)
GELU = Activation(lambda a: a * norm.cdf(a), lambda a: norm.cdf(a) + a * norm.pdf(a))


@pytest.mark.parametrize("case", REFERENCE["kernels"], ids=lambda case: case["activation"])
def test_kernels_equal_those_of_neural_tangents(case):
    name = case["activation"]
    settings = {"hidden_layers": case["hidden_layers"], "bias_scale": case["beta"]}
    for kind, expected in [(NNGP, case["nngp"]), (NTK, case["ntk"])]:
        gram = kind(activation=GELU if name == "gelu" else name, **settings)(REFERENCE["X"])
        tolerance = 1e-7 if name in ("relu", "erf") else 1e-5
        np.testing.assert_allclose(gram, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("case", SCALED["kernels"], ids=lambda case: case["activation"])
def test_the_weight_scale_is_neural_tangents_w_std(case):
    names = ("activation", "hidden_layers", "weight_scale", "bias_scale")
    for kind, expected in [(NNGP, case["nngp"]), (NTK, case["ntk"])]:
        gram = kind(**{name: case[name] for name in names})(case["X"])
        np.testing.assert_allclose(gram, expected, rtol=0, atol=1e-7)


@given(scale=st.floats(0.1, 4), layers=st.integers(0, 6))
def test_each_layer_of_an_unbiased_relu_kernel_gains_the_squared_weight_scale(scale, layers):
    X = [[1.0, 2.0], [-0.5, 0.3], [2.0, -1.0]]
    for kind in (NNGP, NTK):
        plain = kind(hidden_layers=layers, bias_scale=0)(X)
        scaled = kind(hidden_layers=layers, weight_scale=scale, bias_scale=0)(X)
        np.testing.assert_allclose(scaled / scale ** (2 * layers + 2), plain, atol=1e-12)


@pytest.mark.parametrize("initialization", ["fan-in", "normal"])
def test_the_weight_scale_multiplies_a_standard_networks_weights_alone(initialization):
    plain, scaled = (
        Network([3, 5, 2], initialization=initialization, weight_scale=scale, random_state=0)
        for scale in (1, 1.7)
    )
    for (W, b), (scaled_W, scaled_b) in zip(*(n.layers(n.parameters) for n in (plain, scaled))):
        np.testing.assert_allclose(scaled_W, 1.7 * W)
        np.testing.assert_array_equal(scaled_b, b)


@pytest.mark.parametrize("case", REFERENCE["predictions"], ids=lambda case: case["get"])
def test_training_equals_that_of_neural_tangents(case):
    setting = REFERENCE["training"]
    kernel = {"ntk": NTK, "nngp": NNGP}[case["get"]](hidden_layers=2, activation="erf")
    limit = InfiniteNetwork(
        kernel, setting["x_train"], setting["y_train"], penalty=case["diag_reg"]
    )
    time = float(case["t"]) * setting["learning_rate"] / len(setting["y_train"][0])
    np.testing.assert_allclose(limit.mean(setting["x_test"], time), case["mean"], atol=1e-10)
    np.testing.assert_allclose(limit.covariance(setting["x_test"], time), case["cov"], atol=1e-10)


def test_a_correlation_of_one_and_a_zero_input_are_exact(rng):
    X = [[1, 1, 1], [0, 0, 0]]
    np.testing.assert_allclose(NNGP(bias_scale=0)(X), [[0.5, 0], [0, 0]], atol=1e-15)
    np.testing.assert_allclose(NTK(bias_scale=0)(X), [[1, 0], [0, 0]], atol=1e-15)
    X = rng.normal(size=(200, 64))
    diagonal = NTK(hidden_layers=3, bias_scale=0)(X).diagonal()
    np.testing.assert_allclose(diagonal, np.mean(X**2, axis=1) / 2, rtol=1e-13)


def test_the_series_equals_the_closed_form_or_warns(rng):
    X, series = rng.normal(size=(270, 9)), NTK(hidden_layers=2, activation=ACTIVATIONS["erf"])
    closed = NTK(hidden_layers=2, activation="erf")
    np.testing.assert_allclose(series(X / 2), closed(X / 2), atol=1e-7)
    for scale in (4, 1e9):
        with pytest.warns(RuntimeWarning, match="series_terms"):
            series(scale * X[:5])
    longer = series.set_params(series_terms=1000)
    np.testing.assert_allclose(longer(4 * X[:5]), closed(4 * X[:5]), rtol=1e-4)


@pytest.mark.parametrize("parametrization", ["standard", "ntk"])
def test_the_empirical_kernel_is_the_product_of_jacobians(parametrization, rng):
    X, Y = rng.normal(size=(4, 3)), rng.normal(size=(5, 3))
    network = Network([3, 7, 6, 2], "tanh", parametrization=parametrization, random_state=rng)
    expected = np.einsum("nkp,mlp->nmkl", network.jacobian(X), network.jacobian(Y))
    np.testing.assert_allclose(empirical_ntk(network, X, Y), expected)


@pytest.mark.parametrize("scale", [1.0, 0.7])
def test_a_wide_network_has_the_limit_kernel_and_trains_as_predicted(scale, rng):
    X, y, new = rng.normal(size=(5, 3)), rng.normal(size=5), rng.normal(size=(9, 3))
    start = Network(
        [3, 40_000, 1], "erf", parametrization="ntk", weight_scale=scale, random_state=rng
    )
    kernel, network = NTK(activation="erf", weight_scale=scale), deepcopy(start)
    np.testing.assert_allclose(empirical_ntk(start, X), kernel(X), atol=0.04)
    for _ in range(6):
        trace = network.forward(X)
        network.parameters -= 1.5 * network.gradient(trace, (trace.outputs - y[:, None]) / 5)
    predicted = InfiniteNetwork(kernel, X, y, learning_rate=1.5).predict_from(start, new, 9.0)
    np.testing.assert_allclose(predicted, network(new)[:, 0], atol=0.03)


def test_repeated_inputs_are_fitted_by_their_mean():
    assert InfiniteNetwork(NTK(), [1, 1, -2], [1, 3, 5]).mean([1, -2]) == pytest.approx([2, 5])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: NTK(activation="swish")([1]), "activation"),
        (lambda: NTK(hidden_layers=-1)([1]), "hidden_layers"),
        (lambda: NTK(weight_scale=0)([1]), "weight_scale"),
        (lambda: Network([1, 1], weight_scale=-1), "weight_scale"),
        (lambda: InfiniteNetwork(2 * NTK(), [1], [1]), "NTK or an NNGP"),
        (lambda: InfiniteNetwork(NTK(), [1], [1], learning_rate=9), "diverges"),
        (lambda: InfiniteNetwork(NTK(), [1], [1], learning_rate=1).mean([1], 0.5), "whole number"),
        (lambda: InfiniteNetwork(NTK(), [1], [1]).mean([1], -1), "time"),
        (lambda: empirical_ntk(Network([1, 10]), np.zeros((3000, 1))), "GB"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
