"""Starts for the search of a Gaussian process's hyperparameters, from the scales of the data."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from scipy.signal import find_peaks
from scipy.spatial import KDTree
from sklearn.base import clone

from mlfound_utils.arrays import FloatArray, centre, in_blocks, nonzero
from mlfound_utils.kernels.algebra import Kernel, Warped
from mlfound_utils.kernels.dual import factorise
from mlfound_utils.kernels.evidence import NOISE, log_evidence
from mlfound_utils.kernels.stationary import Periodic, typical_length

#: Hyperparameters by name, the noise variance among them.
Settings: TypeAlias = dict[str, Any]


class Scan:
    """Coarse scans of the evidence, over one free hyperparameter at a time."""

    def __init__(self, kernel: Kernel, free: Collection[str], X: FloatArray, t: FloatArray) -> None:
        self.kernel, self.free, self.X, self.t = clone(kernel), free, X, t
        self.guesses = {name: _guesses(kernel, name, X, t) for name in free if name != NOISE}
        self.lengths = [name for name in free if name.endswith("length_scale")]

    def starts(self, given: Settings) -> list[Settings]:
        """The best of a scan at much noise and at little; with several lengths, a wigglier too."""
        variance = float(self.t.var() or np.mean(self.t**2) or 1.0)
        noises = [variance / 2, variance / 50] if NOISE in self.free else [given[NOISE]]
        first = given | {name: values[0] for name, values in self.guesses.items() if values}
        # A wrong period makes every other setting look bad, so periods go first.
        names = sorted(self.guesses, key=lambda name: not name.endswith("period"))
        moves = [(name, ..., value) for name in names for value in self.guesses[name][1:]]
        _, best = self._best(first, moves, noises)
        # Unequal factors let like terms of a sum take different roles.
        shorter = {name: best[name] / (4 * k) for k, name in enumerate(self.lengths, start=1)}
        quieter = {NOISE: min(noises) / 10} if NOISE in self.free else {}
        several = sum(map(np.size, shorter.values())) > 1
        return [best, best | shorter | quieter] if several else [best]

    def closer_look(self, peak: Settings) -> tuple[float, Settings]:
        """The best lengths, and their evidence, if most of the noise at ``peak`` were signal.

        From too long a length scale, a climb never sees the detail that it puts down to noise.
        """
        moves = [
            (name, feature, np.asarray(value)[feature])
            for name in self.lengths
            for feature in np.ndindex(np.shape(peak[name]))
            for value in self.guesses[name]
        ]
        return self._best(peak, moves, [peak[NOISE] / 30 if NOISE in self.free else peak[NOISE]])

    def _best(
        self, start: Settings, moves: list[tuple[str, Any, Any]], noises: list[float]
    ) -> tuple[float, Settings]:
        """Keep each move (a name, a part of it and a value) that raises the evidence."""
        most, best = -np.inf, start
        for name, part, value in [(NOISE, ..., start[NOISE]), *moves]:
            moved = np.array(best[name], dtype=float)
            moved[part] = value
            for noise in noises:
                trial = best | {name: moved[()], NOISE: noise}
                # Some guesses overflow, or make the Gram matrix useless.
                with (
                    suppress(ValueError, ArithmeticError),
                    np.errstate(all="raise", under="ignore"),
                ):
                    trial |= self._levelled(trial)
                    evidence, _ = log_evidence(factorise(self.kernel, self.X, noise)[0], self.t)
                    if evidence > most:
                        most, best = evidence, trial
        return most, best

    def _levelled(self, settings: Settings) -> Settings:
        """Adopt the settings, with amplitudes that make each term as large as the targets."""
        self.kernel.set_params(**{name: settings[name] for name in self.guesses})
        some, power = self.X[:: max(1, len(self.X) // 50)], np.mean(self.t**2) or 1.0
        levels = {}
        for name in (name for name in self.guesses if name.split("__")[-1] == "value"):
            term = self.kernel.gradient(some, some, np.eye(len(some)) / len(some))[name]
            levels[name] = settings[name] * (power / term if term > 0 else 1.0)
            self.kernel.set_params(**levels)
        return levels


def _guesses(kernel: Kernel, name: str, X: FloatArray, t: FloatArray) -> list[Any]:
    """Values to try for a hyperparameter, the likeliest first."""
    *path, name = name.split("__")
    for part in path:
        X, kernel = kernel._map(X) if isinstance(kernel, Warped) else X, getattr(kernel, part)
    value = getattr(kernel, name)
    if name == "value":
        return []
    if name == "period":
        return [value, *_likely_periods(X, t)]
    if name == "shape" or isinstance(kernel, Periodic):
        return [1.0]  # these have no unit
    if name == "length_scale" and np.shape(value) == X.shape[1:]:
        spreads = nonzero(centre(X)[0].std(axis=0)) * np.sqrt(X.shape[1] / 2)
        return [factor * spreads for factor in (1, 3, 1 / 3, 1 / 9, 1 / 27)]
    if name == "length_scale":
        return [length * np.ones(np.shape(value))[()] for length in _likely_lengths(X)]
    return [np.multiply(value, 10.0**power) for power in (0, -1, 1, -2, 2, -4, 4)]


def _likely_lengths(X: FloatArray) -> list[float]:
    """From the spread of the inputs down to the distance between neighbours, by factors of 3."""
    typical, points = typical_length(X), np.unique(X, axis=0)
    spacing = np.median(KDTree(points).query(points, k=[2])[0])
    shorter = [typical / 3**k for k in range(2, 16) if typical / 3**k > spacing / 2]
    return [typical, 3 * typical, typical / 3, *shorter]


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
