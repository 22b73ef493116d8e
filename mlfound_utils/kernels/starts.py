"""Starts for the search of a Gaussian process's hyperparameters, from the scales of the data."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from scipy.signal import find_peaks
from sklearn.base import clone

from mlfound_utils.arrays import FloatArray, centre, in_blocks, nonzero
from mlfound_utils.kernels.algebra import Kernel, Warped
from mlfound_utils.kernels.dual import factorise
from mlfound_utils.kernels.evidence import NOISE, log_evidence
from mlfound_utils.kernels.stationary import Periodic, typical_length

#: Hyperparameters by name, the noise variance among them.
Settings: TypeAlias = dict[str, Any]

#: Length scales to try, as multiples of the inputs' spread; and noise, as a share of the variance.
LENGTHS, NOISE_SHARES = (1, 3, 1 / 3, 1 / 9, 1 / 27, 1 / 81), (0.5, 0.02)


def starts_from_data(
    kernel: Kernel, given: Settings, free: Collection[str], X: FloatArray, t: FloatArray
) -> list[Settings]:
    """The best of a coarse scan over each free hyperparameter in turn, and a wigglier version.

    From too long a length scale the search never sees the detail that it has put down to noise.
    """
    kernel, variance = clone(kernel), float(t.var() or np.mean(t**2) or 1.0)
    guesses = {name: values for name, values in _guesses(kernel, X, t).items() if name in free}
    amplitudes = [name for name in free if name.split("__")[-1] == "value"]
    noises = [share * variance for share in NOISE_SHARES] if NOISE in free else [given[NOISE]]

    def judged(settings: Settings) -> list[tuple[float, Settings]]:
        results = []
        for noise in noises:
            # Some guesses overflow, or make the Gram matrix useless.
            with suppress(ValueError, ArithmeticError), np.errstate(all="raise", under="ignore"):
                kernel.set_params(**settings)
                levels = _level(kernel, amplitudes, X, float(np.mean(t**2)) or 1.0)
                evidence, _ = log_evidence(factorise(kernel, X, noise)[0], t)
                results.append((evidence, settings | levels | {NOISE: noise}))
        return results

    first = {name: given[name] for name in amplitudes}
    first |= {name: values[0] for name, values in guesses.items()}
    tried = [(-np.inf, first), *judged(first)]
    for name, values in guesses.items():
        _, best = max(tried, key=lambda result: result[0])
        for value in values[1:]:
            tried += judged({key: best[key] for key in first} | {name: value})
    best = given | max(tried, key=lambda result: result[0])[1]
    lengths = [name for name in free if name.endswith("length_scale")]
    # Unequal factors let like terms of a sum take different roles.
    shorter = {name: np.divide(best[name], 4 * k) for k, name in enumerate(lengths, start=1)}
    quieter = {NOISE: min(noises) / 10} if NOISE in free else {}
    return [best, best | shorter | quieter] if shorter else [best]


def _level(kernel: Kernel, amplitudes: list[str], X: FloatArray, power: float) -> Settings:
    """Set each amplitude so that the term which it multiplies has a mean square of ``power``."""
    some, levels = X[:: max(1, len(X) // 50)], {}
    for name in amplitudes:
        term = kernel.gradient(some, some, np.eye(len(some)) / len(some))[name]
        levels[name] = float(kernel.get_params()[name] * (power / term if term > 0 else 1.0))
        kernel.set_params(**levels)
    return levels


def _guesses(kernel: Kernel, X: FloatArray, t: FloatArray) -> dict[str, list[Any]]:
    """Values to try for each hyperparameter but the amplitudes, the likeliest first."""
    guesses: dict[str, list[Any]] = {}
    tunable = kernel.gradient(X[:1], X[:1], np.ones((1, 1)))
    X = kernel._map(X) if isinstance(kernel, Warped) else X
    for name, value in kernel.get_params(deep=False).items():
        if isinstance(value, Kernel):
            guesses |= {f"{name}__{key}": found for key, found in _guesses(value, X, t).items()}
        elif name not in tunable or name == "value":
            continue
        elif name == "period":
            guesses[name] = [value, *_likely_periods(X, t)]
        elif name == "shape" or isinstance(kernel, Periodic):
            guesses[name] = [1.0]  # these have no unit
        elif name == "length_scale":
            per_feature = nonzero(centre(X)[0].std(axis=0) * np.sqrt(X.shape[1] / 2))
            length = per_feature if np.ndim(value) else typical_length(X)
            guesses[name] = [factor * length for factor in LENGTHS]
        else:
            guesses[name] = [np.multiply(value, 10.0**power) for power in (0, -1, 1, -2, 2, -4, 4)]
    return dict(sorted(guesses.items(), key=lambda item: not item[0].endswith("period")))


def _likely_periods(X: FloatArray, t: FloatArray) -> list[float]:
    """The highest peaks of the periodogram, along the input that has the widest range."""
    x = centre(X[:, np.ptp(X, axis=0).argmax()])[0]
    if not x.any():
        return []
    detrended = t - t.mean() - x * (x @ t) / (x @ x)
    frequencies = np.arange(0.5, min(len(x) / 2, 1000) + 1, 0.05) / np.ptp(x)
    heights = in_blocks(
        lambda f: np.abs(np.exp(2j * np.pi * f * x) @ detrended), frequencies[:, None], 4 * len(x)
    )
    peaks, _ = find_peaks(heights)
    return list(1 / frequencies[peaks[np.argsort(-heights[peaks])[:4]]])
