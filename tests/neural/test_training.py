import numpy as np
import pytest
from sklearn import neural_network as peer
from sklearn.base import clone

from mlfound_utils.datasets import noisy_sine, sine, split_digits
from mlfound_utils.linear import BayesianLinearRegression, LeastSquares
from mlfound_utils.neural import (
    BayesianMLPRegressor,
    MLPClassifier,
    MLPRegressor,
    Network,
    tangent_penalty,
)
from mlfound_utils.optimizers import DivergenceError


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
@pytest.mark.filterwarnings("ignore:The network fits")
def test_training_follows_scikit_learn_from_the_same_start(optimizer, n_classes, rng):
    X, y = rng.normal(size=(30, 4)), np.arange(30) % n_classes
    ours = MLPClassifier(hidden_widths=(5,), optimizer=optimizer, learning_rate=0.05, epochs=20)
    ours.set_params(weight_decay=0.01, activation="tanh", random_state=0).fit(X, y)
    theirs = peer.MLPClassifier((5,), "tanh", alpha=0.01 * 30, learning_rate_init=0.05)
    theirs.set_params(solver="adam" if optimizer == "adam" else "sgd", nesterovs_momentum=False)
    theirs.set_params(momentum=0.9 * (optimizer == "momentum"), epsilon=1e-9).partial_fit(
        X, y, classes=y
    )
    start = Network(ours.network_.widths, random_state=0)
    theirs.coefs_, theirs.intercepts_ = [W.T.copy() for W in start.weights], start.biases
    del theirs._optimizer
    for _ in range(20):
        theirs.partial_fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-4)


def test_weight_decay_without_a_hidden_layer_is_ridge_with_a_free_intercept(rng):
    X, t = rng.normal(size=(20, 3)), 5 + rng.normal(size=20)
    network = MLPRegressor(hidden_widths=(), optimizer="sgd", learning_rate=0.3, epochs=300)
    network.set_params(weight_decay=0.5).fit(X, t)
    np.testing.assert_allclose(network.predict(X), LeastSquares(penalty=10).fit(X, t).predict(X))


def test_the_default_learns_the_digits():
    X, X_test, y, y_test = split_digits()
    model = MLPClassifier(epochs=50, random_state=0).fit(X, y)
    assert model.score(X_test, y_test) > 0.95
    assert (len(model.loss_curve_), model.score_curve_[-1]) == (51, model.score(X, y))


def test_early_stopping_restores_the_best_weights(rng):
    (X, X_held), (t, t_held) = rng.normal(size=(2, 20, 5)), 1 + rng.normal(size=(2, 20))
    model = MLPRegressor(early_stopping=True, epochs=500, random_state=0)
    curve = model.fit(X, t, validation=(X_held, t_held)).validation_loss_curve_
    assert 0 < model.best_epoch_ == curve.argmin() == len(curve) - 1 - model.patience
    assert np.mean((model.predict(X_held) - t_held) ** 2) / 2 == pytest.approx(curve.min())


def test_dropout_keeps_the_mean_output(rng):
    network, X = Network([2, 30, 1], random_state=rng), np.ones((20_000, 2))
    outputs = network.forward(X, dropout=0.4, random_state=rng).outputs
    assert abs(outputs.mean() - network(X[:1])) < 4 * outputs.std() / np.sqrt(len(X))


def test_tangent_propagation_flattens_the_function_along_the_tangents(rng):
    X, tangents = rng.normal(size=(40, 2)), np.tile([0.0, 1.0], (40, 1))
    model = MLPRegressor(activation="tanh", learning_rate=0.01, random_state=0)
    free, held = (
        clone(model).set_params(tangent_penalty=weight).fit(X, X.sum(axis=1), tangents=tangents)
        for weight in (0, 100)
    )
    slopes = [tangent_penalty(fitted.network_, X, tangents)[0] for fitted in (free, held)]
    assert slopes[1] < slopes[0] / 100


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_divergence_says_what_to_change(activation):
    x = np.array([1000.0, 2000.0, 3000.0, 4000.0])
    model = MLPRegressor(activation=activation, optimizer="sgd", learning_rate=1, random_state=0)
    with pytest.raises(DivergenceError, match=r"diverged.*learning_rate"):
        model.fit(x[:, None], x)


@pytest.mark.filterwarnings("ignore:The network fits")
def test_only_long_training_shows_a_bar(capsys):
    X, t = np.eye(4), np.arange(4.0)
    MLPRegressor(epochs=3).fit(X, t)
    assert capsys.readouterr().err == ""
    MLPRegressor(epochs=10**6, early_stopping=True, random_state=0).fit(X, t, validation=(X, -t))
    assert "epoch" in capsys.readouterr().err


@pytest.mark.parametrize("precisions", [(2.0, 5.0), (None, None)])
def test_with_no_hidden_layer_it_is_bayesian_linear_regression(precisions, rng):
    X, new = rng.normal(size=(2, 25, 3))
    t = X @ [1, -2, 0.5] + 1 + 0.4 * rng.normal(size=25)
    given = dict(zip(["prior_precision", "noise_precision"], precisions))
    network = BayesianMLPRegressor(hidden_widths=(), standardize=False, **given).fit(X, t)
    linear = BayesianLinearRegression(fit_intercept=False, **given).fit(np.c_[X, np.ones(25)], t)
    expected = linear.predict(np.c_[new, np.ones(25)], return_std=True)
    np.testing.assert_allclose(network.predict(new, return_std=True), expected, atol=1e-4)
    assert network.log_evidence_ == pytest.approx(linear.log_evidence_)


def test_the_evidence_finds_the_noise_and_draws_match_the_predictive():
    x, t = noisy_sine(200, 0.2, random_state=0)
    model, grid = BayesianMLPRegressor(random_state=0).fit(x[:, None], t), np.c_[0:1:9j]
    assert model.noise_precision_**-0.5 == pytest.approx(0.2, rel=0.15)
    mean, sd = model.predict(grid, return_std=True, include_noise=False)
    assert np.all(np.abs(mean - sine(grid[:, 0])) < 4 * sd)
    np.testing.assert_allclose(model.sample(grid, 9000, random_state=0).std(axis=0), sd, rtol=0.04)


def test_the_evidence_does_not_put_a_wiggly_signal_down_to_noise(rng):
    X = np.c_[-3:3:60j]
    t = np.sin(3 * X[:, 0]) + 0.15 * rng.normal(size=60)
    assert min(BayesianMLPRegressor(random_state=n).fit(X, t).score(X, t) for n in range(8)) > 0.9
