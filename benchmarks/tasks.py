"""The calls to be timed. One that returns a function has that timed too, as its prediction."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import inv
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor

from mlfound_utils import kernels, linear, neural

Array = NDArray[Any]


def fit(model: Any, method: str, X: Array, y: Array, X_new: Array, y_new: Array) -> Any:
    model = clone(model)
    if isinstance(model, linear.Lasso):
        model.penalty *= len(X)  # ours acts on a sum, and the peer's on a mean
    fitted = model.fit(X, y)
    if method == "score":
        return partial(fitted.score, X_new, y_new)
    answer = getattr(fitted, method)
    return partial(answer, X_new) if callable(answer) else answer


def ridge_path(design: Array, t: Array, penalties: Array) -> Array:
    return linear.ridge_path(design, t, penalties)


def ridge_for_each(design: Array, t: Array, penalties: Array) -> Array:
    model = Ridge(penalties, fit_intercept=False, solver="svd")
    copies = np.repeat(t[..., None], len(penalties), axis=-1)
    return np.array([model.fit(*data).coef_ for data in zip(design, copies)])


def ntk(X: Array) -> Array:
    return kernels.NTK(hidden_layers=3)(X)


def empirical(network: neural.Network, X: Array, parameters: Array) -> Array:
    network.parameters = parameters
    return kernels.empirical_ntk(network, X)


class CovarianceWithRidge(BaseEstimator):
    """``GaussianClassifier(ridge=1)``'s estimate, for scikit-learn's discriminant analysis."""

    def fit(self, X: Array) -> Self:
        self.covariance_ = np.cov(X.T, bias=True) + np.eye(X.shape[1])
        return self


class NetworkWithCovariance(MLPRegressor):
    """One tanh layer, and then Laplace's covariance for β = 10 and α = 10·alpha."""

    def fit(self, X: Array, y: Array) -> Self:
        (W, v), (b, _) = super().fit(X, y).coefs_, self.intercepts_
        hidden, ones = np.tanh(X @ W + b), np.ones((len(X), 1))
        first = ((1 - hidden**2) * v.T)[:, :, None] * np.hstack([X, ones])[:, None]
        J = np.hstack([first.reshape(len(X), -1), hidden, ones])
        self.covariance_ = inv(10 * (J.T @ J + self.alpha * np.eye(J.shape[1])))
        return self
