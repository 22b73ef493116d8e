"""Sliders that also work in batch runs, under nbval and on a static page."""

from __future__ import annotations

import inspect
from base64 import b64encode
from collections.abc import Callable, Iterable
from io import BytesIO
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from mlfound_utils.display.freezing import frozen
from mlfound_utils.jupyter import SLIDER_NOTE, WIDGET_VIEW


def slider(draw: Callable[..., Figure], **choices: Iterable[Any]) -> None:
    """Show the figure that ``draw`` returns, with a slider for each of the named arguments.

    ``choices`` gives each name its values, as in ``slider(draw, degree=range(10))``. A slider
    starts at its argument's default in ``draw``, which must be among them. The sliders keep the
    notebook's variables as they are now: after changing one, run the cell again.
    """
    arguments = inspect.signature(draw).parameters
    controls = {}
    for name, values in choices.items():
        options = list(values)
        if name not in arguments or arguments[name].default not in options:
            raise ValueError(f"draw needs an argument {name} whose default is among its choices.")
        controls[name] = widgets.SelectionSlider(
            options=[(label(value), value) for value in options],
            value=arguments[name].default,
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "initial"},
            layout={"width": "28em"},
        )

    def chosen() -> dict[str, Any]:
        return {name: control.value for name, control in controls.items()}

    frozen_draw = frozen(draw)
    # The first call is direct, since a widget's callback would swallow an exception.
    figure = draw(**chosen())
    first = render(figure)
    image = widgets.Image(value=first, format="png", layout={"max_width": "100%"})
    message = widgets.Label()

    def redraw(_change: Any) -> None:
        try:
            image.value, message.value = render(frozen_draw(**chosen())), ""
        except Exception as error:
            message.value = f"{type(error).__name__}: {error}"

    for control in controls.values():
        control.observe(redraw, names="value")
    box = widgets.VBox([*controls.values(), message, widgets.Box([image])])
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    bundle = {
        WIDGET_VIEW: view,
        "image/png": b64encode(first).decode(),
        "text/plain": f"{SLIDER_NOTE}: {', '.join(choices)}",
    }
    if shell := get_ipython():
        # Empty, unless the kernel has been asked for vector figures.
        bundle |= shell.display_formatter.format(figure, include=["application/pdf"])[0]
    display(bundle, raw=True)


def label(value: Any) -> str:
    """How a slider shows a value."""
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def render(figure: Figure) -> bytes:
    """The figure as a PNG. Closing it keeps the notebook from showing it a second time."""
    buffer = BytesIO()
    figure.savefig(buffer, format="png")
    plt.close(figure)
    return buffer.getvalue()
