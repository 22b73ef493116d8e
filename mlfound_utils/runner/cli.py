"""The commands and their options."""

import shlex
import signal
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryFile

import click
from joblib import cpu_count

from mlfound_utils.runner.catalogue import Notebook, overrides_for, select
from mlfound_utils.runner.copying import copy_course
from mlfound_utils.runner.storage import save_figures, save_notebook


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mlfound")
def main() -> None:
    """Mathematical foundations of machine learning, as a course that runs."""


@main.command("list")
@click.argument("names", nargs=-1, metavar="[NAME or PATH]...")
def list_notebooks(names: tuple[str, ...]) -> None:
    """List notebooks, with their parameters and defaults."""
    for notebook in select(names):
        click.echo(notebook.name)
        for key, value in notebook.defaults.items():
            click.echo(f"    {key} = {value!r}")


@main.command()
@click.argument("names", nargs=-1, metavar="[NAME or PATH]...")
@click.option(
    "-p",
    "--parameter",
    "settings",
    nargs=2,
    multiple=True,
    metavar="KEY VALUE",
    help="Set a parameter in each chosen notebook that has it. Write a list as 1,3,9.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="build",
    show_default=True,
    help="Folder for NAME.ipynb, NAME-figures/ and any file that a notebook writes.",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    help="Notebooks to run at once.  [default: one per core]",
)
@click.option("--in-place", is_flag=True, help="Store the outputs in the notebooks themselves.")
def run(
    names: tuple[str, ...],
    settings: tuple[tuple[str, str], ...],
    out: Path,
    jobs: int | None,
    in_place: bool,
) -> None:
    """Execute notebooks (by default all) and report the claims that held.

    A notebook fails if a cell fails, or if a claim fails at its default parameters. Its earlier
    result is then left as it was.
    """
    notebooks = select(names)
    overrides = overrides_for(notebooks, settings)
    if in_place and settings:
        raise click.UsageError("--in-place stores the default run, so it takes no parameters.")
    if not in_place:
        _prepare_folder(out, notebooks)
    # papermill is slow to import, so refusals come first.
    from mlfound_utils.runner.batch import execute_all, summary

    customised = {
        notebook.name
        for notebook, values in zip(notebooks, overrides)
        if notebook.defaults | values != notebook.defaults
    }
    for notebook, values in zip(notebooks, overrides):
        if "output_dir" in notebook.defaults and not in_place:
            values.setdefault("output_dir", str(out))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    runs, failed = {}, False
    try:
        with closing(execute_all(notebooks, overrides, jobs or cpu_count())) as executions:
            for execution in executions:
                name = execution.notebook.name
                runs[name] = execution
                if execution.result is None or (execution.broken and name not in customised):
                    failed = True
                elif in_place:
                    save_notebook(execution.result, execution.notebook.path)
                else:
                    save_notebook(execution.result, out / f"{name}.ipynb")
                    save_figures(execution.result, out / f"{name}-figures")
    except KeyboardInterrupt:
        click.echo(f"Interrupted after {len(runs)} of {len(notebooks)} notebooks.", err=True)
        sys.exit(130)
    except OSError as error:
        raise click.ClickException(f"Cannot store a result: {error}") from error
    click.echo(summary([runs[notebook.name] for notebook in notebooks]))
    sys.exit(int(failed))


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--without-solutions", is_flag=True, help="Leave an empty cell for each solution.")
def copy(folder: Path, without_solutions: bool) -> None:
    """Copy the notebooks into DIR, to work on them. A file that exists is left as it is."""
    try:
        written, kept = copy_course(folder, solutions=not without_solutions)
    except OSError as error:
        raise click.ClickException(f"Cannot copy to {folder}: {error}") from error
    for path in kept:
        click.echo(f"Kept {path}, which exists.")
    start = shlex.quote(str(folder / "index.ipynb"))
    click.echo(f"Copied {len(written)} notebooks. Begin with: jupyter lab {start}")


def _prepare_folder(out: Path, notebooks: list[Notebook]) -> None:
    for notebook in notebooks:
        if (out / f"{notebook.name}.ipynb").resolve() == notebook.path:
            raise click.UsageError(f"The result would replace {notebook.path}. Change --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=out).close()
    except OSError as error:
        raise click.UsageError(f"Cannot write to --out {out}: {error.strerror}.") from error
