"""Starting JupyterLab."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

#: It turns nbgrader off, whose Validate button would pass a copy with no answers.
CONFIG = Path(__file__).with_name("lab-config")


def open_lab(folder: Path, first: Path, options: Sequence[str] = ()) -> None:
    """Serve ``folder`` until the user stops the server, and show the notebook ``first``."""
    given = os.environ.get("JUPYTER_CONFIG_PATH")
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, [given, str(CONFIG)]))
    from jupyterlab.labapp import main

    main(argv=["--notebook-dir", str(folder), str(first), *options])


if __name__ == "__main__":
    open_lab(Path(), Path("notebooks/index.ipynb"), sys.argv[1:])
