"""Each task, done by scikit-learn."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import LogisticRegression, Perceptron, Ridge, SGDClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

Array = NDArray[Any]


def perceptron(X: Array, y: Array, X_test: Array, y_test: Array) -> float:
    return Perceptron(max_iter=100, tol=None).fit(X, y).score(X_test, y_test)


def logistic(X: Array, y: Array, solver: str) -> Array:
    return LogisticRegression(solver=solver, tol=1e-8, max_iter=1000).fit(X, y).coef_


def online_logistic(X: Array, y: Array, X_test: Array, y_test: Array) -> float:
    model = SGDClassifier("log_loss", learning_rate="constant", eta0=0.05, max_iter=10, tol=None)
    return model.set_params(random_state=0).fit(X, y).score(X_test, y_test)


def ridge_sweep(design: Array, t: Array, penalties: Array) -> Array:
    model = Ridge(penalties, fit_intercept=False, solver="svd")
    copies = np.repeat(t[..., None], len(penalties), axis=-1)
    return np.array([model.fit(*data).coef_ for data in zip(design, copies)])


def mlp(X: Array, y: Array, X_test: Array, y_test: Array) -> float:
    model = MLPClassifier(
        alpha=0, batch_size=32, max_iter=100, n_iter_no_change=100, random_state=0
    )
    return model.fit(X, y).score(X_test, y_test)


def svm(X: Array, y: Array, C: float) -> Any:
    model = SVC(C=C, gamma=1 / 8, cache_size=2000).fit(X, y)
    return partial(_dual_objective, model.dual_coef_[0], model.support_vectors_)


def gp_evidence(X: Array, t: Array, length_scale: Any) -> Array:
    model = GaussianProcessRegressor(alpha=0)
    # Setting the state by hand spares the peer a fit that the task does not ask for.
    model.kernel_, model.X_train_, model.y_train_ = 1.0 * RBF(length_scale) + WhiteKernel(0.1), X, t
    return np.hstack(model.log_marginal_likelihood(model.kernel_.theta, eval_gradient=True))


def _dual_objective(beta: Array, vectors: Array) -> float:
    return np.abs(beta).sum() - beta @ rbf_kernel(vectors, gamma=1 / 8) @ beta / 2
