"""The support vector machine (§4.2)."""

from __future__ import annotations

from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg.lapack import dpstrf
from sklearn.base import BaseEstimator, ClassifierMixin

from mlfound_utils.arrays import FloatArray, IndexArray, centre, in_blocks
from mlfound_utils.estimator import all_or_nothing, warn
from mlfound_utils.kernels.algebra import Kernel
from mlfound_utils.kernels.dot_product import Linear
from mlfound_utils.kernels.dual import expand, kernel_for
from mlfound_utils.kernels.gram_rows import GramRows
from mlfound_utils.kernels.smo import DualSolution, solve_dual
from mlfound_utils.theory import Halfspaces
from mlfound_utils.validation import check_count, check_positive, classification_data, new_inputs

#: With this many features at most, a linear program settles quickly whether a hard margin exists.
MAX_TESTED_RANK = 100


class SVM(ClassifierMixin, BaseEstimator):
    """The support vector machine: minimises ½‖w‖² + C Σ max(0, 1 − t(⟨w, φ(x)⟩ + b)), t = ±1.

    The hinge loss is a **sum**, as in scikit-learn: λ‖w‖² plus its mean has the same minimum at
    C = 1/(2λN). The bias b is not penalised. More than two classes get a machine for each of the
    M pairs (0, 1), (0, 2), …, in which the second is +1, and a vote.

    Args:
        kernel: k(x, x′) = ⟨φ(x), φ(x′)⟩. ``None`` is an ``RBF`` scaled to the data.
        C: The price of crossing the margin. ``np.inf`` is the hard margin.
        tolerance: By how much the optimality conditions may still be broken, in margins.
        max_steps: The most steps of the solver for each pair, by default 20,000 + 200 N.

    Attributes:
        classes_: The K labels, sorted.
        kernel_: The model's copy of the kernel.
        support_, support_vectors_: The indices of the S training rows that matter, and those rows.
        dual_coef_: tα for each pair and support vector, ``(M, S)``, so that w = Σ tα φ(x).
        intercept_, dual_objective_, n_steps_: b, the optimal value and the steps taken, ``(M,)``.
        coef_: w, ``(M, d)``, with a ``Linear`` kernel only.

    >>> from mlfound_utils.kernels import SVM, Linear
    >>> model = SVM(Linear(), C=100).fit([[0], [1], [3], [7]], ["a", "a", "b", "b"])
    >>> model.support_, model.coef_, model.intercept_
    (array([1, 2]), array([[1.]]), array([-2.]))
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        C: float = 1.0,
        tolerance: float = 1e-3,
        max_steps: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.tolerance = tolerance
        self.max_steps = max_steps

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs ``X`` ``(N, d)`` and labels ``y`` ``(N,)``."""
        if np.inf != self.C:
            check_positive("C", self.C)
        check_positive("tolerance", self.tolerance)
        if self.max_steps is not None:
            check_count("max_steps", self.max_steps)
        inputs, self.classes_, labels = classification_data(self, X, y)
        self.kernel_ = kernel_for(self.kernel, inputs)
        # The bias absorbs a shift of linear features, and centring saves their digits.
        linear = type(self.kernel_) is Linear
        self._origin = centre(inputs)[1] if linear else np.zeros(inputs.shape[1])
        coefficients, solutions = np.zeros((len(self._pairs()), len(inputs))), []
        gram = GramRows(self.kernel_, inputs - self._origin, len(coefficients))
        for beta, pair in zip(coefficients, self._pairs()):
            members = np.flatnonzero((labels == pair[0]) | (labels == pair[1]))
            signs = np.where(labels[members] == pair[1], 1.0, -1.0)
            solutions.append(self._solve(gram, members, signs, pair))
            beta[members] = solutions[-1].beta
        self.support_ = np.flatnonzero(coefficients.any(axis=0))
        if len(self.support_) == 0:
            warn(
                f"At tolerance={self.tolerance:g} the solver takes no step. Lower it well below 2."
            )
        self.support_vectors_ = inputs[self.support_]
        self.dual_coef_ = coefficients[:, self.support_]
        self._biases = np.array([solution.bias for solution in solutions])
        self.dual_objective_ = np.array([solution.objective for solution in solutions])
        self.n_steps_ = np.array([solution.steps for solution in solutions])
        shift = self.coef_ @ self._origin if self._origin.any() else 0.0
        self.intercept_ = self._biases - shift
        return self

    @property
    def coef_(self) -> FloatArray:
        """The weights w, one row for each pair of classes. Only a ``Linear`` kernel has them."""
        if not isinstance(self.kernel_, Linear):
            raise AttributeError("Only an SVM with a Linear kernel has coef_.")
        weights = self.dual_coef_ @ (self.support_vectors_ - self._origin)
        return weights if self.kernel_.matrix is None else weights @ np.asarray(self.kernel_.matrix)

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """⟨w, φ(x)⟩ + b in favour of ``classes_[1]``, for each row of ``X``.

        For more classes it is ``(n, K)``: the votes for each, plus under ⅓ that breaks ties.
        """
        return in_blocks(self._decide, new_inputs(self, X), len(self.dual_coef_))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class on whose side each row of ``X`` lies, or the one with the most votes."""
        scores = self.decision_function(X)
        return self.classes_[np.where(scores >= 0, 1, 0) if scores.ndim == 1 else scores.argmax(1)]

    def _decide(self, X: FloatArray) -> FloatArray:
        centres = self.support_vectors_ - self._origin
        scores = expand(self.kernel_, X - self._origin, centres, self.dual_coef_.T) + self._biases
        if len(self.classes_) == 2:
            return scores[:, 0]
        first, second = np.eye(len(self.classes_))[np.transpose(self._pairs())]
        second_wins = np.where(scores >= 0, 1.0, 0.0)
        votes = (1 - second_wins) @ first + second_wins @ second
        # The summed scores, squeezed below half a vote, break ties.
        confidence = scores @ (second - first)
        return votes + confidence / (3 * (1 + np.abs(confidence)))

    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.classes_)), 2))

    def _solve(
        self, gram: GramRows, members: IndexArray, signs: FloatArray, pair: tuple[int, int]
    ) -> DualSolution:
        names, hard = "classes {} and {}".format(*self.classes_[list(pair)]), np.isinf(self.C)
        if hard and _surely_inseparable(self.kernel_, gram.X[members], signs):
            raise ValueError(
                f"The {names} are not separable with this kernel, to working precision. Use a "
                "finite C, or standardise the inputs if their sizes differ widely."
            )
        max_steps = self.max_steps or 20_000 + 200 * len(members)
        solution = solve_dual(gram.among(members), signs, self.C, self.tolerance, max_steps)
        if not solution.converged:
            problem = f"The SVM for {names} did not converge in {max_steps} steps."
            if hard:
                raise ValueError(
                    f"{problem} They are not separable, or barely. Use a finite C, standardise "
                    "the inputs, or raise max_steps."
                )
            warn(f"{problem} Standardise the inputs, lower C or raise max_steps.")
        return solution


def _surely_inseparable(kernel: Kernel, X: FloatArray, signs: FloatArray) -> bool:
    """Whether equal inputs disagree, or the kernel has few features and no plane serves."""
    if len(np.unique(np.column_stack([X, signs]), axis=0)) > len(np.unique(X, axis=0)):
        return True
    if type(kernel) is Linear and kernel.matrix is None and X.shape[1] <= MAX_TESTED_RANK:
        # The Gram matrix would lose a small feature in the round-off of a large one.
        return Halfspaces().witness(X, signs > 0) is None
    factor, order, rank, _ = dpstrf(kernel(X).T, lower=True, overwrite_a=True)
    if rank > MAX_TESTED_RANK:
        return False
    features = np.tril(factor[:, : max(rank, 1)])
    return Halfspaces().witness(features, signs[order - 1] > 0) is None
