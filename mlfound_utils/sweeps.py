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
    """``experiment(setting, rng)`` for each setting, in order, each with a generator of its own.

    ``scheduler`` is the address of a Dask scheduler, or empty for the cores of this machine.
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
