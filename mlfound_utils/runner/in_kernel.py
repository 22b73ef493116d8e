"""What a kernel runs after the user's IPython profile, and before the first cell."""

from __future__ import annotations

import sys

from IPython.core.interactiveshell import InteractiveShell


def use_png_figures() -> None:
    """Undo a profile that asks for other figures. Importing matplotlib is left to the notebook."""
    shell = InteractiveShell.instance()
    shell.config.InlineBackend.pop("figure_format", None)
    shell.config.InlineBackend.figure_formats = {"png"}
    if "matplotlib" in sys.modules:
        from matplotlib_inline.backend_inline import InlineBackend, set_matplotlib_formats

        shell.run_line_magic("matplotlib", "inline")
        InlineBackend.instance().figure_formats = {"png"}
        set_matplotlib_formats("png")
