"""What a kernel runs after the user's IPython profile, and before the first cell."""

from __future__ import annotations

import logging
import sys

from IPython.core.interactiveshell import InteractiveShell


def use_figures(pdf: bool) -> None:
    """Draw PNG figures whatever the user's profile asks for, and with ``pdf`` a PDF beside each."""
    shell = InteractiveShell.instance()
    shell.config.InlineBackend.pop("figure_format", None)
    formats = shell.config.InlineBackend.figure_formats = {"png", "pdf"} if pdf else {"png"}
    if pdf:
        import matplotlib

        # TrueType, so that a drawing program can edit the text.
        matplotlib.rcParams["pdf.fonttype"] = 42
        # It remarks on the dates inside matplotlib's own fonts.
        logging.getLogger("fontTools").setLevel(logging.ERROR)
    # Otherwise the slow import is left to the notebooks that need it.
    if "matplotlib" in sys.modules:
        from matplotlib_inline.backend_inline import InlineBackend, set_matplotlib_formats

        shell.run_line_magic("matplotlib", "inline")
        InlineBackend.instance().figure_formats = formats
        set_matplotlib_formats(*formats)
