"""Data of each shape. ``work`` multiplies the rows, and a fifth as many are kept to predict."""

from typing import Any

import numpy as np
from scipy.signal import lfilter

from mlfound_utils.datasets import noisy_sine, split_digits
from mlfound_utils.neural import Network

Arguments = dict[str, Any]
Random = np.random.Generator


def linear(n: int, d: int, work: float, rng: Random, *, outputs: int = 1) -> Arguments:
    """Neighbouring features are correlated at 0.9, and noise is a fifth of the variance."""
    n = round(n * work)
    X = lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], rng.normal(size=(n + n // 5, d)))
    signal = X[:, :50] @ rng.normal(size=(min(d, 50), outputs))
    y = signal / signal.std(axis=0) + 0.5 * rng.normal(size=signal.shape)
    return _split(X, y.squeeze(), n)


def curved(n: int, d: int, work: float, rng: Random, *, outputs: int = 1) -> Arguments:
    """Sums of sines of eight hidden coordinates, which the features mix, and some noise."""
    n = round(n * work)
    hidden = rng.normal(size=(n + n // 5, 8))
    X = hidden
    if d > 8:
        X = hidden @ rng.normal(size=(8, d)) / np.sqrt(8) + 0.3 * rng.normal(size=(len(X), d))
    y = np.sin(hidden) @ rng.choice([-0.5, 0.5], size=(8, outputs))
    return _split(X, (y + 0.3 * rng.normal(size=y.shape)).squeeze(), n)


def two_classes(numbers: Any, work: float, rng: Random) -> Arguments:
    """The signs of a regression's targets, so that the classes overlap."""
    data = numbers(work, rng)
    return data | {"y": data["y"] > 0, "y_new": data["y_new"] > 0}


def scored_on_training_rows(make: Any, work: float, rng: Random) -> Arguments:
    data = make(work, rng)
    return data | {"X_new": data["X"], "y_new": data["y"]}


def separable(n: int, d: int, work: float, rng: Random) -> Arguments:
    """Two classes that a plane separates, with next to no margin."""
    n = round(n * work)
    X = rng.normal(size=(n + n // 5, d))
    return _split(X, X.sum(axis=1) > 0, n)


def clusters(n: int, d: int, work: float, rng: Random) -> Arguments:
    """Two classes so far apart that few rows are support vectors."""
    n = round(n * work)
    y = rng.integers(2, size=n + n // 5)
    return _split(rng.normal(size=(len(y), d)) + 3 * y[:, None], y, n)


def digits(work: float, rng: Random) -> Arguments:
    X, X_new, y, y_new = split_digits()
    copies = [X, *(X + 0.02 * rng.normal(size=X.shape) for _ in range(round(work) - 1))]
    return {"X": np.vstack(copies), "y": np.tile(y, len(copies)), "X_new": X_new, "y_new": y_new}


def ensemble(work: float, rng: Random) -> Arguments:
    x, t = noisy_sine((round(100 * work), 25), random_state=rng)
    design = np.exp(-0.5 * ((x[..., None] - np.linspace(0, 1, 25)) / 0.1) ** 2)
    return {"design": design, "t": t, "penalties": np.exp(np.linspace(-5, 3, 50))}


def points(work: float, rng: Random) -> Arguments:
    return {"X": rng.normal(size=(round(4000 * work), 64))}


def points_and_network(work: float, rng: Random) -> Arguments:
    parameters = Network([64, 512, 512, 1], parametrization="ntk", random_state=rng).parameters
    return {"X": rng.normal(size=(round(500 * work), 64)), "parameters": parameters}


def _split(X: Any, y: Any, n: int) -> Arguments:
    return {"X": X[:n], "y": y[:n], "X_new": X[n:], "y_new": y[n:]}
