"""One contender, in a process of its own, so that its memory can be told from the other's.

It does its task once, saves the answer and prints the peak memory. After that, each line of
input has it do the task again and print the seconds.
"""

import json
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from time import process_time

import numpy as np


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def main(module: str, task: str, variant: str, folder: str) -> None:
    # JAX has no setting that holds it to one thread.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    function = getattr(import_module(f"benchmarks.{module}"), task)
    stored = np.load(Path(folder, "arguments.npz")).items()
    arguments = {name: value if value.ndim else value.item() for name, value in stored}
    arguments |= json.loads(variant)
    before = megabytes("VmRSS")
    answer = function(**arguments)
    memory = megabytes("VmHWM") - before
    # A task returns a function when working out its answer is no part of the work.
    np.save(Path(folder, "answer.npy"), answer() if callable(answer) else answer)
    del answer
    print(memory, flush=True)
    for _ in sys.stdin:
        start = process_time()
        function(**arguments)
        print(process_time() - start, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
