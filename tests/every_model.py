"""The package's models, for the tests that all of them must pass."""

from inspect import signature

import numpy as np
from sklearn.base import clone, is_classifier

from mlfound_utils import kernels, linear, neural

# Each model, with a setting to search and its values.
MODELS = [
    (linear.LeastSquares(), "penalty", [0.0, 1.0]),
    (linear.Lasso(), "penalty", [0.1, 1.0]),
    (linear.BayesianLinearRegression(), "prior_precision", [None, 1.0]),
    (linear.BayesianLinearRegression(prior_precision=1, noise_precision=9), "noise_precision", [9]),
    (linear.Perceptron(), "epochs", [10, 20]),
    (linear.GaussianClassifier(), "ridge", [0.0, 0.1]),
    (linear.GaussianClassifier(shared_covariance=False, ridge=1e-6), "ridge", [0.0, 0.1]),
    (linear.LogisticRegression(), "penalty", [0.1, 1.0]),
    (linear.LogisticRegression(solver="gd", epochs=200), "penalty", [0.1, 1.0]),
    (linear.LogisticRegression(solver="sgd", epochs=5), "penalty", [0.1, 1.0]),
    (linear.BayesianLogisticRegression(), "prior_precision", [0.1, 1.0]),
    (neural.MLPRegressor(epochs=20, learning_rate=0.01, random_state=0), "weight_decay", [0, 1e-3]),
    (neural.MLPClassifier(epochs=20, learning_rate=0.01, random_state=0), "dropout", [0.0, 0.2]),
    (neural.BayesianMLPRegressor(hidden_widths=(3,), epochs=40), "prior_precision", [None, 1.0]),
    (kernels.KernelRidge(), "penalty", [0.1, 1.0]),
    (kernels.KernelRidge(kernels.NTK()), "kernel__hidden_layers", [1, 2]),
    (kernels.SVM(), "C", [0.1, 1.0]),
    (kernels.SVM(kernels.RBF()), "kernel__length_scale", [1.0, 3.0]),
    (kernels.GaussianProcessRegressor(), "noise_variance", [0.1, 1.0]),
]
ESTIMATORS = [model for model, _, _ in MODELS]


def easy_problem(model, rng):
    X = rng.normal(size=(90, 2))
    if is_classifier(model):
        X[:, 0] += np.sign(X[:, 0])
        return X, np.where(X[:, 0] > 0, "yes", "no")
    return X, X @ [2.0, -1.0] + 0.1 * rng.normal(size=90)


def outputs(model, X):
    """All that a fitted model says at X, as one array of numbers."""
    if not is_classifier(model):
        has_std = "return_std" in signature(model.predict).parameters
        return np.array(model.predict(X, return_std=True) if has_std else model.predict(X))
    return model.predict_proba(X) if hasattr(model, "predict_proba") else model.decision_function(X)


def seeded(model):
    """A fresh copy that gives the same fit each time."""
    return clone(model).set_params(
        **{key: 0 for key in model.get_params() if key == "random_state"}
    )
