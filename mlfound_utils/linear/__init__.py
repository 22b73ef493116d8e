"""Linear models for regression and classification (chapter 2)."""

from mlfound_utils.linear.bayesian_logistic import BayesianLogisticRegression
from mlfound_utils.linear.bayesian_regression import BayesianLinearRegression
from mlfound_utils.linear.generative import GaussianClassifier
from mlfound_utils.linear.lasso import Lasso
from mlfound_utils.linear.least_squares import LeastSquares, ridge_path
from mlfound_utils.linear.logistic import LogisticRegression
from mlfound_utils.linear.perceptron import Perceptron
from mlfound_utils.linear.polynomial import fit_polynomial

__all__ = [
    "BayesianLinearRegression",
    "BayesianLogisticRegression",
    "GaussianClassifier",
    "Lasso",
    "LeastSquares",
    "LogisticRegression",
    "Perceptron",
    "fit_polynomial",
    "ridge_path",
]
