"""Executing one notebook in a kernel that can always be stopped."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, ClassVar

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop, run_sync
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from papermill.execute import remove_error_markers

from mlfound_utils.runner.notebook import Notebook, tags
from mlfound_utils.runner.parameters import inject

# Parallel notebooks slow each other down unless each has one BLAS thread.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# A PDF bears this date in place of today's, so that two runs give the same bytes.
FIXED_DATE = {"SOURCE_DATE_EPOCH": "0"}
INLINE_FIGURES = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
USE_FIGURES = "from mlfound_utils.runner.in_kernel import use_figures as _; _({pdf}); del _"


class Kernel(AsyncKernelManager):
    """A kernel of this very interpreter, whatever kernels the user has registered."""

    started: ClassVar[list[Kernel]] = []

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
        self.cache_ports = True
        self.started.append(self)
        environment = ONE_THREAD | FIXED_DATE | os.environ | INLINE_FIGURES
        silence = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        await super().start_kernel(**options | silence | {"env": environment})

    @classmethod
    def kill_all(cls) -> None:
        for kernel in cls.started:
            if kernel.provisioner is not None and run_sync(kernel.is_alive)():
                # Windows has no group of processes to kill, so a sweep's workers would live on.
                workers, pid = [], kernel.provisioner.pid  # type: ignore[attr-defined]
                with suppress(psutil.Error):
                    workers = psutil.Process(pid).children(recursive=True)
                run_sync(kernel.provisioner.kill)()
                for worker in workers:
                    with suppress(psutil.Error):
                        worker.kill()


@dataclass
class Execution:
    """A notebook's run: its result if it reached the end, and otherwise the error."""

    notebook: Notebook
    seconds: float = 0.0
    result: NotebookNode | None = None
    error: str = ""
    held: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)


def execute(notebook: Notebook, parameters: dict[str, Any], pdf: bool = False) -> Execution:
    # ZeroMQ cannot use the event loop that Windows gives a thread by default.
    ensure_event_loop(prefer_selector_loop=True)
    run, start = Execution(notebook), perf_counter()
    reached: list[NotebookNode] = []
    content = remove_error_markers(deepcopy(notebook.content))
    inject(content.cells, parameters)
    for cell in content.cells:
        # No run could bring back the outputs of a cell that is skipped.
        if cell.cell_type == "code" and "skip-execution" not in tags(cell):
            cell.outputs, cell.execution_count = [], None
    client = NotebookClient(
        content,
        kernel_name="python3",
        kernel_manager_class=Kernel,
        extra_arguments=[f"--IPKernelApp.code_to_run={USE_FIGURES.format(pdf=pdf)}"],
        on_cell_execute=lambda cell, cell_index: reached.append(cell),
        on_cell_executed=_stop_at_shown_error,
        raise_on_iopub_timeout=True,
        record_timing=False,
    )
    try:
        # Unlike client.execute, this leaves the signals to the command.
        with client.setup_kernel():
            for index, cell in enumerate(content.cells):
                client.execute_cell(cell, index)
        run.result = content
    except CellExecutionError as error:
        run.error = _describe(notebook, reached, error.ename, error.evalue)
    except Exception as error:
        run.error = _describe(notebook, reached, type(error).__name__, str(error))
    run.seconds = perf_counter() - start
    # A student's wrong answer is no false claim of the course.
    claiming = [cell for cell in reached if "feedback" not in tags(cell)]
    lines = [line for cell in claiming for line in printed(cell).splitlines()]
    run.held = [line for line in lines if line.startswith("✓ ")]
    run.broken = [line for line in lines if line.startswith("✗ ")]
    return run


def printed(cell: NotebookNode) -> str:
    return "".join(out.text for out in cell.get("outputs", []) if out.get("name") == "stdout")


def _stop_at_shown_error(cell: NotebookNode, **_: Any) -> None:
    # A figure that cannot be drawn shows a traceback, though its cell counts as a success.
    for output in cell.outputs:
        if output.output_type == "error" and "raises-exception" not in tags(cell):
            raise CellExecutionError("", output.ename, output.evalue)


def _describe(notebook: Notebook, reached: list[NotebookNode], kind: str, message: str) -> str:
    if not reached:
        return f"could not start: {kind}: {message}"
    cell, lines = reached[-1], reached[-1].source.splitlines()
    ids = [own.id for own in notebook.content.cells if own.cell_type == "code"]
    place = f"code cell {ids.index(cell.id) + 1}" if cell.id in ids else "the given parameters"
    shown = [*lines[:6], "…"] if len(lines) > 6 else lines
    excerpt = "".join(f"    {line}\n" for line in shown)
    return f"failed in {place}:\n{excerpt}  {kind}: {message}"
