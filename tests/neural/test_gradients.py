import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlfound_utils.losses import BinaryCrossEntropy, SoftmaxCrossEntropy, SquaredLoss
from mlfound_utils.neural import Network, squared_error_hessian, tangent_penalty
from mlfound_utils.neural.activations import ACTIVATIONS
from mlfound_utils.neural.objective import Objective

LOSSES = [SquaredLoss(), BinaryCrossEntropy(), SoftmaxCrossEntropy()]


@pytest.fixture(params=[(name, kind) for name in ACTIVATIONS for kind in ("standard", "ntk")])
def network(request, rng):
    activation, parametrization = request.param
    return Network([3, 4, 3, 2], activation, parametrization=parametrization, random_state=rng)


@pytest.fixture
def X(rng):
    return rng.normal(size=(6, 3))


@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: type(loss).__name__)
def test_the_gradient_with_every_regulariser(network, loss, X, rng, finite_differences):
    targets, tangents = np.eye(2)[rng.integers(2, size=6)], rng.normal(size=(6, 2, 3))
    decays = [0.1, 0.0, 0.3]

    def value():
        outputs = network.forward(X, dropout=0.3, random_state=1).outputs
        decay = sum(rate * np.sum(W**2) / 2 for rate, W in zip(decays, network.weights))
        return loss.value(outputs, targets) + decay + tangent_penalty(network, X, tangents)[0] / 3

    masks = np.random.default_rng(1)
    objective = Objective(network, loss, X, targets, decays, 0.3, tangents, 2.0, masks)
    expected = finite_differences(value, network.parameters)
    np.testing.assert_allclose(objective.gradient(slice(None)), expected, atol=1e-7)


def test_the_tangent_penalty_is_half_the_squared_slope(network, X, rng):
    tangents = rng.normal(size=X.shape)
    slopes = (network(X + 1e-6 * tangents) - network(X - 1e-6 * tangents)) / 2e-6
    assert tangent_penalty(network, X, tangents)[0] == pytest.approx(np.sum(slopes**2) / 2)


def test_per_example_gradients(network, X, finite_differences):
    expected = finite_differences(lambda: network(X), network.parameters)
    np.testing.assert_allclose(network.jacobian(X), np.moveaxis(expected, 0, -1), atol=1e-8)


def test_the_exact_hessian(network, X, rng, finite_differences):
    t = rng.normal(size=(6, 2))
    expected = finite_differences(
        lambda: network.gradient(network.forward(X), network(X) - t), network.parameters
    )
    np.testing.assert_allclose(squared_error_hessian(network, X, t), expected, atol=1e-6)


@given(st.lists(st.integers(1, 5), min_size=2, max_size=5))
def test_the_ntk_parametrisation_is_a_rescaled_standard_network(widths):
    scaled, plain = Network(widths, parametrization="ntk", random_state=0), Network(widths)
    for (W, b), weights, biases in zip(
        plain.layers(plain.parameters), scaled.weights, scaled.biases
    ):
        W[:], b[:] = weights / np.sqrt(W.shape[1]), 0.1 * biases
    X = np.random.default_rng(1).normal(size=(4, widths[0]))
    np.testing.assert_allclose(scaled(X), plain(X), atol=1e-12)


@pytest.mark.parametrize(("initialization", "variance"), [("normal", 1), ("fan-in", 1 / 400)])
def test_initial_weights_have_the_stated_variance(initialization, variance):
    network = Network([400, 100], initialization=initialization, random_state=0)
    assert network.weights[0].var() == pytest.approx(variance, rel=0.03)
    assert network.biases[0].var() == pytest.approx(variance, rel=0.45)


@pytest.mark.parametrize("loss", LOSSES[1:])
def test_cross_entropies_stay_finite_at_huge_logits(loss):
    scores, targets = np.array([[1e300, -1e300]]), np.array([[0.0, 1.0]])
    assert loss.value(scores, targets) == pytest.approx(2e300)
    assert loss.gradient(scores, targets).tolist() == [[1, -1]]
