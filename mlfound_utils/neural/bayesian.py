"""The Bayesian network for regression, by the Laplace approximation (§3.4)."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.preprocessing import StandardScaler

from mlfound_utils.arrays import FloatArray, Seed, centre, in_blocks
from mlfound_utils.estimator import all_or_nothing, warn
from mlfound_utils.neural.activations import Activation
from mlfound_utils.neural.network import (
    Network,
    count_parameters,
    layer_widths,
    warn_unless_standard,
)
from mlfound_utils.neural.posterior_mode import ModeSearch
from mlfound_utils.neural.second_order import squared_error_hessian
from mlfound_utils.validation import (
    check_choice,
    check_count,
    check_magnitude,
    check_positive,
    new_inputs,
    regression_data,
)

MAX_PARAMETERS = 5000


class BayesianMLPRegressor(RegressorMixin, BaseEstimator):
    """A network with error bars: y ~ N(f(x, w), β⁻¹), with the prior N(0, α⁻¹I) on all of w.

    Laplace's method approximates the posterior by a Gaussian at a mode, with the covariance
    (αI + βH)⁻¹, where H is the Hessian of the **sum** ½ Σ (f − y)². A precision left at ``None``
    follows MacKay's evidence updates, in two attempts, of which the evidence picks one.

    Args:
        hidden_widths: The units in each hidden layer, for P ≤ 5,000 parameters in all.
        activation: As in ``Network``.
        prior_precision: α. With ``standardize``, it concerns the standardised problem.
        noise_precision: β, always in the target's own units.
        hessian: ``"gauss-newton"`` for H = JᵀJ, or ``"exact"``. The search always uses the first.
        standardize: Whether the network sees inputs and targets of mean 0 and variance 1.
        epochs: The most Levenberg–Marquardt steps in each attempt.
        progress: Whether to show a bar; ``None`` does if the search may be long.
        random_state: The seed of the initial weights.

    Attributes:
        network_: The ``Network`` at the mode. With ``standardize`` it maps standardised inputs to
            standardised targets, whose precision is β·var(y); ``predict`` undoes both.
        covariance_: That of ``network_.parameters``, ``(P, P)``, the biases included.
        prior_precision_, noise_precision_: The α and β used.
        effective_parameters_: P − α·trace(covariance), the number that the data determine.
        log_evidence_: ln p(y) for this one mode, not counting its mirror images.
        loss_curve_: The mean of ½(f − y)² at the start and after each step.

    >>> import numpy as np
    >>> from mlfound_utils.neural import BayesianMLPRegressor
    >>> X = np.linspace(-2, 2, 20)[:, None]
    >>> model = BayesianMLPRegressor(noise_precision=100, random_state=0).fit(X, np.sin(X[:, 0]))
    >>> mean, sd = model.predict([[1], [6]], return_std=True)
    >>> print(f"{mean[0]:.1f} ± {sd[0]:.1f}; less sure far away: {sd[1] > sd[0]}")
    0.8 ± 0.1; less sure far away: True
    """

    def __init__(
        self,
        *,
        hidden_widths: Sequence[int] = (10,),
        activation: str | Activation = "tanh",
        prior_precision: float | None = None,
        noise_precision: float | None = None,
        hessian: str = "gauss-newton",
        standardize: bool = True,
        epochs: int = 1000,
        progress: bool | None = None,
        random_state: Seed = None,
    ) -> None:
        self.hidden_widths = hidden_widths
        self.activation = activation
        self.prior_precision = prior_precision
        self.noise_precision = noise_precision
        self.hessian = hessian
        self.standardize = standardize
        self.epochs = epochs
        self.progress = progress
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs ``X`` ``(N, d)`` and targets ``y`` ``(N,)``."""
        check_choice("hessian", self.hessian, ("gauss-newton", "exact"))
        check_count("epochs", self.epochs)
        for name in ("prior_precision", "noise_precision"):
            if getattr(self, name) is not None:
                check_positive(name, getattr(self, name))
        inputs, t = regression_data(self, X, y)
        check_magnitude("y", t)
        widths = layer_widths(inputs.shape[1], self.hidden_widths, 1)
        if (size := count_parameters(widths)) > MAX_PARAMETERS:
            raise ValueError(
                f"The network has {size} parameters, and the limit for its full covariance is "
                f"{MAX_PARAMETERS}. Lower hidden_widths, or use fewer features."
            )
        self.network_ = Network(widths, self.activation, random_state=self.random_state)
        if not self.standardize:
            warn_unless_standard(inputs, t)
        self._scaler = StandardScaler(with_mean=self.standardize, with_std=self.standardize)
        self._scaler.set_output(transform="default")
        t, offset = centre(t) if self.standardize else (t, np.zeros(()))
        self._offset, self._unit = float(offset), float(t.std() or 1.0) if self.standardize else 1.0
        search = ModeSearch(
            self.network_,
            self._scaler.fit_transform(inputs),
            t / self._unit,
            self.prior_precision,
            self.noise_precision and self.noise_precision * self._unit**2,
        )
        if not search.run(self.epochs, self.progress):
            warn(
                f"The posterior mode was not reached in {self.epochs} steps. Raise epochs, or fix "
                "prior_precision and noise_precision."
            )
        elif self.prior_precision is None and 2 * search.losses[-1] > 0.98 * search.t.var() > 0:
            warn(
                "The evidence put the targets down to noise. If there is a signal, set a small "
                "prior_precision, or try another random_state."
            )
        self._approximate_posterior(search)
        return self

    def predict(
        self, X: ArrayLike, return_std: bool = False, *, include_noise: bool = True
    ) -> FloatArray | tuple[FloatArray, FloatArray]:
        """The mean at each row of ``X`` and, with ``return_std``, its standard deviation.

        That is √(gᵀΣg + 1/β) for a new target, with g = ∂f/∂w. Without ``include_noise`` it is
        √(gᵀΣg), for the function.
        """
        inputs = self._standardised(X)
        mean = self._offset + self._unit * self.network_(inputs)[:, 0]
        if not return_std:
            return mean

        def variance(rows: FloatArray) -> FloatArray:
            return np.sum((self.network_.jacobian(rows)[:, 0] @ self._covariance_root) ** 2, axis=1)

        doubt = self._unit**2 * in_blocks(variance, inputs, len(self._covariance_root))
        return mean, np.sqrt(doubt + 1 / self.noise_precision_ if include_noise else doubt)

    def sample(
        self,
        X: ArrayLike,
        n_samples: int = 1,
        *,
        linearized: bool = True,
        random_state: Seed = None,
    ) -> FloatArray:
        """Functions at ``X``, ``(n_samples, n)``, for weights drawn from the Laplace posterior.

        Args:
            X: The inputs, ``(n, d)``.
            n_samples: The number of functions.
            linearized: Whether the weights go through the network's tangent at the mode, as in
                ``predict``, or through the network itself, which can stray far from the data.
            random_state: The seed of the draws.
        """
        check_count("n_samples", n_samples)
        inputs, network = self._standardised(X), deepcopy(self.network_)
        shape = (n_samples, len(network.parameters))
        steps = np.random.default_rng(random_state).standard_normal(shape) @ self._covariance_root
        if linearized:
            changes = in_blocks(
                lambda rows: network.jacobian(rows)[:, 0] @ steps.T, inputs, shape[1]
            )
            draws = (network(inputs) + changes).T
        else:
            draws = np.empty((n_samples, len(inputs)))
            for draw, step in zip(draws, steps):
                network.parameters = self.network_.parameters + step
                draw[:] = network(inputs)[:, 0]
        return self._offset + self._unit * draws

    def _standardised(self, X: ArrayLike) -> FloatArray:
        inputs = new_inputs(self, X)
        return self._scaler.transform(inputs)

    def _approximate_posterior(self, search: ModeSearch) -> None:
        alpha, beta, n_rows = search.alpha, search.beta, len(search.t)
        if self.hessian == "exact":
            hessian = squared_error_hessian(self.network_, search.inputs, search.t)
            curvatures, directions = np.linalg.eigh(hessian)
        else:
            curvatures, directions = search.linearise()
        precisions = alpha + beta * curvatures
        if np.any(precisions <= 0):
            raise ValueError(
                "The exact Hessian is not positive definite where training ended, so that is no "
                "mode. Raise epochs or prior_precision, or use hessian='gauss-newton'."
            )
        self._covariance_root = _with_eigenvalues(directions, precisions**-0.5, alpha**-0.5)
        self.covariance_ = _with_eigenvalues(directions, 1 / precisions, 1 / alpha)
        self.prior_precision_, self.noise_precision_ = alpha, beta / self._unit**2
        self.effective_parameters_ = float(np.sum(1 - alpha / precisions))
        self.loss_curve_ = np.array(search.losses) * self._unit**2
        self.log_evidence_ = search.log_evidence(curvatures) - n_rows * float(np.log(self._unit))


def _with_eigenvalues(directions: FloatArray, values: FloatArray, elsewhere: float) -> FloatArray:
    """The symmetric matrix with these eigenvalues along the columns, and another across them."""
    if len(values) == len(directions):
        return directions * values @ directions.T
    matrix = directions * (values - elsewhere) @ directions.T
    matrix[np.diag_indices_from(matrix)] += elsewhere
    return matrix
