"""What a kernel is, and the rules that make new ones (Propositions 4.1.2 and 4.1.3)."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from mlfound_utils.arrays import FloatArray, blocks
from mlfound_utils.kernels.gram import tiles
from mlfound_utils.validation import as_rows, check_count, check_positive, check_size

Gradient: TypeAlias = dict[str, Any]


class Kernel(BaseEstimator, ABC):
    """A function k(x, x′). ``k1 + k2``, ``k1 * k2``, ``2.0 * k`` and ``k ** 3`` are kernels too.

    To add your own, write ``gram``. A constructor only stores its arguments under their own names,
    as in scikit-learn, so that ``get_params`` and ``set_params`` reach them. The models trust a
    kernel to be valid: try yours with ``is_positive_semidefinite``.

    >>> from mlfound_utils.kernels import RBF, Linear
    >>> (2 * RBF(1.0) + Linear())([0, 1]).round(2)
    array([[2.  , 1.21],
           [1.21, 3.  ]])
    """

    # Makes a NumPy number on the left of an operator defer to the kernel.
    __array_ufunc__ = None

    @abstractmethod
    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        """k for the rows of unchecked arrays ``X`` ``(n, d)`` and ``Y`` ``(m, d)``: ``(n, m)``."""

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        """Σ ``weights`` · ∂gram/∂ln θ at ``X`` and ``Y``, for each hyperparameter θ, by name.

        ``weights`` is ``(n, m)``. A Gaussian process tunes only the names that this returns.
        """
        return {}

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> FloatArray:
        """The Gram matrix ``(n, m)`` of ``X`` ``(n, d)`` and ``Y`` ``(m, d)``, by default ``X``.

        A vector counts as points on the line. The limit is 20,000² entries.
        """
        left = as_rows("X", X)
        right = left if Y is None else as_rows("Y", Y)
        if left.shape[1] != right.shape[1]:
            raise ValueError(f"X has {left.shape[1]} features, and Y has {right.shape[1]}.")
        check_size(len(left), len(right))
        matrix = np.empty((len(left), len(right)))
        for rows, columns in tiles(len(left), None if Y is None else len(right)):
            matrix[rows, columns] = tile = self._checked_gram(left[rows], right[columns])
            if Y is None and rows != columns:
                matrix[columns, rows] = tile.T
        return matrix

    def diagonal(self, X: ArrayLike) -> FloatArray:
        """k(x, x) for each row of ``X``."""
        inputs = as_rows("X", X)
        parts = [inputs[rows] for rows in blocks(len(inputs), 32)]
        return np.concatenate([self._checked_gram(part, part).diagonal() for part in parts])

    def _checked_gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        with np.errstate(over="ignore", invalid="ignore"):
            tile = np.asarray(self.gram(X, Y), dtype=np.float64)
        if tile.shape != (len(X), len(Y)):
            raise ValueError(f"gram of {self} must give shape {len(X), len(Y)}; got {tile.shape}.")
        if not np.isfinite(tile).all():
            raise ValueError(f"{self} gives NaN or overflows on these inputs. Scale them down.")
        return tile

    def __add__(self, other: Kernel | float) -> Sum:
        return Sum(self, _as_kernel(other))

    def __radd__(self, other: float) -> Sum:
        return Sum(_as_kernel(other), self)

    def __mul__(self, other: Kernel | float) -> Product:
        return Product(self, _as_kernel(other))

    def __rmul__(self, other: float) -> Product:
        return Product(_as_kernel(other), self)

    def __pow__(self, exponent: int) -> Power:
        check_count("exponent", exponent)
        return Power(self, exponent=exponent)


class Constant(Kernel):
    """k = ``value``. As a factor of another kernel it is an amplitude, in units of variance."""

    def __init__(self, value: float = 1.0) -> None:
        self.value = value

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        check_positive("value", self.value, or_zero=True)
        return np.full((len(X), len(Y)), float(self.value))

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        return {"value": self.value * weights.sum()}


class _Pair(Kernel):
    def __init__(self, left: Kernel, right: Kernel) -> None:
        self.left = left
        self.right = right


class Sum(_Pair):
    """The kernel ``left`` + ``right``, which the operator + builds."""

    def __repr__(self) -> str:
        return f"({self.left!r} + {self.right!r})"

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        return self.left.gram(X, Y) + self.right.gram(X, Y)

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        left, right = self.left.gradient(X, Y, weights), self.right.gradient(X, Y, weights)
        return _within("left", left) | _within("right", right)


class Product(_Pair):
    """The kernel ``left`` × ``right``, entry by entry, which the operator * builds."""

    def __repr__(self) -> str:
        return f"{self.left!r} * {self.right!r}"

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        return self.left.gram(X, Y) * self.right.gram(X, Y)

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        left = self.left.gradient(X, Y, weights * self.right.gram(X, Y))
        right = self.right.gradient(X, Y, weights * self.left.gram(X, Y))
        return _within("left", left) | _within("right", right)


class Power(Kernel):
    """``kernel`` to the power of a whole ``exponent``, entry by entry."""

    def __init__(self, kernel: Kernel, *, exponent: int = 2) -> None:
        self.kernel = kernel
        self.exponent = exponent

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        check_count("exponent", self.exponent)
        return self.kernel.gram(X, Y) ** self.exponent

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        slope = self.exponent * self.kernel.gram(X, Y) ** (self.exponent - 1)
        return _within("kernel", self.kernel.gradient(X, Y, weights * slope))


class Exp(Kernel):
    """exp k(x, x′), entry by entry, for the ``kernel`` k."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        return np.exp(self.kernel.gram(X, Y))

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        return _within("kernel", self.kernel.gradient(X, Y, weights * self.gram(X, Y)))


class Warped(Kernel):
    """k(φ(x), φ(x′)) for the ``kernel`` k, where ``mapping`` applies φ to each row of an array."""

    def __init__(self, kernel: Kernel, mapping: Callable[[FloatArray], ArrayLike]) -> None:
        self.kernel = kernel
        self.mapping = mapping

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        return self.kernel.gram(self._map(X), self._map(Y))

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        return _within("kernel", self.kernel.gradient(self._map(X), self._map(Y), weights))

    def _map(self, X: FloatArray) -> FloatArray:
        return np.asarray(self.mapping(X), dtype=np.float64).reshape(len(X), -1)


class Outer(Kernel):
    """f(x) f(x′), where ``function`` gives the number f for each row of an array."""

    def __init__(self, function: Callable[[FloatArray], ArrayLike]) -> None:
        self.function = function

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        return np.outer(np.asarray(self.function(X), dtype=np.float64), np.ravel(self.function(Y)))


def _as_kernel(value: Kernel | float) -> Kernel:
    if isinstance(value, Kernel):
        return value
    check_positive("A number combined with a kernel", value, or_zero=True)
    return Constant(value)


def _within(part: str, gradient: Gradient) -> Gradient:
    return {f"{part}__{name}": value for name, value in gradient.items()}
