"""The evidence (4.62) of a Gaussian process, its gradient, and the search for its maximum."""

import warnings
from collections.abc import Collection

import numpy as np
from scipy.linalg import cho_solve
from scipy.linalg.lapack import dpotri
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from mlfound_utils.arrays import FloatArray
from mlfound_utils.kernels.algebra import Gradient, Kernel
from mlfound_utils.kernels.dual import factorise
from mlfound_utils.kernels.gram import tiles

NOISE = "noise_variance"
MAX_STEPS = 500
#: The factors by which a hyperparameter may move in the search, and be moved for a restart.
SEARCH_RANGE, RESTART_RANGE = 1e10, 30.0


def log_evidence(factor: FloatArray, t: FloatArray) -> tuple[float, FloatArray]:
    """ln N(t | 0, C) and a = C⁻¹t, from the Cholesky factor of C."""
    a = cho_solve((factor, True), t, check_finite=False)
    return float(-t @ a / 2 - np.log(np.sqrt(2 * np.pi) * factor.diagonal()).sum()), a


def evidence_and_gradient(
    kernel: Kernel, noise_variance: float, X: FloatArray, t: FloatArray
) -> tuple[float, Gradient]:
    """ln p(t), and its derivatives ½ Σ (aaᵀ − C⁻¹) · ∂C/∂ln θ, in one N × N array."""
    factor, _ = factorise(kernel, X, noise_variance)
    value, a = log_evidence(factor, t)
    inverse, _ = dpotri(factor, lower=True, overwrite_c=True)
    gradient: Gradient = {NOISE: noise_variance * (a @ a - inverse.trace()) / 2}
    for rows, columns in tiles(len(X)):
        # Only the lower half of the inverse is stored, and each entry there stands for two.
        weights = np.outer(a[rows], a[columns])
        weights -= inverse[rows, columns]
        if rows == columns:
            weights = np.tril(weights) - np.diag(weights.diagonal() / 2)
        for name, part in kernel.gradient(X[rows], X[columns], weights).items():
            gradient[name] = gradient.get(name, 0.0) + part
    return value, gradient


def maximise_evidence(
    kernel: Kernel,
    noise_variance: float,
    X: FloatArray,
    t: FloatArray,
    *,
    fixed: Collection[str],
    restarts: int,
    rng: np.random.Generator,
) -> float:
    """Tune ``kernel`` in place by L-BFGS on the logarithms, and return the noise variance."""
    given = kernel.get_params() | {NOISE: noise_variance}
    names = _free_names(kernel, X, fixed)
    # Zero has no logarithm, and says that a part is switched off.
    starts = {name: np.asarray(given[name], float) for name in names if np.all(given[name])}
    if not starts:
        return noise_variance
    ends = np.cumsum([value.size for value in starts.values()])[:-1]

    def adopt(logs: FloatArray) -> float:
        parts = zip(starts.items(), np.split(np.exp(logs), ends))
        values = {name: part if start.ndim else part.item() for (name, start), part in parts}
        noise = values.pop(NOISE, noise_variance)
        kernel.set_params(**values)
        return float(noise)

    def objective(logs: FloatArray) -> tuple[float, FloatArray]:
        value, gradient = evidence_and_gradient(kernel, adopt(logs), X, t)
        # The first step is as long as the gradient, so keep that independent of N.
        return -value / len(t), -np.hstack([gradient[name] for name in starts]) / len(t)

    first = np.log(np.hstack(list(starts.values())))
    bounds = first[:, None] + np.log(SEARCH_RANGE) * np.array([-1, 1])
    shifts = np.log(RESTART_RANGE) * rng.uniform(-1, 1, (restarts, len(first)))
    options = {"maxiter": MAX_STEPS, "gtol": 1e-6}
    runs = [
        minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        for start in [first, *first + shifts]
    ]
    best = min(runs, key=lambda run: run.fun)
    if best.nit >= MAX_STEPS:
        message = f"The evidence still rose after {MAX_STEPS} steps. Fit again from kernel_."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return adopt(best.x)


def _free_names(kernel: Kernel, X: FloatArray, fixed: Collection[str]) -> list[str]:
    names = [*kernel.gradient(X[:1], X[:1], np.ones((1, 1))), NOISE]
    held = set()
    for wanted in [fixed] if isinstance(fixed, str) else fixed:
        matches = {name for name in names if f"__{name}".endswith(f"__{wanted}")}
        if not matches:
            raise ValueError(f"fixed holds {wanted!r}; the choices are {', '.join(names)}.")
        held |= matches
    return [name for name in names if name not in held]
