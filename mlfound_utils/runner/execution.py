"""Executing one notebook through papermill, in a kernel that can always be stopped."""

import logging
import os
import subprocess
from copy import deepcopy
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, ClassVar

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbformat import NotebookNode

from mlfound_utils.runner.catalogue import Notebook

# Parallel notebooks slow each other down unless each has one BLAS thread.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
INLINE_FIGURES = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}

# Failures are reported once, by the command; papermill would log them as well.
logging.getLogger("papermill").setLevel(logging.CRITICAL)


class Kernel(AsyncKernelManager):
    """A kernel of this very interpreter, whatever kernels the user has registered."""

    started: ClassVar[list["Kernel"]] = []

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
        self.cache_ports = True
        self.started.append(self)
        environment = ONE_THREAD | os.environ | INLINE_FIGURES
        silence = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        await super().start_kernel(**options | silence | {"env": environment})

    @classmethod
    def kill_all(cls) -> None:
        for kernel in cls.started:
            if kernel.provisioner is not None and kernel.has_kernel:
                run_sync(kernel.provisioner.kill)()


@dataclass
class Execution:
    """A notebook's run: its result if it reached the end, and otherwise the error."""

    notebook: Notebook
    seconds: float = 0.0
    result: NotebookNode | None = None
    error: str = ""
    held: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)


def execute(notebook: Notebook, parameters: dict[str, Any]) -> Execution:
    run, start = Execution(notebook), perf_counter()
    reached: list[NotebookNode] = []
    source = deepcopy(notebook.content)
    for cell in source.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    try:
        result = papermill.execute_notebook(
            source,
            None,
            parameters=parameters,
            kernel_name="python3",
            language="python",
            progress_bar=False,
            kernel_manager_class=Kernel,
            on_cell_execute=lambda cell, cell_index: reached.append(cell),
            record_timing=False,
            store_widget_state=False,
        )
        # papermill takes sys.exit(0) for success, though the cells after it never ran.
        if any(cell.metadata.papermill.get("exception") for cell in result.cells):
            raise SystemExit("the notebook exited early")
        run.result = result
    except papermill.PapermillExecutionError as error:
        run.error = _describe(reached, error.ename, error.evalue)
    except (Exception, SystemExit) as error:
        run.error = _describe(reached, type(error).__name__, str(error))
    run.seconds = perf_counter() - start
    lines = [line for cell in reached for line in printed(cell).splitlines()]
    run.held = [line for line in lines if line.startswith("✓ ")]
    run.broken = [line for line in lines if line.startswith("✗ ")]
    return run


def printed(cell: NotebookNode) -> str:
    return "".join(out.text for out in cell.get("outputs", []) if out.get("name") == "stdout")


def _describe(reached: list[NotebookNode], kind: str, message: str) -> str:
    if not reached:
        return f"could not start: {kind}: {message}"
    lines = reached[-1].source.splitlines()
    excerpt = "".join(f"    {line}\n" for line in lines[:6] + ["…"] * (len(lines) > 6))
    return f"failed in code cell {len(reached)}:\n{excerpt}  {kind}: {message}"
