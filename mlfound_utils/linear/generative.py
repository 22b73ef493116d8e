"""Classification by Gaussian class densities (§2.2.2)."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import cho_solve
from scipy.special import log_softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from mlfound_utils.arrays import ROUND_OFF, FloatArray, Seed, centre, in_blocks
from mlfound_utils.covariances import square_root
from mlfound_utils.estimator import Estimator, all_or_nothing
from mlfound_utils.gaussian import Gaussian
from mlfound_utils.linear.span import Covariance, in_span
from mlfound_utils.validation import (
    check_count,
    check_positive,
    check_size,
    classification_data,
    new_inputs,
)


class GaussianClassifier(ClassifierMixin, Estimator):
    """The model p(x, k) = π_k N(x | μ_k, Σ_k), fitted by maximum likelihood.

    It classifies by Bayes' rule, p(k | x) ∝ p(x, k). A covariance divides by its number of rows,
    and not by one fewer.

    Args:
        shared_covariance: Whether all classes have one Σ, which makes the boundaries linear
            (linear discriminant analysis). Otherwise they are quadratic.
        ridge: A variance added to the diagonal of each Σ_k. A singular Σ_k is refused, so
            a constant feature or too few rows need one above zero.

    Attributes:
        classes_: The K labels, sorted.
        priors_: π, ``(K,)``.
        means_: μ, ``(K, d)``.
        covariances_: Σ, ``(K, d, d)``, with the ridge.

    >>> from mlfound_utils.linear import GaussianClassifier
    >>> model = GaussianClassifier().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> model.predict_proba([[3], [2.5]]).round(2)
    array([[0.5 , 0.5 ],
           [0.88, 0.12]])
    """

    #: With more features than rows, the densities are over the coordinates along these axes. Across
    #: them every class has the same density, that of the ridge.
    _span: FloatArray | None = None
    #: Whether to predict by the linear scores to which a shared covariance leads.
    _linear = False

    def __init__(self, *, shared_covariance: bool = True, ridge: float = 0.0) -> None:
        self.shared_covariance = shared_covariance
        self.ridge = ridge

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs ``X`` ``(N, d)`` and labels ``y`` ``(N,)``."""
        check_positive("ridge", self.ridge, or_zero=True)
        inputs, classes, labels = classification_data(self, X, y)
        self.classes_, self.priors_ = classes, np.bincount(labels) / len(labels)
        members = [labels == k for k in range(len(classes))]
        offsets, means = zip(*(centre(inputs[rows], overwrite=True) for rows in members))
        self.means_ = np.array(means)
        self._span, self._ridge, self._linear = None, self.ridge, False
        if inputs.shape[1] > len(inputs):
            if self.ridge == 0:
                raise self._singular(classes[0])
            centred, self._origin = centre(inputs)
            inputs, self._span = in_span(centred, self.ridge, self._origin)
            offsets, means = zip(*(centre(inputs[rows], overwrite=True) for rows in members))
        ridge = self.ridge * np.eye(inputs.shape[1])
        if self.shared_covariance:
            covariance = sum(rows.T @ rows for rows in offsets) / len(inputs) + ridge
            shared = self._density(classes[0], np.abs(means).max(axis=0), covariance)
            self._densities = [copy(shared) for _ in classes]
            for density, mean in zip(self._densities, means):
                density.mean = mean
            # Beside a far class, those scores would lose the digits that tell near ones apart.
            self._linear = self._densities[0].mahalanobis(means).max() < 100
        else:
            covariances = [rows.T @ rows / len(rows) + ridge for rows in offsets]
            self._densities = list(map(self._density, classes, means, covariances))
        return self

    @cached_property
    def covariances_(self) -> FloatArray:
        """Each class's covariance, ridge included."""
        span, size = self._span, self.means_.shape[1]
        if span is None:
            return np.array([density.covariance for density in self._densities])
        check_size(
            len(self.classes_) * size, size, "stack of covariances", "Predictions need none."
        )
        roots = (square_root(density.covariance) @ span for density in self._densities)
        return np.array([Covariance(root, span, self._ridge).matrix() for root in roots])

    def predict_log_proba(self, X: ArrayLike) -> FloatArray:
        """ln p(k | x) for each row of ``X``, ``(n, K)``."""
        return in_blocks(self._log_posterior, new_inputs(self, X), len(self.classes_))

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """p(k | x) for each row of ``X``, ``(n, K)``."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class for each row of ``X``."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def sample(
        self, n_samples: int = 1, *, random_state: Seed = None
    ) -> tuple[FloatArray, NDArray[Any]]:
        """Draw ``n_samples`` inputs and their labels from p(x, k), seeded by ``random_state``."""
        check_is_fitted(self)
        check_count("n_samples", n_samples)
        rng = np.random.default_rng(random_state)
        labels = rng.choice(len(self.classes_), size=n_samples, p=self.priors_)
        inputs = np.empty((n_samples, self._densities[0].dim))
        for k, count in zip(*np.unique(labels, return_counts=True)):
            inputs[labels == k] = self._densities[k].sample(count, random_state=rng)
        if self._span is not None:
            noise = np.sqrt(self._ridge) * rng.standard_normal((n_samples, len(self._origin)))
            inputs = self._origin + noise + (inputs - noise @ self._span.T) @ self._span
        return inputs, self.classes_[labels]

    def _log_posterior(self, X: FloatArray) -> FloatArray:
        points = X if self._span is None else (X - self._origin) @ self._span.T
        if self._linear:
            # The quadratic terms cancel. From the first mean, the rest is μᵀΣ⁻¹(x − μ/2).
            first = self._densities[0]
            means = np.array([density.mean - first.mean for density in self._densities])
            weights = cho_solve((first._factor, True), means.T, check_finite=False)
            scores = weights.T @ (points - first.mean).T - np.vecdot(means, weights.T)[:, None] / 2
        else:
            scores = np.array([density.log_density(points) for density in self._densities])
        return log_softmax(scores + np.log(self.priors_)[:, None], axis=0).T

    def _density(self, label: Any, mean: FloatArray, covariance: FloatArray) -> Gaussian:
        density = Gaussian(mean, covariance)
        try:
            # A spread that a feature's round-off exceeds is no spread.
            if density.mahalanobis(mean + np.diag(ROUND_OFF * mean)).max() < 1:
                return density
        except np.linalg.LinAlgError:
            pass
        raise self._singular(label)

    def _singular(self, label: Any) -> ValueError:
        whose = "shared covariance" if self.shared_covariance else f"covariance of class {label}"
        return ValueError(
            f"The {whose} is singular: a feature is constant or a combination of others, or there "
            f"are too few samples. Raise ridge (now {self.ridge:g})."
        )
