"""The frames that the book draws for its sliders."""

from math import prod

import nbformat
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from book import frames
from mlfound_utils.jupyter import SLIDER_NOTE
from mlfound_utils.runner.notebook import Notebook

SLIDER = """
import matplotlib.pyplot as plt
from mlfound_utils.display import slider
def draw(red=0.0, blue=1.0):
    return plt.figure(figsize=(1, 1), facecolor=(red, green, blue))
slider(draw, red=[0.0, 0.2, 1.0], blue=[0.0, 1.0])
"""
sliders = st.integers(1, 50).flatmap(lambda n: st.tuples(st.just(n), st.integers(0, n - 1)))


@given(st.lists(sliders, min_size=1, max_size=3))
def test_thinning_keeps_the_ends_the_default_and_about_forty_frames(sizes_and_defaults):
    choices = {name: list(range(size)) for name, (size, _) in zip("abc", sizes_and_defaults)}
    defaults = {name: default for name, (_, default) in zip("abc", sizes_and_defaults)}
    kept = frames.thin(choices, defaults)
    for name, values in kept.items():
        assert values == sorted({0, defaults[name], choices[name][-1], *values})
    count = prod(map(len, kept.values()))
    assert kept == choices if prod(map(len, choices.values())) <= 44 else 27 <= count <= 44


@pytest.fixture
def lesson(write_notebook, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "CACHE", tmp_path / "frames")

    def write(parameters, prose="Some words.", last="1 / 0"):
        path = write_notebook("lesson", parameters, SLIDER, last)
        notebook = nbformat.read(path, as_version=4)
        notebook.cells[1].metadata.name = "colours"
        notebook.cells[1].outputs = [
            nbformat.v4.new_output("display_data", {"text/plain": SLIDER_NOTE})
        ]
        notebook.cells.insert(0, nbformat.v4.new_markdown_cell(prose))
        nbformat.write(notebook, path)
        return Notebook.read(path)

    return write


def test_each_frame_shows_its_own_setting(lesson):
    notebook = lesson("green = 0.4")
    folder = frames.folder_of(notebook)
    frames.draw_lesson(notebook, folder)
    red, blue = frames.controls_of(folder)["colours"]
    assert (red["labels"], red["default"], blue["default"]) == (["0", "0.2", "1"], 0, 1)
    for i, j in np.ndindex(3, 2):
        with Image.open(folder / f"colours/{i}-{j}.webp") as frame:
            assert frame.getpixel((50, 50)) == ([0, 51, 255][i], 102, [0, 255][j])


def test_the_cache_follows_the_code_and_the_package_but_not_the_prose(
    lesson, tmp_path, monkeypatch
):
    (tmp_path / "package").mkdir()
    monkeypatch.setattr(frames, "PACKAGE", tmp_path / "package")
    first = frames.folder_of(lesson("green = 0.4"))
    assert frames.folder_of(lesson("green = 0.4", "Other words.", "pass")) == first
    assert frames.folder_of(lesson("green = 0.6")) != first
    (tmp_path / "package/model.py").write_bytes(b"rate = 2")
    assert frames.folder_of(lesson("green = 0.4")) != first
