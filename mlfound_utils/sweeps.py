"""Independent experiments, on all cores or on a Dask cluster, with the same results on either."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel_config

from mlfound_utils.validation import check_count

__all__ = ["sweep"]

Result = TypeVar("Result")


def sweep(
    experiment: Callable[[Any, np.random.Generator], Result],
    settings: Iterable[Any],
    *,
    seed: int,
    scheduler: str = "",
) -> list[Result]:
    """The list of ``experiment(setting, rng)`` for each setting, in order, computed in parallel.

    Args:
        experiment: Runs in other processes, so it must return its results and draw from ``rng``.
        settings: One value for each run. Repeat a value to repeat the experiment.
        seed: Fixes each run's own generator by its place in ``settings``, on any number of cores.
        scheduler: The address of a Dask scheduler, or empty for all the cores of this machine.

    >>> from mlfound_utils.sweeps import sweep
    >>> def share_of_heads(n_tosses, rng):
    ...     return float(rng.integers(2, size=n_tosses).mean())
    >>> [round(share, 1) for share in sweep(share_of_heads, [10, 10, 10_000], seed=0)]
    [0.5, 0.4, 0.5]
    """
    check_count("seed", seed, minimum=0)
    settings = list(settings)
    generators = np.random.default_rng(seed).spawn(len(settings))
    with _backend(scheduler):
        return Parallel(n_jobs=-1)(map(delayed(experiment), settings, generators))


@contextmanager
def _backend(scheduler: str) -> Iterator[None]:
    if not scheduler:
        # Dask's workers have one BLAS thread too, and the last digits depend on that number.
        with parallel_config(backend="loky", inner_max_num_threads=1):
            yield
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ImportError as error:
        raise ImportError("scheduler needs Dask: install mlfound with its dask extra.") from error
    except (OSError, ValueError) as error:
        raise ValueError(
            f"scheduler {scheduler!r} is no running Dask scheduler: {error}"
        ) from error
    with client, parallel_config(backend="dask") as config:
        try:
            threads = config["backend"].effective_n_jobs(-1)
        except TimeoutError as error:
            raise ValueError(
                f"scheduler {scheduler!r} has no worker. Start one with `dask worker`."
            ) from error
        # Told that a cluster has one thread, joblib would do the work here instead.
        config["backend"].effective_n_jobs = lambda _: max(2, threads)
        yield
