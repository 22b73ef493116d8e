"""The Jupyter server extension that saves a slider as its picture.

A widget dies with its kernel, and JupyterLab would show an error in place of the picture beside it.
"""

from __future__ import annotations

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
#: How the text beside a slider begins. It tells ours from the user's other widgets.
SLIDER_NOTE = "Run this cell in JupyterLab for sliders"


def keep_pictures(model: dict[str, Any], **_: Any) -> None:
    """Drop the view of each slider from a notebook that is about to be saved."""
    if model.get("type") != "notebook":
        return
    for cell in model["content"]["cells"]:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "".join(data.get("text/plain", "")).startswith(SLIDER_NOTE):
                data.pop(WIDGET_VIEW, None)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(keep_pictures)
