"""Where a command may write. Anywhere else is refused before it starts."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryFile

import click

from mlfound_utils.files import place_in, same_file
from mlfound_utils.resources import NOTEBOOKS, PACKAGE
from mlfound_utils.runner.catalogue import local_namesake
from mlfound_utils.runner.notebook import Notebook


def check_in_place(
    notebooks: list[Notebook], names: tuple[str, ...], settings: tuple[tuple[str, str], ...]
) -> None:
    if settings:
        raise click.UsageError("--in-place runs a notebook as it is, so it takes no parameters.")
    for notebook in notebooks:
        if (notebook.name in names or not names) and (own := local_namesake(notebook)):
            raise click.UsageError(
                f"--in-place would change the packaged {notebook.path}, and not your {own}. Give "
                "the path of the one that you mean."
            )
    for path in (notebook.path.resolve() for notebook in notebooks):
        folders = set(map(str.lower, path.parts))
        if place_in(PACKAGE, path) or {"site-packages", "dist-packages"} & folders:
            raise click.UsageError(
                f"--in-place would change {path}, which belongs to an installed package. Make a "
                "copy with `mlfound copy DIR`, and give the path of your own notebook."
            )


def prepare_folder(out: Path, notebooks: list[Notebook]) -> None:
    try:
        for notebook in notebooks:
            if same_file(out / f"{notebook.name}.ipynb", notebook.path):
                raise click.UsageError(f"The result would replace {notebook.path}. Change --out.")
        check_outside_sources(out)
        out.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=out).close()
    except OSError as error:
        raise click.UsageError(f"Cannot write to --out {out}: {error.strerror}.") from error


def check_outside_sources(folder: Path) -> None:
    place = place_in(NOTEBOOKS, folder)
    if place is not None and "build" not in place.parts:
        raise click.UsageError(
            f"{folder} is among the course's sources, from which every copy is made. Choose "
            "another folder."
        )
