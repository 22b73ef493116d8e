"""Finding a mode of a network's posterior (3.71), and the precisions that the evidence favours."""

from __future__ import annotations

from copy import copy, deepcopy

import numpy as np
from tqdm.auto import tqdm

from mlfound_utils.arrays import FloatArray, block_size, blocks
from mlfound_utils.linear.span import principal_axes
from mlfound_utils.neural.network import Network

WARM_UP_STEPS = 30


class ModeSearch:
    """Levenberg–Marquardt steps on a network, alternating with updates of α and β.

    A precision that is given stays fixed.
    """

    def __init__(
        self,
        network: Network,
        inputs: FloatArray,
        t: FloatArray,
        alpha: float | None,
        beta: float | None,
    ) -> None:
        self.network, self.inputs, self.t = network, inputs, t
        self._learns_alpha, self._learns_beta = alpha is None, beta is None
        self._variance = float(t.var()) or 1.0
        self.alpha = alpha or 0.3 / max(1.0, float(np.mean(t**2)))
        self.beta = beta or 10 / self._variance
        self._damping = self.beta
        self._move_to(network.parameters)
        self.losses = [self._error / (2 * len(t))]

    def run(self, steps: int, progress: bool | None) -> bool:
        """Search for ``steps`` at most in each attempt, and say whether that was enough.

        Updating the precisions from the first step can dismiss a wiggly signal as noise before the
        network has found it, and holding them for a while can leave needless wiggles in a plain
        one. So both are tried from the same start, and the evidence chooses.
        """
        if not (self._learns_alpha or self._learns_beta) or steps <= WARM_UP_STEPS:
            return self._search(steps, 0, progress)
        patient = copy(self)
        patient.network, patient.losses = deepcopy(self.network), self.losses.copy()
        converged = self._search(steps, 0, progress)
        patient_converged = patient._search(steps, WARM_UP_STEPS, progress)
        # The margin keeps round-off from choosing between two copies of one mode.
        if patient.log_evidence() > self.log_evidence() + 0.01:
            self._move_to(patient.network.parameters)
            self.alpha, self.beta, self.losses = patient.alpha, patient.beta, patient.losses
            return patient_converged
        return converged

    def log_evidence(self, curvatures: FloatArray | None = None) -> float:
        """Laplace's ln p(t), given the eigenvalues of the Hessian (by default Gauss–Newton's)."""
        if curvatures is None:
            curvatures, _ = self.linearise()
        fit = len(self.t) / 2 * np.log(self.beta / (2 * np.pi)) - self.energy()
        return float(fit - np.log1p(self.beta * curvatures / self.alpha).sum() / 2)

    def energy(self) -> float:
        """Minus the log posterior (3.71), up to a constant."""
        w = self.network.parameters
        return float(self.beta * self._error + self.alpha * w @ w) / 2

    def linearise(self) -> tuple[FloatArray, FloatArray]:
        """Eigenvalues and eigenvectors of the Gauss–Newton matrix JᵀJ.

        With far fewer rows than parameters, the eigenvalues that are zero are left out.
        """
        size = len(self.network.parameters)
        if size > 2 * len(self.t) + 100:
            axes = principal_axes(self.network.jacobian(self.inputs)[:, 0])
            return axes.singular**2, axes.directions.T
        gram = np.zeros((size, size))
        for rows in blocks(len(self.t), block_size(size)):
            jacobian = self.network.jacobian(self.inputs[rows])[:, 0]
            gram += jacobian.T @ jacobian
        curvatures, directions = np.linalg.eigh(gram)
        return curvatures.clip(min=0), directions

    def _search(self, steps: int, warm_up: int, progress: bool | None) -> bool:
        """One attempt, with the precisions held for the first ``warm_up`` steps."""
        size, n_rows = len(self.network.parameters), len(self.t)
        rank = min(size, n_rows)
        work = size * rank * (n_rows + 10 * rank)  # of one linearisation
        if progress is None:
            progress = steps * work > 1e11
        age, gained = 0, 0.0
        for step in tqdm(range(steps), unit="step", disable=not progress):
            if age == 0:
                curvatures, directions = self.linearise()
            gain = self._descend(curvatures, directions)
            self.losses.append(self._error / (2 * len(self.t)))
            settled = step >= warm_up and max(gain, self._update_precisions(curvatures) ** 2) < 1e-9
            if settled and age == 0:
                return True
            # Near a mode the steps are many and small, so a costly linearisation can serve for 20.
            age, gained = age + 1, gained + gain
            if work < 2e7 or settled or age == 20 or gained > 0.05:
                age, gained = 0, 0.0
        return False

    def _descend(self, curvatures: FloatArray, directions: FloatArray) -> float:
        """Take one step, damped until it lowers the energy, and return the fall."""
        w, before = self.network.parameters.copy(), self.energy()
        gradient = self.beta * self.network.gradient(self._trace, self._residuals) + self.alpha * w
        along = gradient @ directions
        across = gradient - directions @ along if len(along) < len(w) else 0.0
        for _ in range(20):
            flat = self.alpha + self._damping
            step = directions @ (along / (flat + self.beta * curvatures)) + across / flat
            self._move_to(w - step)
            gain = before - self.energy()
            if gain > 0:
                # Nielsen's rule: damp less the better the quadratic model predicted the fall.
                agreement = min(2 * gain / float(step @ (gradient + self._damping * step)), 1.0)
                self._damping *= max(1 / 3, 1 - (2 * agreement - 1) ** 3)
                return gain
            self._damping = 4 * max(self._damping, 1e-3 * self.alpha)
        self._move_to(w)
        self._damping = self.beta
        return 0.0

    def _update_precisions(self, curvatures: FloatArray) -> float:
        """MacKay's α = γ/‖w‖² and β = (N − γ)/‖r‖²; returns the greatest relative change."""
        before, w = np.array([self.alpha, self.beta]), self.network.parameters
        gamma = float(np.sum(self.beta * curvatures / (self.alpha + self.beta * curvatures)))
        # The caps matter only for pure noise, where α has no limit, and an exact fit, for β.
        if self._learns_alpha:
            self.alpha = gamma / max(float(w @ w), 1e-8 * gamma * min(1.0, self._variance))
        if self._learns_beta:
            spare = max(len(self.t) - gamma, 1e-3)
            self.beta = spare / max(self._error, 1e-10 * spare * self._variance)
        return float(np.abs([self.alpha, self.beta] / before - 1).max())

    def _move_to(self, parameters: FloatArray) -> None:
        self.network.parameters[:] = parameters
        self._trace = self.network.forward(self.inputs)
        self._residuals = self._trace.outputs - self.t[:, None]
        self._error = float(np.sum(self._residuals**2))
