"""A result's figures as PDF files, each named for what it shows."""

from __future__ import annotations

import re
from base64 import b64decode
from collections.abc import Iterator
from hashlib import sha256
from itertools import count
from pathlib import Path

from nbformat import NotebookNode

from mlfound_utils.files import back_up

PDF = "application/pdf"
#: The digests of what the last run wrote, which tell its files from those that a user edited.
RECORD = ".pdf-digests"
DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")  # Windows has no files of these names


def take_pdfs(result: NotebookNode) -> dict[str, bytes]:
    """Remove the PDF beside each picture in ``result``, and return them by file name."""
    pdfs: dict[str, bytes] = {}
    outputs = [(cell, out) for cell in result.cells for out in cell.get("outputs", [])]
    pictures = [(cell, out.data) for cell, out in outputs if "image/png" in out.get("data", {})]
    for number, (cell, data) in enumerate(pictures, start=1):
        if PDF in data:
            name = "-".join(re.findall(r"\w+", str(cell.metadata.get("name", "")).lower()))[:60]
            stem = name if name and not DEVICES.fullmatch(name) else f"figure-{number:02}"
            files = (f"{stem}.pdf" if n == 1 else f"{stem}-{n}.pdf" for n in count(1))
            pdfs[next(file for file in files if file not in pdfs)] = b64decode(data.pop(PDF))
    return pdfs


def plan_pdfs(
    pdfs: dict[str, bytes], folder: Path, changes: dict[Path, bytes | None]
) -> Iterator[tuple[Path, Path]]:
    """Add the ``changes`` that put these for the last run's PDFs, yielding each file backed up."""
    record = folder / RECORD
    earlier = record.read_bytes().split() if record.exists() else []
    for old in sorted(folder.glob("*.pdf")):
        content = old.read_bytes()
        is_ours = _line(old.name, content) in earlier
        if is_ours and old.name not in pdfs:
            changes[old] = None
        elif not is_ours and pdfs.get(old.name.lower(), content) != content:
            yield old, back_up(old)
    for name, content in pdfs.items():
        changes[folder / name] = content
    if pdfs or earlier:
        changes[record] = b"\n".join(_line(*figure) for figure in pdfs.items())


def _line(name: str, content: bytes) -> bytes:
    # The name counts, so that a copy which a user made under another name is theirs.
    return sha256(name.encode(errors="replace") + content).hexdigest().encode()
