"""What the linear estimators have in common: scores of the form Xw + b."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from mlfound_utils.arrays import FloatArray, centre
from mlfound_utils.validation import new_inputs


class LinearRegressor(RegressorMixin, BaseEstimator):
    """Fits an unpenalised intercept by centring; a subclass solves for the weights."""

    fit_intercept: bool

    def _solve(self, X: FloatArray, t: FloatArray) -> FloatArray:
        raise NotImplementedError

    def _fit_centred(self, X: FloatArray, t: FloatArray) -> None:
        X, x_mean = centre(X) if self.fit_intercept else (X, np.zeros(X.shape[1]))
        t, t_mean = centre(t) if self.fit_intercept else (t, np.zeros(t.shape[1:]))
        self.coef_ = self._solve(X, t).T
        self.intercept_ = t_mean - self.coef_ @ x_mean

    def predict(self, X: ArrayLike) -> FloatArray:
        """Xw + b."""
        return new_inputs(self, X) @ self.coef_.T + self.intercept_


class LinearClassifier(ClassifierMixin, BaseEstimator):
    """One row of ``coef_`` for two classes, and one per class for more."""

    fit_intercept: bool
    classes_: NDArray[Any]

    def _store_path(self, path: list[FloatArray]) -> None:
        """Keep the weights ``(K, [1 +] d)`` of each epoch, of which the last are the model."""
        weights = np.array(path)
        if not self.fit_intercept:
            weights = np.insert(weights, 0, 0.0, axis=2)
        self.intercept_path_, self.coef_path_ = weights[:, :, 0], weights[:, :, 1:]
        self.intercept_, self.coef_ = self.intercept_path_[-1].copy(), self.coef_path_[-1].copy()

    def _choose(self, scores: FloatArray) -> NDArray[Any]:
        # A score of zero goes to the second class: sign(0) = +1 in (2.97).
        binary = scores.shape[1] == 1
        return self.classes_[(scores[:, 0] >= 0).astype(int) if binary else scores.argmax(axis=1)]

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Scores: ``(n,)`` in favour of ``classes_[1]`` for two classes, else ``(n, K)``."""
        scores = new_inputs(self, X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class with the highest score."""
        return self._choose(new_inputs(self, X) @ self.coef_.T + self.intercept_)

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray[Any]]:
        """The predictions as they stood after each epoch of training."""
        inputs = new_inputs(self, X)
        for coef, intercept in zip(self.coef_path_[1:], self.intercept_path_[1:]):
            yield self._choose(inputs @ coef.T + intercept)
