"""Each task, done by this package."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlfound_utils import kernels, linear, neural
from mlfound_utils.kernels.evidence import evidence_and_gradient

Array = NDArray[Any]
NETWORK = neural.Network([64, 512, 512, 1], parametrization="ntk")


def perceptron(X: Array, y: Array, X_test: Array, y_test: Array) -> float:
    return linear.Perceptron(epochs=100, random_state=0).fit(X, y).score(X_test, y_test)


def logistic(X: Array, y: Array) -> Array:
    return linear.LogisticRegression().fit(X, y).coef_


def online_logistic(X: Array, y: Array, X_test: Array, y_test: Array) -> float:
    model = linear.LogisticRegression(solver="sgd", epochs=10, learning_rate=0.05, random_state=0)
    return model.fit(X, y).score(X_test, y_test)


def ridge_sweep(design: Array, t: Array, penalties: Array) -> Array:
    return linear.ridge_path(design, t, penalties)


def mlp(X: Array, y: Array, X_test: Array, y_test: Array) -> float:
    return neural.MLPClassifier(progress=False, random_state=0).fit(X, y).score(X_test, y_test)


def svm(X: Array, y: Array, C: float) -> Array:
    return kernels.SVM(kernels.RBF(2.0), C=C).fit(X, y).dual_objective_


def gp_evidence(X: Array, t: Array, length_scale: Any) -> Array:
    value, gradient = evidence_and_gradient(1.0 * kernels.RBF(length_scale), 0.1, X, t)
    names = ["left__value", "right__length_scale", "noise_variance"]
    return np.hstack([value, *(gradient[name] for name in names)])


def ntk(X: Array) -> Array:
    return kernels.NTK(hidden_layers=3)(X)


def empirical(X: Array, parameters: Array) -> Array:
    NETWORK.parameters = parameters
    return kernels.empirical_ntk(NETWORK, X)
