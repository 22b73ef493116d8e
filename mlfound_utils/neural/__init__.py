"""Fully connected networks, with backpropagation written by hand (chapter 3)."""

from mlfound_utils.neural.activations import Activation
from mlfound_utils.neural.bayesian import BayesianMLPRegressor
from mlfound_utils.neural.mlp import MLPClassifier, MLPRegressor
from mlfound_utils.neural.network import Network
from mlfound_utils.neural.second_order import squared_error_hessian, tangent_penalty

__all__ = [
    "Activation",
    "BayesianMLPRegressor",
    "MLPClassifier",
    "MLPRegressor",
    "Network",
    "squared_error_hessian",
    "tangent_penalty",
]
