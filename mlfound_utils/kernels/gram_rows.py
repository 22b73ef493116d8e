"""The rows of a Gram matrix, for a solver that may need few of them or nearly all."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import count

from mlfound_utils.arrays import FloatArray, IndexArray
from mlfound_utils.kernels.algebra import Kernel

MAX_WHOLE_ROWS = 4000


class GramRows:
    """Computes single rows, until they promise to take longer than the whole matrix would.

    It serves ``n_problems`` problems in turn, each among some of the points ``X``.
    """

    def __init__(self, kernel: Kernel, X: FloatArray, n_problems: int) -> None:
        self.kernel, self.X, self.problems_left = kernel, X, n_problems + 1
        self.whole: FloatArray | None = None

    def among(self, members: IndexArray) -> Callable[[int], FloatArray]:
        """The function that gives a row of the next problem's matrix."""
        self.problems_left -= 1
        (n_rows, width), X = self.X.shape, self.X[members] if self.whole is None else self.X
        # Rough times in nanoseconds, and not the clock's, so that results are repeatable.
        for_a_row = 25_000 + len(members) * (8 + width / 3)
        for_the_whole = n_rows**2 * (8 + width / 50)
        asked = count(1)

        @cache
        def row(n: int) -> FloatArray:
            if self.whole is None:
                expected = for_a_row * next(asked) * self.problems_left
                if expected < for_the_whole or n_rows > MAX_WHOLE_ROWS:
                    return self.kernel._checked_gram(X[n : n + 1], X)[0]
                self.whole = self.kernel(self.X)
            return self.whole[members[n]][members]

        return row
