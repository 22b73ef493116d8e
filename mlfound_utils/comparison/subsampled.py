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
    """A model fitted to a random part of the rows, for one that is too slow on them all.

    Args:
        model: Any scikit-learn estimator. A copy is fitted.
        n_rows: The most rows to fit to. For a classifier, one of each class is chosen first.
        random_state: A seed for the choice.

    Attributes:
        model_: The fitted copy.
        rows_: The places of the chosen rows, in increasing order.
        classes_: A classifier's labels.

    >>> from mlfound_utils.comparison import Subsampled
    >>> from mlfound_utils.linear import LeastSquares
    >>> X, y = [[x] for x in range(100)], [2 * x for x in range(100)]
    >>> model = Subsampled(LeastSquares(), n_rows=10, random_state=0).fit(X, y)
    >>> len(model.rows_), model.predict([[3]]).round(2)
    (10, array([6.]))
    """

    def __init__(self, model: Any, n_rows: int, *, random_state: int | None = None) -> None:
        self.model = model
        self.n_rows = n_rows
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to at most ``n_rows`` of the inputs ``X``, ``(n, d)``, and their targets ``y``."""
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
        """A classifier's labels, in the order of the columns of ``predict_proba``."""
        return self.model_.classes_

    def predict(self, X: ArrayLike, **options: bool) -> Any:
        """The model's predictions at ``X``, ``(n, d)``, with ``options`` such as ``return_std``."""
        return self._fitted().predict(X, **options)

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """The probabilities ``(n, K)`` of ``classes_`` at ``X``, if the model gives any."""
        return self._fitted().predict_proba(X)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The model's own score, such as R² or accuracy, on all of ``X`` and the targets ``y``."""
        return self._fitted().score(X, y)

    def _fitted(self) -> Any:
        check_is_fitted(self)
        return self.model_

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.model)
