import warnings
from datetime import date

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pytest

from mlfound_utils.display import check, require, show_table, show_warnings, slider, sliders, text
from mlfound_utils.display.freezing import frozen


@pytest.mark.parametrize(
    ("condition", "mark"),
    [
        (True, "✓"),
        (np.ones(2) > 0, "✓"),
        (False, "✗"),
        ([True, False], "✗"),
        ([], "✗"),
        (np.nan, "✗"),
    ],
)
def test_check_prints_one_line_and_never_raises(condition, mark, capsys):
    check("it\nholds", condition)
    assert capsys.readouterr().out == f"{mark} it holds\n"


def test_require_stops_with_its_message():
    with pytest.raises(ValueError, match="n_points"):
        require(False, "n_points must be positive")


def test_warnings_are_printed_once_and_without_a_path(capsys):
    with show_warnings():
        for _ in range(2):
            warnings.warn("careful", stacklevel=1)
    assert capsys.readouterr() == ("Warning: careful\n", "")


def test_a_table_keeps_text_as_text_and_rounds_numbers(monkeypatch):
    shown = []
    monkeypatch.setattr(text, "display", lambda bundle, raw: shown.append(bundle))
    show_table({"<b>": ["$x_{", "y"], "w": [-1e-9, np.nan]}, "z.2f")
    assert shown[0]["text/plain"].split() == ["<b>", "w", "$x_{", "0.00", "y"]
    assert "&lt;b&gt;" in shown[0]["text/html"]
    assert "$x" not in shown[0]["text/html"]


def draw(divisor=1):
    fig, ax = plt.subplots(figsize=(1, 1))
    ax.set_title(f"{1 / divisor}")
    return fig


def test_a_slider_redraws_and_shows_a_failure(monkeypatch):
    boxes, make_box = [], ipywidgets.VBox
    monkeypatch.setattr(sliders, "display", lambda bundle, raw: None)
    monkeypatch.setattr(ipywidgets, "VBox", lambda rows: boxes.append(rows) or make_box(rows))
    slider(draw, divisor=range(3))
    control, message, frame = boxes[0]
    first = frame.children[0].value
    control.value = 2
    assert frame.children[0].value != first
    control.value = 0
    assert "ZeroDivisionError" in message.value


def test_the_first_drawing_of_a_slider_raises_its_errors():
    with pytest.raises(ZeroDivisionError):
        slider(lambda divisor=0: draw(divisor), divisor=range(3))


def test_a_cell_may_hold_a_collection(monkeypatch):
    shown = []
    monkeypatch.setattr(text, "display", lambda bundle, raw: shown.append(bundle))
    show_table({"widths": [[1, 2], [], np.array([3, 4]), (5,), {"a": 6}, None]})
    assert "".join(shown[0]["text/plain"].split()) == "widths[1,2][][34](5,){'a':6}"


def test_a_frozen_function_can_call_code_that_imports():
    notebook = {"__name__": "__main__", "day": date(2023, 5, 1)}
    exec("def title(): return day.strftime('%Y')", notebook)
    assert frozen(notebook["title"])() == "2023"
