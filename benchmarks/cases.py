"""The work to be timed. A case's ``task`` names a function in ``ours`` and in the peer's module."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from mlfound_utils.datasets import noisy_sine, split_digits
from mlfound_utils.neural import Network

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Case:
    name: str
    task: str
    #: The task's arguments, for so many times the usual work.
    arguments: Callable[[int, np.random.Generator], Arguments]
    #: The most that the answers may differ by, relative to the largest of them.
    tolerance: float
    #: The most that the ratio of times should be at the usual size.
    target: float | None = None
    peer: str = "scikit_learn"
    #: The peer's ways of doing the task, of which the fastest counts.
    variants: tuple[Arguments, ...] = ({},)


def digits(work: int, rng: np.random.Generator) -> Arguments:
    X, X_test, y, y_test = split_digits()
    copies = [X, *(X + 0.02 * rng.normal(size=X.shape) for _ in range(work - 1))]
    return {"X": np.vstack(copies), "y": np.tile(y, work), "X_test": X_test, "y_test": y_test}


def correlated(work: int, rng: np.random.Generator) -> Arguments:
    correlation = 0.9 ** np.abs(np.subtract.outer(np.arange(50), np.arange(50)))
    X = rng.normal(size=(100_000 * work, 50)) @ np.linalg.cholesky(correlation).T
    return {"X": X, "y": rng.random(len(X)) < expit(X @ rng.normal(size=50) / np.sqrt(50))}


def ensemble(work: int, rng: np.random.Generator) -> Arguments:
    x, t = noisy_sine((100 * work, 25), random_state=rng)
    design = np.exp(-0.5 * ((x[..., None] - np.linspace(0, 1, 25)) / 0.1) ** 2)
    return {"design": design, "t": t, "penalties": np.exp(np.linspace(-5, 3, 50))}


def points(work: int, rng: np.random.Generator) -> Arguments:
    return {"X": rng.normal(size=(round(4000 * work**0.5), 64))}


def points_and_network(work: int, rng: np.random.Generator) -> Arguments:
    parameters = Network([64, 512, 512, 1], parametrization="ntk", random_state=rng).parameters
    return {"X": rng.normal(size=(round(500 * work**0.5), 64)), "parameters": parameters}


def surface(length_scale: Any, work: int, rng: np.random.Generator) -> Arguments:
    X = rng.normal(size=(round(2000 * work ** (1 / 3)), 8))
    t = np.sin(X).sum(axis=1) + 0.3 * rng.normal(size=len(X))
    return {"X": X, "t": t, "length_scale": length_scale}


def overlapping(C: float, work: int, rng: np.random.Generator) -> Arguments:
    X = rng.normal(size=(round(2000 * work**0.5), 8))
    return {"X": X, "y": np.sin(X).sum(axis=1) + rng.normal(size=len(X)) > 0, "C": C}


# L-BFGS takes several times as long as these, and stops short of the required accuracy.
SOLVERS = tuple({"solver": name} for name in ("newton-cholesky", "newton-cg"))
# Stochastic methods agree if their test accuracies do; the others, in their results.
CASES = [
    Case("perceptron", "perceptron", digits, 0.05, 0.6),
    Case("logistic", "logistic", correlated, 1e-6, 0.6, variants=SOLVERS),
    Case("softmax-sgd", "online_logistic", digits, 0.05),
    Case("ridge-sweep", "ridge_sweep", ensemble, 1e-9, 0.15),
    Case("mlp", "mlp", digits, 0.02, 0.5),
    Case("svm", "svm", partial(overlapping, 1.0), 1e-5, 1.5),
    Case("svm-large-c", "svm", partial(overlapping, 1000.0), 1e-5),
    Case("gp", "gp_evidence", partial(surface, 2.0), 1e-8, 0.35),
    Case("gp-per-feature", "gp_evidence", partial(surface, np.linspace(1, 3, 8)), 1e-8, 0.2),
    Case("ntk", "ntk", points, 1e-7, 0.25, "tangents"),
    Case("empirical-ntk", "empirical", points_and_network, 1e-9, 0.1, "tangents"),
]
