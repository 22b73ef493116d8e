"""``python tests [PART]...`` is ``make test`` without make, on any system."""

import os
import subprocess
import sys
from pathlib import Path

import click

from mlfound_utils.runner.execution import ONE_THREAD

PYTEST = "pytest -q -n {jobs}"
PARTS = {
    "lint": ["ruff check .", "ruff format --check .", "mypy"],
    "package": [f"{PYTEST} tests --ignore tests/browser --ignore tests/thorough"],
    "notebooks": [f"{PYTEST} --nbval --nbval-current-env --dist loadscope notebooks"],
    "thorough": [f"{PYTEST} tests/thorough"],
    "browser": [f"{PYTEST} tests/browser"],
}


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("-j", "--jobs", default="auto", help="Tests to run at once.  [default: one per core]")
def main(parts, jobs):
    """Run these parts of the tests (by default the first three), as far as the first to fail."""
    for part in parts or ["lint", "package", "notebooks"]:
        for command in PARTS[part]:
            words = command.format(jobs=jobs).split()
            click.echo(" ".join(words))
            options = {"cwd": Path(__file__).parents[1], "env": os.environ | ONE_THREAD}
            if status := subprocess.call([sys.executable, "-m", *words], **options):
                sys.exit(status)


if __name__ == "__main__":
    main(prog_name="python tests")
