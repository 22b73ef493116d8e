"""The commands and their options."""

from __future__ import annotations

import io
import platform
import shlex
import signal
import sys
from contextlib import closing
from pathlib import Path

import click
from joblib import cpu_count
from nbformat import NotebookNode

from mlfound_utils.files import same_file
from mlfound_utils.runner.catalogue import select
from mlfound_utils.runner.copying import copy_course
from mlfound_utils.runner.destinations import check_in_place, check_outside_sources, prepare_folder
from mlfound_utils.runner.editions import Edition
from mlfound_utils.runner.lab import open_lab
from mlfound_utils.runner.notebook import Notebook
from mlfound_utils.runner.parameters import overrides_for
from mlfound_utils.runner.storage import save_in_place, save_result


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mlfound")
def main() -> None:
    """Mathematical foundations of machine learning, as a course that runs."""
    # A console that lacks ✗, or a letter of a file's name, still gets the rest.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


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
@click.option(
    "--figures",
    type=click.Choice(["png", "pdf"], case_sensitive=False),
    default="png",
    show_default=True,
    help="With pdf, each figure is also written as a vector file, named for what it shows.",
)
@click.option("--in-place", is_flag=True, help="Store the outputs in the notebooks themselves.")
def run(
    names: tuple[str, ...],
    settings: tuple[tuple[str, str], ...],
    out: Path,
    jobs: int | None,
    figures: str,
    in_place: bool,
) -> None:
    """Execute notebooks (by default all) and report the claims that held.

    A notebook fails if a cell fails, or if a claim fails at its default parameters. Its earlier
    result is then left as it was. A result that you have edited is backed up, not lost.
    """
    notebooks = select(names, None if in_place else out)
    overrides = overrides_for(notebooks, settings)
    pdf = figures == "pdf"
    if in_place and pdf:
        raise click.UsageError("--in-place writes no files of figures, so it takes no --figures.")
    if in_place:
        check_in_place(notebooks, names, settings)
    else:
        prepare_folder(out, notebooks)
    # The kernels' machinery is slow to import, so refusals come first.
    from mlfound_utils.runner.batch import execute_all, summary

    customised = set()
    for notebook, values in zip(notebooks, overrides):
        # The folder of an earlier run says nothing of the experiment.
        earlier = {key: value for key, value in notebook.injected.items() if key != "output_dir"}
        if notebook.defaults | earlier | values != notebook.defaults:
            customised.add(notebook.name)
        if "output_dir" in notebook.defaults and not in_place:
            values.setdefault("output_dir", str(out))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    runs, notes, failed = {}, list[str](), False
    try:
        with closing(execute_all(notebooks, overrides, jobs or cpu_count(), pdf)) as executions:
            for execution in executions:
                notebook, result = execution.notebook, execution.result
                runs[notebook.name] = execution
                if result is None or (execution.broken and notebook.name not in customised):
                    failed = True
                else:
                    failed |= not _store(result, notebook, None if in_place else out, pdf, notes)
        click.echo(summary([runs[notebook.name] for notebook in notebooks]))
    except KeyboardInterrupt:
        click.echo(f"Interrupted after {len(runs)} of {len(notebooks)} notebooks.", err=True)
        sys.exit(130)
    except OSError as error:
        raise click.ClickException(f"Cannot store a result: {error}") from error
    finally:
        for note in notes:
            click.echo(note)
    sys.exit(1 if failed else 0)


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--without-solutions", is_flag=True, help="Keep only the stubs, hints and feedback.")
@click.option("--nbgrader", is_flag=True, help="Write an assignment's source: DIR is source/TITLE.")
def copy(folder: Path, names: tuple[str, ...], without_solutions: bool, nbgrader: bool) -> None:
    """Copy notebooks (by default all) into DIR, with a note on how to install and start.

    A file that exists is left as it is.
    """
    if without_solutions and nbgrader:
        raise click.UsageError(
            "Give --without-solutions or --nbgrader, not both: nbgrader removes the solutions "
            "itself, when it makes the release."
        )
    edition = Edition.STUDENTS if without_solutions else Edition.FULL
    written, kept = _copy(folder, names, Edition.NBGRADER if nbgrader else edition)
    if not names and folder.name in {path.stem for path in written}:
        click.echo(
            f"{folder} was taken as DIR. For that lesson alone: mlfound copy DIR {folder.name}"
        )
    first = next(path for path in [*written, *kept] if path.stem == (names or ["index"])[0])
    step = _nbgrader_step(folder) if nbgrader else f"Begin with: jupyter lab {_quote(first)}"
    click.echo(f"Copied {len(written)} notebook{'' if len(written) == 1 else 's'}. {step}")


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED, metavar="[JUPYTERLAB OPTION]...")
def lab(options: tuple[str, ...]) -> None:
    """Open your own copy of the course, my-course in the current folder, in JupyterLab.

    The first time, it makes the copy. Later it only adds notebooks that are missing.
    """
    if options and not options[0].startswith("-"):
        raise click.UsageError(
            f"This always opens my-course. To open {options[0]}, use `jupyter lab` instead."
        )
    # Whoever starts it inside their copy wants their answers, and not a second copy.
    places = (Path.cwd(), *Path.cwd().parents)
    copies = [place for place in places if same_file(place, place.parent / "my-course")]
    folder = copies[0] if copies else Path("my-course")
    _copy(folder, (), Edition.FULL)
    open_lab(folder, folder / "index.ipynb", options)


def _store(
    result: NotebookNode, notebook: Notebook, out: Path | None, pdf: bool, notes: list[str]
) -> bool:
    """Save a result in ``out``, or in place, and say whether all went well."""
    try:
        if out is not None:
            target = out / f"{notebook.name}.ipynb"
            for path, backup in save_result(result, notebook.source, target, pdf):
                notes.append(f"{path} may have held your work, so it is kept as {backup}.")
        elif not save_in_place(result, notebook):
            notes.append(f"{notebook.path} changed during the run, so it was left alone.")
            return False
    except PermissionError as error:
        # One file that is open elsewhere is no reason to stop the other notebooks.
        notes.append(f"Cannot store a result: {error}")
        return False
    return True


def _copy(
    folder: Path, names: tuple[str, ...], edition: Edition
) -> tuple[list[Path], dict[Path, str]]:
    check_outside_sources(folder)
    try:
        written, kept = copy_course(folder, names, edition)
    except OSError as error:
        raise click.ClickException(f"Cannot copy to {folder}: {error}") from error
    for path, difference in kept.items():
        if difference:
            click.echo(f"Kept {path}, which {difference}.")
    if same := list(kept.values()).count(""):
        click.echo(f"Kept, and the same as packaged: {same} of the notebooks.")
    if same < len(kept):
        click.echo("For a fresh notebook, move yours away and copy again.")
    return written, kept


def _quote(word: str | Path) -> str:
    # Only double quotes mean the same to cmd.exe and PowerShell.
    return f'"{word}"' if platform.system() == "Windows" else shlex.quote(str(word))


def _nbgrader_step(folder: Path) -> str:
    assignment = folder.resolve()
    command = f"nbgrader generate_assignment {_quote(assignment.name)}"
    if assignment.parent.name == "source":
        return f"For a release without solutions, run in {assignment.parents[1]}: {command}"
    return f"To release them, move {folder} into a course's source folder and run: {command}"
