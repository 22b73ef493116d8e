"""Kernels that depend only on the difference x − x′."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from mlfound_utils.arrays import FloatArray, centre, nonzero
from mlfound_utils.kernels.algebra import Constant, Exp, Gradient, Kernel, Power, Product, Sum
from mlfound_utils.kernels.distances import squared_distances
from mlfound_utils.validation import check_positive


class _Radial(Kernel):
    """A function of s = r² = Σ (x_i − x′_i)² / ℓ_i², with one ℓ or one for each feature."""

    def __init__(self, length_scale: ArrayLike = 1.0) -> None:
        self.length_scale = length_scale

    @abstractmethod
    def _profile(self, s: FloatArray) -> FloatArray:
        """k as a function of s."""

    @abstractmethod
    def _decay(self, s: FloatArray) -> FloatArray:
        """−2 dk/ds."""

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        return self._profile(self._squared_distances(X, Y))

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        s = self._squared_distances(X, Y)
        pull = weights * self._decay(s)
        if np.ndim(self.length_scale) == 0:
            return {"length_scale": np.vdot(pull, s)}
        # Expanding the square sums pull · (x_i − y_i)² for each i with no (n, m, d) array.
        X, Y = (X - X[0]) / self.length_scale, (Y - X[0]) / self.length_scale
        squares = pull.sum(axis=1) @ X**2 + pull.sum(axis=0) @ Y**2
        return {"length_scale": squares - 2 * np.sum(X * (pull @ Y), axis=0)}

    def _squared_distances(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        if isinstance(self.length_scale, float) and 0 < self.length_scale < np.inf:
            return squared_distances(X, Y) * self.length_scale**-2
        scales = np.array(self.length_scale, dtype=object)
        if scales.shape not in ((), X.shape[1:]):
            raise ValueError(
                f"length_scale must be one number, or one for each of {X.shape[1]} features."
            )
        for scale in scales.flat:
            check_positive("length_scale", scale)
        return squared_distances(X, Y, np.full(X.shape[1], scales, dtype=np.float64))


class RBF(_Radial):
    """The Gaussian kernel exp(−r²/2), where r² = Σ (x_i − x′_i)² / ℓ_i².

    ``length_scale`` is ℓ: one number, or one for each feature. scikit-learn's ``gamma`` is 1/(2ℓ²).
    """

    def _profile(self, s: FloatArray) -> FloatArray:
        return np.exp(-0.5 * s)

    _decay = _profile


class Laplace(_Radial):
    """exp(−r), where r is the Euclidean distance in units of ``length_scale``, as in ``RBF``."""

    def _profile(self, s: FloatArray) -> FloatArray:
        return np.exp(-np.sqrt(s))

    def _decay(self, s: FloatArray) -> FloatArray:
        return self._profile(s) / nonzero(np.sqrt(s))


class Matern(_Radial):
    """Matérn's kernels, from ``Laplace`` towards ``RBF``, with the distance r as in those.

    ``smoothness`` is ν, and with u = √(2ν) r the kernel is exp(−u) at 0.5, (1 + u) exp(−u) at 1.5,
    and (1 + u + u²/3) exp(−u) at 2.5. The draws of a Gaussian process with this kernel have
    ν − ½ derivatives. Its search tunes ``length_scale``, and leaves ν as it is.

    >>> from mlfound_utils.kernels import Matern
    >>> Matern(2.0, smoothness=2.5)([0.0], [0.0, 1.0]).round(4)
    array([[1.    , 0.8286]])
    """

    def __init__(self, length_scale: ArrayLike = 1.0, *, smoothness: float = 1.5) -> None:
        super().__init__(length_scale)
        self.smoothness = smoothness

    def _profile(self, s: FloatArray) -> FloatArray:
        u = self._stretched(s)
        if self.smoothness == 0.5:
            return np.exp(-u)
        return (1 + u if self.smoothness == 1.5 else 1 + u + u**2 / 3) * np.exp(-u)

    def _decay(self, s: FloatArray) -> FloatArray:
        u = self._stretched(s)
        if self.smoothness == 0.5:
            return np.exp(-u) / nonzero(u)
        return (3 if self.smoothness == 1.5 else 5 / 3 * (1 + u)) * np.exp(-u)

    def _stretched(self, s: FloatArray) -> FloatArray:
        if np.ndim(self.smoothness) or self.smoothness not in (0.5, 1.5, 2.5):
            raise ValueError(
                f"smoothness must be 0.5, 1.5 or 2.5; got {self.smoothness!r}. For ∞, use RBF."
            )
        return np.sqrt(2 * self.smoothness * s)


class RationalQuadratic(_Radial):
    """(1 + r²/2a)^−a: a mixture of ``RBF`` kernels that tends to one as the ``shape`` a grows.

    r is the distance in units of ``length_scale``, as in ``RBF``.
    """

    def __init__(self, length_scale: ArrayLike = 1.0, *, shape: float = 1.0) -> None:
        super().__init__(length_scale)
        self.shape = shape

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        s = self._squared_distances(X, Y)
        exponent = self.shape * np.log1p(s / (2 * self.shape))
        slope = s / 2 * self._decay(s) - exponent * self._profile(s)
        return super().gradient(X, Y, weights) | {"shape": np.vdot(weights, slope)}

    def _profile(self, s: FloatArray) -> FloatArray:
        check_positive("shape", self.shape)
        return np.exp(-self.shape * np.log1p(s / (2 * self.shape)))

    def _decay(self, s: FloatArray) -> FloatArray:
        return self._profile(s) / (1 + s / (2 * self.shape))


class Periodic(Kernel):
    """exp(−2 Σ sin²(π(x_i − x′_i) / p) / ℓ²), with p the ``period`` and ℓ the ``length_scale``.

    ℓ has no unit. The sum is over the features: the sine of the distance would not give a kernel.
    """

    def __init__(self, length_scale: float = 1.0, *, period: float = 1.0) -> None:
        self.length_scale = length_scale
        self.period = period

    def gram(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        return np.exp(-self._exponent(X, Y))

    def gradient(self, X: FloatArray, Y: FloatArray, weights: FloatArray) -> Gradient:
        exponent = self._exponent(X, Y)
        pull = 2 * weights * np.exp(-exponent)
        turn = sum(np.vdot(pull, phase * np.sin(2 * phase)) for phase in self._phases(X, Y))
        return {"length_scale": np.vdot(pull, exponent), "period": turn / self.length_scale**2}

    def _exponent(self, X: FloatArray, Y: FloatArray) -> FloatArray:
        check_positive("length_scale", self.length_scale)
        check_positive("period", self.period)
        squares = sum(np.sin(phase) ** 2 for phase in self._phases(X, Y))
        return np.multiply(squares, 2 / self.length_scale**2)

    def _phases(self, X: FloatArray, Y: FloatArray) -> Iterator[FloatArray]:
        for x, y in zip(X.T, Y.T):
            yield np.pi / self.period * np.subtract.outer(x, y)


def depends_on_distance_alone(kernel: Kernel) -> bool:
    """Whether it is built from these kernels in a way that no shift or rotation can change."""
    parts = [kernel, *(part for part in kernel.get_params().values() if isinstance(part, Kernel))]
    radial = (RBF, Laplace, Matern, RationalQuadratic)
    return all(
        np.ndim(part.length_scale) == 0
        if type(part) in radial
        else type(part) in (Constant, Sum, Product, Power, Exp)
        for part in parts
    )


def typical_length(X: FloatArray) -> float:
    """Half the root-mean-square distance between rows: a length scale that suits the data."""
    return float(np.sqrt(np.sum(centre(X)[0] ** 2) / (2 * len(X)))) or 1.0
