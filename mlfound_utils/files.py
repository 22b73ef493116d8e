"""Writing a file whole or not at all."""

from __future__ import annotations

import os
import shutil
from itertools import count
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    """Write ``path``, which keeps its permissions if it exists."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            # Before the content, so that a private file is at no moment open to others.
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
        path.unlink()
        raise
    return True


def back_up(path: Path) -> Path:
    """Copy ``path`` to the first free name such as ``NAME.backup-1.ipynb``, and return that."""
    content, mode = path.read_bytes(), path.stat().st_mode & 0o777
    names = (path.with_stem(f"{path.stem}.backup-{number}") for number in count(1))
    return next(backup for backup in names if create_file(backup, content, mode))
