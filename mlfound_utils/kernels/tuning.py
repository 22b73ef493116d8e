"""The search for the hyperparameters of greatest evidence, and what can go wrong with it."""

from __future__ import annotations

from collections.abc import Collection
from functools import reduce
from itertools import cycle
from numbers import Real
from typing import Any

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from mlfound_utils.arrays import FloatArray, qr_triangle
from mlfound_utils.estimator import warn
from mlfound_utils.kernels.algebra import Kernel
from mlfound_utils.kernels.evidence import NOISE, evidence_and_gradient
from mlfound_utils.kernels.infinite_width import NNGP, NTK
from mlfound_utils.kernels.starts import Scan, Settings
from mlfound_utils.kernels.stationary import Matern, depends_on_distance_alone

MAX_STEPS = 500
#: The factors by which a hyperparameter may move in the search, and be moved for a restart.
SEARCH_RANGE, RESTART_RANGE = 1e10, 30.0
#: A start whose log evidence for each row is this close to the best may lead higher.
PROMISING = 0.25
#: The ``gain`` of a peak that explains nine tenths of the targets' variance.
SOUND = np.log(10) / 2
#: A difference in log evidence that is more than chance.
CLEAR = 2.0
#: Numbers that say which kernel it is, and that no search could move.
STRUCTURAL = {"degree", "exponent", "hidden_layers", "matrix", "series_terms"}
#: Numbers that are chosen with these kernels, so that leaving them untuned needs no warning.
CHOSEN = {"smoothness": (Matern,), "weight_scale": (NNGP, NTK)}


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
    """Tune ``kernel`` in place, and return the noise variance."""
    given = kernel.get_params() | {NOISE: noise_variance}
    free = _free_names(kernel, given, X, fixed)
    if not free:
        return noise_variance
    if X.shape[1] > len(X) and depends_on_distance_alone(kernel):
        # N points keep their distances in N dimensions. Repeats must stay exact.
        points, places = np.unique(X, axis=0, return_inverse=True)
        X = qr_triangle((points - points[0]).T).T[places.ravel()]
    scan = Scan(kernel, free, X, t)
    starts = [given, *scan.starts(given)] if from_given else scan.starts(given)
    search = Search(kernel, free, X, t, starts)
    centres = [search.logs_of(start) for start in starts]
    shifts = np.log(RESTART_RANGE) * rng.uniform(-1, 1, (restarts, len(search.labels)))
    own, *_ = [search.climb(logs) for logs in [*centres, *map(np.add, cycle(centres), shifts)]]
    for _ in range(3):
        peak = search.best()
        evidence, start = scan.closer_look(search.adopt(peak.x))
        if -evidence / len(t) < peak.fun + PROMISING:
            search.climb(search.logs_of(start))
        if search.best() is peak:
            break
    peak = search.best()
    # Sound peaks are rival accounts of the data, between which a given start is a choice.
    if from_given and not restarts and own and own.success and search.gain(own) > SOUND:
        if (shortfall := len(t) * (own.fun - peak.fun)) > CLEAR:
            warn(
                "This start leads to a local maximum: another peak has a log evidence "
                f"{shortfall:.0f} higher. Set restarts=1 or more to take the highest found."
            )
        peak = own
    search.report(peak)
    return float(search.adopt(peak.x)[NOISE])


class Search:
    """L-BFGS on the logarithms of the free hyperparameters. Its cost is −ln p(t) / N."""

    def __init__(
        self, kernel: Kernel, free: list[str], X: FloatArray, t: FloatArray, starts: list[Settings]
    ) -> None:
        self.kernel, self.free, self.X, self.t, self.first = kernel, free, X, t, starts[0]
        self.labels = np.repeat(free, [np.size(self.first[name]) for name in free])
        logs = np.array([self.logs_of(start) for start in starts])
        self.low = logs.min(axis=0) - np.log(SEARCH_RANGE)
        self.high = logs.max(axis=0) + np.log(SEARCH_RANGE)
        self.runs: list[OptimizeResult] = []
        self.errors: list[Exception] = []

    def logs_of(self, settings: Settings) -> FloatArray:
        return np.log(np.hstack([np.asarray(settings[name], float) for name in self.free]))

    def adopt(self, logs: FloatArray) -> Settings:
        """Give the kernel these values, within the bounds."""
        settings, values = dict(self.first), np.exp(logs.clip(self.low, self.high))
        for name in self.free:
            part = values[self.labels == name]
            settings[name] = part if np.ndim(self.first[name]) else part.item()
        self.kernel.set_params(**{name: settings[name] for name in self.free if name != NOISE})
        return settings

    def cost(self, logs: FloatArray) -> tuple[float, FloatArray]:
        with np.errstate(all="raise", under="ignore"):
            noise = self.adopt(logs)[NOISE]
            value, gradient = evidence_and_gradient(self.kernel, noise, self.X, self.t)
        slope = np.asarray_chkfinite(np.hstack([gradient[name] for name in self.free]))
        return -value / len(self.t), -slope / len(self.t)

    def climb(self, start: FloatArray) -> OptimizeResult | None:
        costs: list[float] = []

        def bounded_cost(logs: FloatArray) -> tuple[float, FloatArray]:
            try:
                cost, slope = self.cost(logs)
            except (ValueError, ArithmeticError) as error:
                # A step into numbers that cannot be computed is a step to take back.
                self.errors.append(error)
                return max(costs, default=0.0) + 1, np.zeros_like(logs)
            costs.append(cost)
            return cost, np.where((self.low < logs) & (logs < self.high), slope, 0.0)

        # Given the bounds, L-BFGS-B would leap as far as the gradient is long, onto some plateau.
        options = {"maxiter": MAX_STEPS, "gtol": 1e-6}
        run = minimize(bounded_cost, start, jac=True, method="L-BFGS-B", options=options)
        if not costs:
            return None
        self.runs.append(run)
        return run

    def best(self) -> OptimizeResult:
        if not self.runs:
            raise ValueError(f"The search failed from every start: {self.errors[0]}")
        # The margin keeps round-off from choosing between two copies of one optimum.
        least = min(run.fun for run in self.runs)
        return next(run for run in self.runs if run.fun <= least + 1e-3 / len(self.t))

    def gain(self, run: OptimizeResult) -> float:
        """By how much the log evidence for each row exceeds that of pure noise."""
        variance = self.t.var()
        return float((1 + np.log(2 * np.pi * variance)) / 2 - run.fun) if variance else np.inf

    def report(self, run: OptimizeResult) -> None:
        """Warn unless the run ended at a peak, and one that finds something in the data."""
        stopped = (run.x <= self.low) | (run.x >= self.high) | (not run.success)
        if len(self.t) * self.gain(run) < CLEAR:
            warn(
                "The best hyperparameters found explain the targets no better than pure noise "
                "does. If there is a signal, standardise the inputs, add restarts or try another "
                "kernel."
            )
        elif run.nit >= MAX_STEPS:
            warn(f"The evidence still rose after {MAX_STEPS} steps. Fit again from kernel_.")
        elif stopped.any() and (rising := stopped & (np.abs(self.cost(run.x)[1]) > 0.01)).any():
            names = ", ".join(dict.fromkeys(self.labels[rising]))
            warn(
                f"The search for {names} ended at a bound or stalled, and not at a peak, as it "
                "does on targets without noise. Choose values, and name them in fixed."
            )


def _free_names(
    kernel: Kernel, given: Settings, X: FloatArray, fixed: Collection[str]
) -> list[str]:
    """What to tune. It warns of any other number that the user may expect to be tuned."""
    kernel.diagonal(X[:1])
    tunable = [*kernel.gradient(X[:1], X[:1], np.ones((1, 1))), NOISE]
    numbers = [name for name in given if _is_quantity(given[name]) and name not in tunable]
    names = tunable + [name for name in numbers if name.split("__")[-1] not in STRUCTURAL]
    held = set()
    for wanted in [fixed] if isinstance(fixed, str) else fixed:
        matches = {name for name in names if f"__{name}".endswith(f"__{wanted}")}
        if not matches:
            raise ValueError(f"fixed holds {wanted!r}; the choices are {', '.join(names)}.")
        held |= matches
    # Zero has no logarithm, and says that a part is switched off.
    wanted_tuned = [name for name in names if name not in held and np.all(given[name])]
    if untuned := [n for n in wanted_tuned if n not in tunable and not _is_chosen(kernel, n)]:
        warn(
            f"The search did not tune {', '.join(untuned)}, for which the kernel has no gradient. "
            "Write its gradient method, compare values with GridSearchCV, or name them in fixed."
        )
    return [name for name in tunable if name in wanted_tuned]


def _is_chosen(kernel: Kernel, name: str) -> bool:
    *path, last = name.split("__")
    return isinstance(reduce(getattr, path, kernel), CHOSEN.get(last, ()))


def _is_quantity(value: Any) -> bool:
    """Whether it is a number, or a list of floats. A list of whole numbers picks columns."""
    if isinstance(value, list | tuple | np.ndarray):
        return any(isinstance(item, float) for item in np.array(value, dtype=object).flat)
    return isinstance(value, Real) and not isinstance(value, bool)
