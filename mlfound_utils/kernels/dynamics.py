"""How an infinitely wide network learns (§4.4.4), in closed form."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import LinAlgWarning
from sklearn.base import clone
from sklearn.utils import check_consistent_length

from mlfound_utils.arrays import EPSILON, FloatArray
from mlfound_utils.covariances import deviations, without_round_off
from mlfound_utils.estimator import warn
from mlfound_utils.kernels.dual import expand
from mlfound_utils.kernels.infinite_width import NNGP, NTK
from mlfound_utils.neural import Network
from mlfound_utils.validation import as_rows, check_positive, check_size


class InfiniteNetwork:
    """An infinitely wide network that descends the **mean** of ½‖f(x) − y‖² over N examples.

    From the initial function f₀ it reaches f = f₀ + A(y − f₀(X)), where
    A = k(·, X) G⁻¹(I − exp(−G·time/N)) and G = K + penalty·I. A ``time`` is the learning rate times
    the number of steps, and ``np.inf`` is the end of training.

    Args:
        kernel: An ``NTK`` if all layers learn, an ``NNGP`` if only the last does.
        X: The training inputs, ``(N, d)``.
        y: Their targets, ``(N,)`` or ``(N, K)``.
        penalty: That of ``KernelRidge``, on the scale of the **sum**: it adds
            penalty·‖θ − θ₀‖²/2N to the mean loss, for parameters θ that began at θ₀.
        learning_rate: 0 for gradient flow; any other value gives those discrete steps exactly.

    Attributes:
        eigenvalues, modes: Those of G, largest first, and its eigenvectors as columns.

    >>> from mlfound_utils.kernels import NTK, InfiniteNetwork
    >>> network = InfiniteNetwork(NTK(), [[-1], [1]], [0, 2])
    >>> [network.mean([[1]], time).round(2).item() for time in (0, 1, float("inf"))]
    [0.0, 0.8, 2.0]
    """

    def __init__(
        self,
        kernel: NTK | NNGP,
        X: ArrayLike,
        y: ArrayLike,
        *,
        penalty: float = 0.0,
        learning_rate: float = 0.0,
    ) -> None:
        if not isinstance(kernel, NTK | NNGP):
            raise ValueError(f"kernel must be an NTK or an NNGP; got {kernel!r}.")
        check_positive("penalty", penalty, or_zero=True)
        check_positive("learning_rate", learning_rate, or_zero=True)
        self.kernel, self.penalty, self.learning_rate = clone(kernel), penalty, learning_rate
        self.X = as_rows("X", X).copy()
        self.y = as_rows("y", y).reshape(np.shape(y)).copy()
        check_consistent_length(self.X, self.y)
        eigenvalues, modes = np.linalg.eigh(kernel(self.X))
        self.eigenvalues, self.modes = eigenvalues[::-1].clip(min=0) + penalty, modes[:, ::-1]
        self._check_rate()

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("kernel", "X", "penalty") and name in vars(self):
            raise AttributeError(f"To change {name}, make a new InfiniteNetwork.")
        super().__setattr__(name, value)

    def mean(self, X: ArrayLike, time: float = np.inf) -> FloatArray:
        """The prediction Ay at ``X`` after this ``time``, averaged over initialisations."""
        return self._learnt(as_rows("X", X), self.y, time)

    def covariance(self, X: ArrayLike, time: float = np.inf) -> FloatArray:
        """Each output's covariance ``(n, n)`` over initialisations, at ``X`` after this ``time``.

        With an ``NNGP`` the penalty also counts as noise in the targets, so that the limit is the
        posterior of the Gaussian process.
        """
        inputs, prior = as_rows("X", X), NNGP(**self.kernel.get_params())
        check_size(len(inputs), len(inputs), "covariance", "Ask for fewer points at a time.")
        A = self._learnt(inputs, np.eye(len(self.X)), time)
        shared = A @ prior(self.X, inputs)
        apart = prior(inputs) + A @ prior(self.X) @ A.T
        if isinstance(self.kernel, NNGP):
            apart += self.penalty * A @ A.T
        return without_round_off(apart - shared - shared.T, deviations(apart))

    def predict_from(self, network: Network, X: ArrayLike, time: float = np.inf) -> FloatArray:
        """The prediction at ``X`` after this ``time``, if f₀ is a finite, untrained ``network``."""
        if network.widths[-1] != self.y[0].size:
            raise ValueError(
                f"The network has {network.widths[-1]} outputs, and y {self.y[0].size}."
            )
        shape = (-1, *self.y.shape[1:])
        residuals = self.y - network(self.X).reshape(shape)
        inputs = as_rows("X", X)
        return network(inputs).reshape(shape) + self._learnt(inputs, residuals, time)

    def _learnt(self, X: FloatArray, targets: FloatArray, time: float) -> FloatArray:
        """A·targets, in bounded memory."""
        self._check_rate()
        # Repeated inputs give modes with no eigenvalue, which never move.
        moving = self.eigenvalues > len(self.X) * EPSILON * self.eigenvalues[0]
        if time == np.inf:
            self._warn_of_lost_modes(moving)
        eigenvalues, modes = self.eigenvalues[moving], self.modes[:, moving]
        gains = self._share_learnt(eigenvalues / len(self.X), time) / eigenvalues
        return expand(self.kernel, X, self.X, modes * gains @ (modes.T @ targets))

    def _check_rate(self) -> None:
        if self.learning_rate * self.eigenvalues[0] >= 2 * len(self.X):
            limit = 2 * len(self.X) / self.eigenvalues[0]
            raise ValueError(f"Training diverges unless learning_rate is below {limit:.4g}.")

    def _warn_of_lost_modes(self, moving: NDArray[np.bool_]) -> None:
        """With a hidden layer and biases, each distinct input has a mode that moves."""
        expressive = self.kernel.hidden_layers > 0 and self.kernel.bias_scale > 0
        unlearnt = np.linalg.norm(self.modes[:, ~moving].T @ self.y) > 1e-3 * np.linalg.norm(self.y)
        if expressive and unlearnt and moving.sum() < len(np.unique(self.X, axis=0)):
            warn(
                "The Gram matrix is singular to working precision, so part of the targets is never "
                "learnt. Standardise the inputs, or add a penalty.",
                LinAlgWarning,
            )

    def _share_learnt(self, rates: FloatArray, time: float) -> FloatArray:
        if time == np.inf:
            return np.ones_like(rates)
        check_positive("time", time, or_zero=True)
        if self.learning_rate == 0:
            return -np.expm1(-rates * time)
        steps = time / self.learning_rate
        if abs(steps - round(steps)) > 1e-6:
            raise ValueError(f"time must be a whole number of steps of {self.learning_rate:g}.")
        return 1 - (1 - self.learning_rate * rates) ** round(steps)
