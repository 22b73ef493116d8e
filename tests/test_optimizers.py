import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlfound_utils.losses import BinaryCrossEntropy, SoftmaxCrossEntropy, SquaredLoss
from mlfound_utils.optimizers import Adam, DivergenceError, GradientDescent, Momentum, descend


@pytest.mark.parametrize("loss", [SquaredLoss(), BinaryCrossEntropy(), SoftmaxCrossEntropy()])
def test_loss_gradients_match_finite_differences(loss, rng, finite_differences):
    scores, targets = rng.normal(size=(4, 3)), np.eye(3)[[0, 2, 1, 1]]
    numeric = finite_differences(lambda: 4 * loss.value(scores, targets), scores)
    assert_allclose(loss.gradient(scores, targets), numeric, atol=1e-8)


@pytest.mark.filterwarnings("error")
def test_cross_entropies_are_exact_at_huge_scores():
    scores, targets = np.array([[1e300, -1e300]]), np.array([[0.0, 1.0]])
    for loss in (BinaryCrossEntropy(), SoftmaxCrossEntropy()):
        assert loss.value(scores, targets) == 2e300
        assert loss.value(scores, 1 - targets) == 0
        assert_allclose(loss.gradient(scores, targets), [[1, -1]])


def test_adam_follows_the_published_recursion(rng):
    weights, expected, optimizer, m, v = np.zeros(3), np.zeros(3), Adam(0.01), 0, 0
    for k, gradient in enumerate(rng.normal(size=(50, 3)) * [1, 1e-8, 0], start=1):
        optimizer.step(weights, gradient)
        m, v = 0.9 * m + 0.1 * gradient, 0.999 * v + 0.001 * gradient**2
        expected -= 0.01 * m / (1 - 0.9**k) / (np.sqrt(v / (1 - 0.999**k)) + 1e-8)
    assert_allclose(weights, expected, rtol=1e-10)


def test_momentum_sums_a_constant_gradient_geometrically():
    weights, optimizer = np.zeros(1), Momentum(0.1, 0.5)
    for _ in range(3):
        optimizer.step(weights, np.ones(1))
    assert weights == pytest.approx(-0.1 * (1 + 1.5 + 1.75))


@pytest.mark.parametrize("batch_size", [None, 1, 3, 99])
def test_an_epoch_uses_each_row_once(batch_size):
    counts = np.zeros(7)
    epochs = descend(
        counts,
        lambda rows: -np.eye(7)[rows].sum(axis=0),
        GradientDescent(1.0),
        n_rows=7,
        epochs=2,
        batch_size=batch_size,
    )
    assert [(epoch, *counts) for epoch in epochs] == [(1,) * 8, (2,) * 8]


def test_overflow_is_reported_as_divergence():
    weights = np.ones(1)
    with pytest.raises(DivergenceError, match="Lower learning_rate"):
        list(descend(weights, lambda rows: weights, GradientDescent(1e3), n_rows=1, epochs=999))


def test_a_weight_past_its_limit_is_divergence_in_that_epoch():
    weights, optimizer = np.ones(2), GradientDescent(3.0)  # each epoch doubles them
    epochs = descend(weights, lambda _: weights, optimizer, n_rows=1, epochs=9, limit=np.r_[99, 10])
    with pytest.raises(DivergenceError, match="epoch 4"):
        list(epochs)
