"""The search for the hyperparameters of greatest evidence, and what can go wrong with it."""

from collections.abc import Collection
from itertools import cycle

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import OptimizeResult, minimize

from mlfound_utils.arrays import FloatArray
from mlfound_utils.estimator import warn
from mlfound_utils.kernels.algebra import Kernel
from mlfound_utils.kernels.evidence import NOISE, evidence_and_gradient
from mlfound_utils.kernels.starts import Settings, starts_from_data

MAX_STEPS = 500
#: The factors by which a hyperparameter may move in the search, and be moved for a restart.
SEARCH_RANGE, RESTART_RANGE = 1e10, 30.0
#: Numbers that say which kernel it is, and that no search could move.
STRUCTURAL = {"degree", "exponent", "hidden_layers", "matrix", "series_terms"}


def maximise_evidence(
    kernel: Kernel,
    noise_variance: float,
    X: FloatArray,
    t: FloatArray,
    *,
    fixed: Collection[str],
    from_given: bool,
    restarts: int,
    rng: np.random.Generator,
) -> float:
    """Tune ``kernel`` in place by L-BFGS on the logarithms, and return the noise variance."""
    given = kernel.get_params() | {NOISE: noise_variance}
    free = _free_names(kernel, given, X, fixed)
    if not free:
        return noise_variance
    labels = np.repeat(free, [np.size(given[name]) for name in free])

    def logs_of(settings: Settings) -> FloatArray:
        return np.log(np.hstack([np.asarray(settings[name], float) for name in free]))

    def adopt(logs: FloatArray) -> float:
        parts = {name: np.exp(logs.clip(low, high)[labels == name]) for name in free}
        values = {
            name: part if np.ndim(given[name]) else part.item() for name, part in parts.items()
        }
        noise = values.pop(NOISE, noise_variance)
        kernel.set_params(**values)
        return float(noise)

    def climb(start: FloatArray) -> OptimizeResult:
        costs: list[float] = []

        def cost(logs: FloatArray) -> tuple[float, FloatArray]:
            try:
                with np.errstate(all="raise", under="ignore"):
                    value, gradient = evidence_and_gradient(kernel, adopt(logs), X, t)
                slope = np.asarray_chkfinite(np.hstack([gradient[name] for name in free]))
            except (ValueError, ArithmeticError):
                if not costs:
                    raise
                # A step into numbers that cannot be computed is a step to take back.
                return costs[0] + 1, np.zeros_like(logs)
            costs.append(-value / len(t))
            return costs[-1], np.where((low < logs) & (logs < high), -slope / len(t), 0.0)

        # Given the bounds, L-BFGS-B would leap as far as the gradient is long, onto some plateau.
        options = {"maxiter": MAX_STEPS, "gtol": 1e-6}
        return minimize(cost, start, jac=True, method="L-BFGS-B", options=options)

    starts = starts_from_data(kernel, given, free, X, t)
    centres = np.array(list(map(logs_of, [given, *starts] if from_given else starts)))
    low, high = (
        centres.min(axis=0) - np.log(SEARCH_RANGE),
        centres.max(axis=0) + np.log(SEARCH_RANGE),
    )
    shifts = np.log(RESTART_RANGE) * rng.uniform(-1, 1, (restarts, len(labels)))
    runs, errors = [], []
    for start in [*centres, *(centre + shift for centre, shift in zip(cycle(centres), shifts))]:
        try:
            runs.append(climb(start))
        except (ValueError, ArithmeticError) as error:
            errors.append(error)
    if not runs:
        raise ValueError(f"The search failed from every start: {errors[0]}") from errors[0]
    # The margin keeps round-off from choosing between two copies of one optimum.
    least = min(run.fun for run in runs)
    best = next(run for run in runs if run.fun <= least + 1e-3 / len(t))
    _report(best, labels, (best.x <= low) | (best.x >= high), t)
    return adopt(best.x)


def _free_names(
    kernel: Kernel, given: Settings, X: FloatArray, fixed: Collection[str]
) -> list[str]:
    """What to tune. It warns of any other number that the user may expect to be tuned."""
    kernel.diagonal(X[:1])
    tunable = [*kernel.gradient(X[:1], X[:1], np.ones((1, 1))), NOISE]
    numbers = [name for name, value in given.items() if np.asarray(value).dtype.kind in "iuf"]
    names = [name for name in numbers if name.split("__")[-1] not in STRUCTURAL or name in tunable]
    held = set()
    for wanted in [fixed] if isinstance(fixed, str) else fixed:
        matches = {name for name in names if f"__{name}".endswith(f"__{wanted}")}
        if not matches:
            raise ValueError(f"fixed holds {wanted!r}; the choices are {', '.join(names)}.")
        held |= matches
    # Zero has no logarithm, and says that a part is switched off.
    wanted_tuned = [name for name in names if name not in held and np.all(given[name])]
    if untuned := [name for name in wanted_tuned if name not in tunable]:
        warn(
            f"The search did not tune {', '.join(untuned)}, for which the kernel has no gradient. "
            "Write its gradient method, compare values with GridSearchCV, or name them in fixed."
        )
    return [name for name in tunable if name in wanted_tuned]


def _report(
    run: OptimizeResult, labels: NDArray[np.str_], at_bound: NDArray[np.bool_], t: FloatArray
) -> None:
    """Warn unless the search ended at a peak, and one that finds something in the data."""
    rising = at_bound | (np.abs(run.jac) > 0.01) & (not run.success)
    white_noise = np.log(2 * np.pi * np.e * t.var()) / 2 if t.var() else np.inf
    if len(t) * (white_noise - run.fun) < 2:
        warn(
            "The best hyperparameters found explain the targets no better than pure noise does. "
            "If there is a signal, standardise the inputs, add restarts or try another kernel."
        )
    elif run.nit >= MAX_STEPS:
        warn(f"The evidence still rose after {MAX_STEPS} steps. Fit again from kernel_.")
    elif rising.any():
        names = ", ".join(dict.fromkeys(labels[rising]))
        warn(
            f"The search for {names} ended at a bound or stalled, and not at a peak, as it does on "
            "targets without noise. Choose values, and name them in fixed."
        )
