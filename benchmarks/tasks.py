"""The calls to be timed. One that returns a function has that timed too, as its prediction."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import Ridge

from mlfound_utils import kernels, linear, neural

Array = NDArray[Any]


def fit(model: Any, method: str, X: Array, y: Array, X_new: Array, y_new: Array) -> Any:
    fitted = clone(model).fit(X, y)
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
