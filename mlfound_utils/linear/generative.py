"""Classification by Gaussian class densities (§2.2.2)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from mlfound_utils.arrays import FloatArray, Seed, centre
from mlfound_utils.gaussian import Gaussian
from mlfound_utils.validation import check_count, check_positive, classification_data, new_inputs


class GaussianClassifier(ClassifierMixin, BaseEstimator):
    """The model p(x, k) = π_k N(x | μ_k, Σ_k), fitted by maximum likelihood.

    A shared covariance (2.133) gives linear boundaries, and separate ones give quadratic ones.
    ``ridge`` is added to the diagonal of each. ``priors_``, ``means_`` and ``covariances_`` have
    one entry per class.
    """

    def __init__(self, *, shared_covariance: bool = True, ridge: float = 0.0) -> None:
        self.shared_covariance = shared_covariance
        self.ridge = ridge

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_positive("ridge", self.ridge, or_zero=True)
        inputs, classes, labels = classification_data(self, X, y)
        priors = np.bincount(labels) / len(labels)
        offsets, means = zip(*(centre(inputs[labels == k]) for k in range(len(classes))))
        covariances = np.array([rows.T @ rows / len(rows) for rows in offsets])
        if self.shared_covariance:
            covariances[:] = np.average(covariances, axis=0, weights=priors)
        covariances += self.ridge * np.eye(inputs.shape[1])
        self._densities = list(map(self._density, classes, means, covariances))
        self.classes_, self.priors_ = classes, priors
        self.means_, self.covariances_ = np.array(means), covariances
        return self

    def predict_log_proba(self, X: ArrayLike) -> FloatArray:
        """ln p(k | x) by Bayes' rule (2.110), one column per class."""
        inputs = new_inputs(self, X)
        likelihoods = np.column_stack([density.log_density(inputs) for density in self._densities])
        return log_softmax(likelihoods + np.log(self.priors_), axis=1)

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """p(k | x), one column per class."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def sample(
        self, n_samples: int = 1, *, random_state: Seed = None
    ) -> tuple[FloatArray, NDArray[Any]]:
        """New inputs and their labels, drawn from the fitted joint distribution."""
        check_is_fitted(self)
        check_count("n_samples", n_samples)
        rng = np.random.default_rng(random_state)
        labels = rng.choice(len(self.classes_), size=n_samples, p=self.priors_)
        inputs = np.empty((n_samples, self.n_features_in_))
        for k, count in zip(*np.unique(labels, return_counts=True)):
            inputs[labels == k] = self._densities[k].sample(count, random_state=rng)
        return inputs, self.classes_[labels]

    def _density(self, label: Any, mean: FloatArray, covariance: FloatArray) -> Gaussian:
        density = Gaussian(mean, covariance)
        try:
            density.log_density(mean)
        except np.linalg.LinAlgError:
            whose = (
                "shared covariance" if self.shared_covariance else f"covariance of class {label}"
            )
            raise ValueError(
                f"The {whose} is singular: a feature is constant or a combination of others, or "
                f"there are too few samples. Raise ridge (now {self.ridge:g})."
            ) from None
        return density
