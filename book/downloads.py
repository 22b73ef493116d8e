"""Files for a reader to save."""

import json
from pathlib import Path


def offer(site: Path, name: str, text: str) -> None:
    """Write ``downloads/NAME``, and a script by which book.js saves it.

    From ``file://`` a browser shows a linked file and will not save it, and only loads scripts.
    """
    (site / "downloads").mkdir(parents=True, exist_ok=True)
    (site / "downloads" / name).write_bytes(text.encode())
    script = f"save({json.dumps(name)}, {json.dumps(text)});"
    (site / "downloads" / f"{name}.js").write_bytes(script.encode())
