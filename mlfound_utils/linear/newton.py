"""Newton's method for logistic regression (§2.2.3): w ← w − H⁻¹∇E, halving a step that fails."""

from __future__ import annotations

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs
from scipy.sparse.linalg import LinearOperator, cg

from mlfound_utils.arrays import EPSILON, FloatArray, nonzero
from mlfound_utils.estimator import warn
from mlfound_utils.linear.cross_entropy import PenalisedCrossEntropy, warn_separable
from mlfound_utils.validation import check_size


def newton(objective: PenalisedCrossEntropy, steps: int) -> tuple[list[FloatArray], list[float]]:
    """The weights and values of E along Newton's iteration from zero, until it converges."""
    size, penalised = objective.shape[0] * objective.shape[1], objective.penalties.any()
    check_size(size, size, "Hessian", "Use fewer features, or LogisticRegression(solver='sgd').")
    weights, scores = np.zeros(objective.shape), np.zeros(objective.targets.shape)
    path, values = [weights], [objective.value(weights, scores)]
    solver = StepSolver(objective)
    for _ in range(steps):
        gradient = objective.gradient(weights, scores)
        step = -solver.solve(objective.loss.predict(scores), gradient)
        if len(step) > 1:
            # Softmax ignores a shift common to all classes: keep the weights summing to zero.
            step -= step.mean(axis=0)
        decrement, change = -np.vdot(gradient, step), objective.design @ step.T
        # Armijo's rule: E must fall by a small share of what the slope promises.
        round_off = 1e-13 * values[-1]
        for length in 0.5 ** np.arange(50):
            value = objective.value(weights + length * step, scores + length * change)
            if value <= values[-1] - 1e-4 * length * decrement + round_off:
                break
        weights, scores = weights + length * step, scores + length * change
        path.append(weights)
        values.append(value)
        # Without a penalty, E may tend to zero.
        if decrement <= 1e-10 * (value if penalised else value + 1):
            # Near a minimiser the steps vanish. With none, E flattens while the scores run on.
            if not penalised and np.abs(change).max() > 0.1:
                warn_separable()
            return path, values
    warn(f"Newton's method did not converge in {steps} steps. Allow more, or raise the penalty.")
    return path, values


class StepSolver:
    """H⁻¹g from the Hessian or, for many weights, by conjugate gradients on its products."""

    def __init__(self, objective: PenalisedCrossEntropy) -> None:
        self.objective, size = objective, objective.shape[0] * objective.shape[1]
        # Forming and factorising the Hessian takes about as long as this many products with it.
        self.budget = size // 15 + size**2 // (2 * len(objective.design))
        self.by_products = size > 50 and self.budget > 20
        self.first_length = 0.0
        if self.by_products:
            self.gram = objective.design.T @ objective.design

    def solve(self, probabilities: FloatArray, gradient: FloatArray) -> FloatArray:
        if self.by_products:
            step, failed = self._iterate(probabilities, gradient)
            if not failed:
                return step
            self.by_products = False
        hessian = self.objective.hessian(probabilities)
        return _solve_semidefinite(hessian, gradient.ravel()).reshape(gradient.shape)

    def _iterate(self, probabilities: FloatArray, gradient: FloatArray) -> tuple[FloatArray, int]:
        objective, shape = self.objective, gradient.shape
        # If all rows were equally in doubt, each class would have this Hessian. Solving with it
        # frees the search from the units of the features, and from their correlations.
        doubt = np.mean(probabilities * (1 - probabilities))
        factor, failed = dpotrf(doubt * self.gram + np.diag(objective.penalties))
        if failed:
            return gradient, failed

        def whitened(weights: FloatArray) -> FloatArray:
            return dtrtrs(factor, weights.T, trans=1)[0].T.ravel()

        def restored(flat: FloatArray) -> FloatArray:
            return dtrtrs(factor, flat.reshape(shape).T)[0].T

        def times(flat: FloatArray) -> FloatArray:
            return whitened(objective.hessian_times(probabilities, restored(flat)))

        # Far from the minimum a rough step is as good as an exact one.
        length = float(np.linalg.norm(whitened(gradient)))
        self.first_length = self.first_length or length or 1.0
        accuracy = min(0.1, np.sqrt(length / self.first_length))
        hessian = LinearOperator((gradient.size, gradient.size), times, dtype=np.float64)
        step, failed = cg(hessian, whitened(gradient), rtol=accuracy, maxiter=self.budget)
        return restored(step), failed


def _solve_semidefinite(matrix: FloatArray, vector: FloatArray) -> FloatArray:
    """Solve in the directions that have curvature, whatever the units of the features."""
    scale = nonzero(np.sqrt(matrix.diagonal()))
    curvatures, directions = np.linalg.eigh(matrix / np.outer(scale, scale))
    kept = curvatures > len(matrix) * EPSILON * curvatures[-1]
    directions = directions[:, kept]
    return directions @ ((vector / scale) @ directions / curvatures[kept]) / scale
