"""Run the cases, and print the ratios as a Markdown table."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.cases import CASES, Arguments, Case
from mlfound_utils.runner.execution import ONE_THREAD

HEADER = "| Case | Work | Time ratio | Target | Seconds | Memory ratio | Megabytes |"


class Contender(subprocess.Popen[str]):
    def __init__(
        self, python: str, module: str, task: str, variant: Arguments, folder: str
    ) -> None:
        command = [python, "-m", "benchmarks.worker", module, task, json.dumps(variant), folder]
        settings = (
            os.environ | ONE_THREAD | {"PYTHONWARNINGS": "ignore", "TF_CPP_MIN_LOG_LEVEL": "3"}
        )
        super().__init__(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=settings
        )
        self.label = " ".join([module, *map(str, variant.values())])
        self.megabytes = self._reply()
        self.answer = np.load(Path(folder, "answer.npy"))

    def seconds(self) -> float:
        print(file=self.stdin, flush=True)
        return self._reply()

    def _reply(self) -> float:
        if not (line := self.stdout.readline()):
            raise click.ClickException(f"{self.label} failed in {self.args[0]}; see above.")
        return float(line)


def measure(case: Case, work: int, peer_python: str, rounds: int) -> str:
    with TemporaryDirectory() as folder, ExitStack() as stack:
        np.savez(Path(folder, "arguments.npz"), **case.arguments(work, np.random.default_rng(0)))
        ours, peers = (
            stack.enter_context(Contender(sys.executable, "ours", case.task, {}, folder)),
            [],
        )
        for variant in case.variants:
            peer = stack.enter_context(
                Contender(peer_python, case.peer, case.task, variant, folder)
            )
            error = np.abs(ours.answer - peer.answer).max() / np.abs(peer.answer).max()
            if error <= case.tolerance:
                peers.append(peer)
            else:
                click.echo(f"{case.name}: {peer.label} differs by {error:.1e}; left out.", err=True)
        if not peers:
            raise click.ClickException(f"No peer agrees with our answer to {case.name}.")
        seconds = np.array([[each.seconds() for each in (ours, *peers)] for _ in range(rounds)])
    medians = np.median(seconds, axis=0)
    fastest = int(medians[1:].argmin())
    ratio, theirs = np.median(seconds[:, 0] / seconds[:, 1 + fastest]), peers[fastest].megabytes
    target = (
        f"{case.target}{', missed' * int(ratio > case.target)}" if case.target and work == 1 else ""
    )
    # Below a few megabytes, the allocator's habits outweigh the method's.
    memory = f"{ours.megabytes / theirs:.2f}" if max(ours.megabytes, theirs) > 5 else ""
    return (
        f"| {case.name} | {work}× | {ratio:.2f} | {target} | {medians[0]:.3f} / "
        f"{medians[1 + fastest]:.3f} | {memory} | {ours.megabytes:.0f} / {theirs:.0f} |"
    )


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([case.name for case in CASES]))
@click.option("--work", type=click.IntRange(1, 10), multiple=True, default=(1, 10))
@click.option("--rounds", type=click.IntRange(min=1), help="By default 9, and 3 for more work.")
@click.option("--tangents-python", type=click.Path(exists=True), help="Has neural-tangents.")
def main(
    names: tuple[str], work: tuple[int], rounds: int | None, tangents_python: str | None
) -> None:
    """Time the named cases (by default all) beside their peers, once the answers agree."""
    if sys.platform != "linux":
        raise click.ClickException("The benchmarks read peak memory from /proc, so need Linux.")
    click.echo(f"{HEADER}\n{'|---' * 7}|")
    for case in (case for case in CASES if not names or case.name in names):
        python = tangents_python if case.peer == "tangents" else sys.executable
        if python is None:
            click.echo(
                f"{case.name}: skipped; name a Python with neural-tangents in NT_PYTHON.", err=True
            )
            continue
        for times in work:
            click.echo(measure(case, times, python, rounds or (9 if times == 1 else 3)))


main()
