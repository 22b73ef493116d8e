"""What the linear estimators have in common: scores of the form Xw + b."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin

from mlfound_utils.arrays import FloatArray, centre
from mlfound_utils.estimator import Estimator
from mlfound_utils.validation import new_inputs


class LinearRegressor(RegressorMixin, Estimator):
    """Fits an unpenalised intercept by centring; a subclass solves for the weights."""

    fit_intercept: bool

    def _solve(self, X: FloatArray, t: FloatArray, x_mean: FloatArray) -> FloatArray:
        raise NotImplementedError

    def _fit_centred(self, X: FloatArray, t: FloatArray) -> None:
        X, x_mean = centre(X) if self.fit_intercept else (X, np.zeros(X.shape[1]))
        t, t_mean = centre(t) if self.fit_intercept else (t, np.zeros(t.shape[1:]))
        self.coef_ = self._solve(X, t, x_mean).T
        self.intercept_ = t_mean - self.coef_ @ x_mean

    def predict(self, X: ArrayLike) -> FloatArray:
        """Xw + b for inputs ``X`` ``(n, d)``."""
        return new_inputs(self, X) @ self.coef_.T + self.intercept_


class LinearClassifier(ClassifierMixin, Estimator):
    """One row of ``coef_`` for two classes, and one per class for more."""

    fit_intercept: bool
    classes_: NDArray[Any]
    _stages: Any
    _basis: FloatArray | None = None

    def _store_path(self, path: list[FloatArray], basis: FloatArray | None = None) -> None:
        """Keep the weights ``(K, [1 +] d)`` of each epoch, of which the last are the model.

        With a ``basis``, the path holds their coordinates, and the weights are ``path @ basis``.
        """
        stages, first = np.array(path), 1 if self.fit_intercept else 0
        if basis is None:
            self.intercept_path_, self.coef_path_ = stages[..., :first].sum(-1), stages[..., first:]
            self.coef_, self._basis, self._stages = self.coef_path_[-1].copy(), None, None
        else:
            self._stages, self._basis = stages, basis[:, first:].copy()
            self.intercept_path_ = stages @ basis[:, :first].sum(-1)
            self.coef_ = stages[-1] @ self._basis
        self.intercept_ = self.intercept_path_[-1].copy()

    @cached_property
    def coef_path_(self) -> FloatArray:
        """The weights at the start and after each epoch."""
        return self._stages @ self._basis

    def _choose(self, scores: FloatArray) -> NDArray[Any]:
        # A score of zero goes to the second class: sign(0) = +1.
        binary = scores.shape[1] == 1
        return self.classes_[np.where(scores[:, 0] >= 0, 1, 0) if binary else scores.argmax(1)]

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """The scores at ``X``: ``(n,)`` for ``classes_[1]`` if there are two, else ``(n, K)``."""
        scores = new_inputs(self, X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class with the highest score, for each row of ``X``."""
        return self._choose(new_inputs(self, X) @ self.coef_.T + self.intercept_)

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray[Any]]:
        """The predictions at ``X`` as they stood after each epoch of training."""
        inputs = new_inputs(self, X)
        for epoch in range(1, len(self.intercept_path_)):
            coef = (
                self.coef_path_[epoch] if self._basis is None else self._stages[epoch] @ self._basis
            )
            yield self._choose(inputs @ coef.T + self.intercept_path_[epoch])
