"""A model fitted to a random part of its rows."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import Tags, _safe_indexing, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlfound_utils.arrays import FloatArray
from mlfound_utils.estimator import all_or_nothing
from mlfound_utils.validation import check_count


class Subsampled(BaseEstimator):
    """``model``, fitted to at most ``n_rows`` random rows, among which is one of every class."""

    def __init__(self, model: Any, n_rows: int, *, random_state: int | None = None) -> None:
        self.model = model
        self.n_rows = n_rows
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_count("n_rows", self.n_rows)
        X, y = indexable(X, y)
        order = np.random.default_rng(self.random_state).permutation(np.shape(y)[0])
        if is_classifier(self.model):
            repeated = pd.DataFrame(np.asarray(y)[order]).duplicated().to_numpy()
            order = order[np.argsort(repeated, kind="stable")]
        self.rows_ = np.sort(order[: self.n_rows])
        self.model_ = clone(self.model).fit(*(_safe_indexing(part, self.rows_) for part in (X, y)))
        return self

    @property
    def classes_(self) -> NDArray[Any]:
        return self.model_.classes_

    def predict(self, X: ArrayLike, **options: bool) -> Any:
        return self._fitted().predict(X, **options)

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: ArrayLike) -> FloatArray:
        return self._fitted().predict_proba(X)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        return self._fitted().score(X, y)

    def _fitted(self) -> Any:
        check_is_fitted(self)
        return self.model_

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.model)
