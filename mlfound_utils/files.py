"""Writing a file whole or not at all, and telling whether two paths lead to one file."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from itertools import count
from pathlib import Path

IN_USE = "It is read-only, or open in another program."


def replace_file(path: Path, content: bytes) -> None:
    """Write ``path``, which keeps its permissions if it exists.

    Windows replaces no file that is open or read-only. The content then goes to a free name such
    as ``NAME.new-1.csv``, which the ``PermissionError`` gives.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            # Before the content, so that a private file is at no moment open to others.
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
        try:
            draft.replace(path)
        except PermissionError as error:
            if not path.is_file():
                raise
            raise PermissionError(
                f"{path} cannot be replaced. {IN_USE} The new version is saved as "
                f"{_write_beside(path, 'new', content)}. To use the usual name, close the file or "
                "make it writable, and run again."
            ) from error
    finally:
        _discard(draft)


def replace_files(contents: Mapping[Path, bytes | None]) -> None:
    """Write each file, or for ``None`` remove it. One that is refused does not stop the rest."""
    refusals = []
    for path, content in contents.items():
        try:
            if content is None:
                path.unlink()
            else:
                replace_file(path, content)
        except PermissionError as error:
            stale = f"{path} is out of date, and cannot be removed. {IN_USE}"
            refusals.append(stale if content is None else str(error))
    if refusals:
        raise PermissionError("\n".join(refusals))


def create_file(path: Path, content: bytes, mode: int = 0o666) -> bool:
    """Write ``path`` unless it exists, and say whether it was written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        # Half a file would pass for the user's own next time.
        _discard(path)
        raise
    return True


def back_up(path: Path) -> Path:
    """Copy ``path`` to the first free name such as ``NAME.backup-1.ipynb``, and return that."""
    return _write_beside(path, "backup", path.read_bytes())


def same_file(one: Path, other: Path) -> bool:
    """Whether the paths agree, or lead to one file, as two spellings do where case is ignored."""
    return one == other or (os.path.exists(one) and os.path.exists(other) and one.samefile(other))


def place_in(folder: Path, path: Path) -> Path | None:
    """The way from ``folder`` down to ``path``, which need not exist, or None if it is outside."""
    path = path.resolve()
    tops = (top for top in (path, *path.parents) if same_file(top, folder))
    return next(map(path.relative_to, tops), None)


def _write_beside(path: Path, label: str, content: bytes) -> Path:
    mode = path.stat().st_mode & 0o777
    names = (path.with_stem(f"{path.stem}.{label}-{number}") for number in count(1))
    return next(name for name in names if create_file(name, content, mode))


def _discard(path: Path) -> None:
    if path.exists():
        path.chmod(0o600)  # Windows removes no read-only file.
        path.unlink()
