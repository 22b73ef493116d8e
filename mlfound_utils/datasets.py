"""The course's data. Sources and credits are in ``data/README.md``."""

from __future__ import annotations

import json
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from mlfound_utils.arrays import FloatArray, IndexArray, Seed
from mlfound_utils.resources import DATA
from mlfound_utils.validation import check_choice, check_count, check_positive

__all__ = ["load_mauna_loa", "load_nist", "noisy_sine", "sine", "split_digits"]


class Split(NamedTuple):
    """The digits of ``split_digits``, as a named tuple.

    Attributes:
        X_train: The training images, ``(1437, 64)``, with pixels in [0, 1].
        X_test: The test images, ``(360, 64)``.
        y_train: The digit in each training image, ``(1437,)``.
        y_test: The digit in each test image, ``(360,)``.
    """

    X_train: FloatArray
    X_test: FloatArray
    y_train: IndexArray
    y_test: IndexArray


def sine(x: ArrayLike) -> FloatArray:
    """sin 2πx at each entry of ``x``: the truth behind the curve-fitting examples."""
    return np.sin(2 * np.pi * np.asarray(x, dtype=np.float64))


def noisy_sine(
    shape: int | tuple[int, ...],
    noise_sd: float = 0.3,
    *,
    stratified: bool = False,
    random_state: Seed = None,
) -> tuple[FloatArray, FloatArray]:
    """Inputs x uniform on [0, 1], and targets t = sin 2πx + Gaussian noise, as ``x, t``.

    Args:
        shape: That of x and of t: N, or ``(L, N)`` for L data sets. A model needs ``x[:, None]``.
        noise_sd: The standard deviation of the noise.
        stratified: Whether a data set has one input in each N-th of [0, 1], in increasing order.
        random_state: A seed or generator.
    """
    check_positive("noise_sd", noise_sd, or_zero=True)
    rng = np.random.default_rng(random_state)
    x = rng.uniform(size=shape)
    if stratified:
        x = (np.arange(x.shape[-1]) + x) / x.shape[-1]
    return x, sine(x) + noise_sd * rng.standard_normal(shape)


def split_digits(seed: int = 0) -> Split:
    """The 8×8 UCI digits as ``X_train, X_test, y_train, y_test``, a row of 64 pixels an image.

    Pixels are in [0, 1]. ``seed`` fixes the split, of 1437 to 360 in equal class proportions.
    """
    check_count("seed", seed, minimum=0)
    X, y = load_digits(return_X_y=True)
    return Split(*train_test_split(X / 16, y, test_size=0.2, stratify=y, random_state=seed))


def load_nist(name: str) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Inputs ``(n, d)``, targets ``(n,)`` and certified weights, intercept first, of a regression.

    ``name`` is one of NIST's ``"norris"`` (36 × 1), ``"longley"`` (16 × 6) and ``"filip"`` (82 ×
    1). Filip's 11 weights are those of the powers 1, x, …, x¹⁰, which you must form yourself.
    """
    certified = json.loads((DATA / "nist_certified.json").read_text(encoding="utf-8"))
    check_choice("name", name, certified)
    table = np.loadtxt(DATA / f"nist_{name}.csv", delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1], np.array(certified[name])


def load_mauna_loa() -> tuple[FloatArray, FloatArray]:
    """Dates in years ``(521, 1)``, and the monthly mean CO₂ at Mauna Loa in ppm, ``(521,)``.

    They run from 1958 to 2001. A few months are missing, so the dates are not evenly spaced.
    """
    year, month, co2 = np.loadtxt(DATA / "mauna_loa_monthly.csv", delimiter=",", skiprows=1).T
    return (year + (month - 1) / 12)[:, None], co2
