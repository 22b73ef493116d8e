"""One contender, in a process of its own, so that its memory can be told from the other's.

It makes its call once, saves the answer and prints the peak memory. After that, each line of
input has it call again, and print the seconds of the call and of the prediction, if there is one.
"""

import os
import pickle
import re
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def find(name: str) -> Callable[..., Any]:
    module, function = name.split(".")
    return getattr(import_module(f"benchmarks.{module}"), function)


def timed(function: Callable[..., Any], arguments: dict[str, Any]) -> tuple[Any, float, float]:
    """The answer, and the seconds of the call and of the prediction."""
    start = process_time()
    result = function(**arguments)
    middle = process_time()
    if not callable(result):
        return result, middle - start, np.nan
    return result(), middle - start, process_time() - middle


def main(name: str, folder: str) -> None:
    # JAX has no setting that holds it to one thread.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    function = find(name)
    with Path(folder, "arguments.pickle").open("rb") as file:
        arguments = pickle.load(file)
    before = megabytes("VmRSS")
    np.save(Path(folder, "answer.npy"), timed(function, arguments)[0])
    print(megabytes("VmHWM") - before, flush=True)
    for _ in sys.stdin:
        print(*timed(function, arguments)[1:], flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
