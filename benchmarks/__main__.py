"""Run the cases, and print the ratios as a Markdown table."""

import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from benchmarks.cases import CASES, RENAMED, Call, Case
from benchmarks.data import Arguments
from benchmarks.worker import find, timed
from mlfound_utils.runner.execution import ONE_THREAD

HEADER = "| Case | Data | Time ratio | Milliseconds | Prediction ratio | Megabytes |"


class Contender(subprocess.Popen[str]):
    def __init__(self, python: str, call: Call, data: Arguments, folder: str) -> None:
        Path(folder, "arguments.pickle").write_bytes(pickle.dumps(call.options | data))
        quiet = {"PYTHONWARNINGS": "ignore", "TF_CPP_MIN_LOG_LEVEL": "3"}
        super().__init__(
            [python, "-m", "benchmarks.worker", call.function, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | ONE_THREAD | quiet,
        )
        (self.megabytes,) = self._reply()
        self.answer = np.load(Path(folder, "answer.npy"))

    def seconds(self) -> list[float]:
        print(file=self.stdin, flush=True)
        return self._reply()

    def _reply(self) -> list[float]:
        if not (line := self.stdout.readline()):
            raise click.ClickException(f"{self.args[3]} failed in {self.args[0]}; see above.")
        return list(map(float, line.split()))


def difference(ours: Any, theirs: Any) -> float:
    return np.abs(ours - np.reshape(theirs, ours.shape)).max() / np.abs(theirs).max()


def fastest_peer(case: Case, data: Arguments, answer: Any) -> Call:
    """Of the peer's ways, each with the least effort that gives our answer, the fastest."""
    if len(case.ways) == len(case.ways[0]) == 1:
        return case.ways[0][0]
    best, least = case.ways[0][-1], np.inf
    for way in case.ways:
        for call in way:
            with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
                turns = [timed(find(call.function), call.options | data) for _ in range(2)]
            seconds = min(turn[1] for turn in turns)
            if seconds > 2 * least:
                break
            if difference(answer, turns[0][0]) <= case.tolerance:
                best, least = (call, seconds) if seconds < least else (best, least)
                break
    return best


def measure(case: Case, work: int, peer_python: str, rounds: int) -> tuple[float, str]:
    """The ratio of times, and the table's row."""
    data = case.data(work ** (1 / case.growth), np.random.default_rng(0))
    with (
        TemporaryDirectory() as folder,
        Contender(sys.executable, case.ours, data, folder) as ours,
        Contender(peer_python, fastest_peer(case, data, ours.answer), data, folder) as peer,
    ):
        if not (error := difference(ours.answer, peer.answer)) <= case.tolerance:
            raise click.ClickException(f"{case.name}, {case.shape}: answers differ by {error:.1e}.")
        seconds = np.array([[ours.seconds(), peer.seconds()] for _ in range(rounds)])
    ratio, predicting = np.median(seconds[:, 0] / seconds[:, 1], axis=0)
    cells = [
        case.name,
        case.shape if work == 1 else f"{case.shape}; {work} × the work",
        f"{ratio:.2f}",
        "{:,.0f} / {:,.0f}".format(*1000 * np.median(seconds[:, :, 0], axis=0)),
        "" if np.isnan(predicting) else f"{predicting:.2f}",
        f"{ours.megabytes:.0f} / {peer.megabytes:.0f}",
    ]
    return ratio, f"| {' | '.join(cells)} |"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list({c.name: 0 for c in CASES} | RENAMED)))
@click.option("--work", type=click.IntRange(1, 10), multiple=True, default=(1,), help="More rows.")
@click.option("--rounds", type=click.IntRange(min=1), help="By default 9, and 3 for more work.")
@click.option("--tangents-python", type=click.Path(exists=True), help="Has neural-tangents.")
def main(
    names: tuple[str, ...], work: tuple[int], rounds: int | None, tangents_python: str | None
) -> None:
    """Time the named cases (by default all) beside their peers, once the answers agree."""
    if sys.platform != "linux":
        raise click.ClickException("The benchmarks read peak memory from /proc, so need Linux.")
    click.echo(f"{HEADER}\n{'|---' * 6}|")
    fits, names = [], tuple(RENAMED.get(name, name) for name in names)
    for case in (case for case in CASES if not names or case.name in names):
        needs_tangents = case.ways[0][0].function.startswith("tangents.")
        python = tangents_python if needs_tangents else sys.executable
        if python is None:
            click.echo(
                f"{case.name}: skipped; name a Python with neural-tangents in NT_PYTHON.", err=True
            )
            continue
        for times in work:
            ratio, row = measure(case, times, python, rounds or (9 if times == 1 else 3))
            click.echo(row)
            if case.is_batch_fit:
                fits.append((ratio, f"{case.name}, {case.shape}"))
    if fits:
        mean, (worst, where) = gmean([ratio for ratio, _ in fits]), max(fits)
        click.echo(
            f"\nOver {len(fits)} fits, online descent aside, the geometric mean is {mean:.2f} "
            f"and the worst is {worst:.2f} ({where})."
        )


main()
