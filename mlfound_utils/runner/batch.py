"""Running many notebooks at once, and reporting on them."""

from __future__ import annotations

import signal
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from tqdm import tqdm

from mlfound_utils.runner.catalogue import local_namesake
from mlfound_utils.runner.execution import Execution, Kernel, execute
from mlfound_utils.runner.notebook import Notebook


def execute_all(
    notebooks: Sequence[Notebook], parameters: Sequence[dict[str, Any]], jobs: int, pdf: bool
) -> Generator[Execution, None, None]:
    """Yield each run as it ends. However the caller leaves, no kernel stays behind."""
    # Each kernel is a process of its own, so a thread is enough to wait for it.
    with ThreadPoolExecutor(jobs) as pool:
        futures = []
        try:
            for notebook, values in zip(notebooks, parameters):
                futures.append(pool.submit(execute, notebook, values, pdf))
            for future in tqdm(_as_completed(futures), total=len(futures), unit="notebook"):
                yield future.result()
        finally:
            # A second Ctrl-C must not cut the clean-up short.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            pool.shutdown(wait=False, cancel_futures=True)
            # Repeated, because a kernel may be starting at this moment.
            while running := [future for future in futures if not future.done()]:
                Kernel.kill_all()
                wait(running, timeout=0.2)
            signal.signal(signal.SIGINT, handler)


def _as_completed(futures: list[Future[Execution]]) -> Iterator[Future[Execution]]:
    pending = set(futures)
    while pending:
        # On Windows, Ctrl-C takes effect only once a wait has ended.
        done, pending = wait(pending, timeout=0.2, return_when=FIRST_COMPLETED)
        yield from done


def summary(runs: Sequence[Execution]) -> str:
    """A table of time, claims held and the file that ran, then each broken claim and each error."""
    rows = [("notebook", "seconds", "claims held", "", "file")]
    for run in runs:
        status, file = "FAILED" if run.error else "✗" if run.broken else "", run.notebook.short_path
        rows.append((run.notebook.name, f"{run.seconds:.1f}", _claims([run]), status, str(file)))
    rows.append(("total", f"{sum(run.seconds for run in runs):.1f}", _claims(runs), "", ""))
    width = max(len(row[0]) for row in rows)
    lines = [
        f"{name:<{width}} {time:>8} {held:>12}  {mark:<6}  {file}"
        for name, time, held, mark, file in rows
    ]
    if local := [str(own) for run in runs if (own := local_namesake(run.notebook))]:
        lines.append(
            f"The packaged version ran, and not your {', '.join(local)}. To run yours, give a path."
        )
    for run in runs:
        lines += [f"{run.notebook.name}: {claim}" for claim in run.broken]
        if run.error:
            lines.append(f"\n{run.notebook.name} {run.error}")
    return "\n".join(line.rstrip() for line in lines)


def _claims(runs: Sequence[Execution]) -> str:
    held = sum(len(run.held) for run in runs)
    return f"{held}/{held + sum(len(run.broken) for run in runs)}"
