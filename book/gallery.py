"""Make the README's picture from stored figures: ``python book/gallery.py``."""

from base64 import b64decode
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from mlfound_utils.runner.catalogue import select

#: Notebooks, each with the place of its figure.
FIGURES = {"vc-dimension": 1, "nnet-class": 1, "gaussianprocess": 4, "ntk": 5}
WIDTH, HEIGHT = 800, 400

gallery = Image.new("RGB", (2 * WIDTH, 2 * HEIGHT), "white")
for place, notebook in enumerate(select(list(FIGURES))):
    outputs = [
        out.get("data", {}) for cell in notebook.content.cells for out in cell.get("outputs", [])
    ]
    stored = [data["image/png"] for data in outputs if "image/png" in data][FIGURES[notebook.name]]
    figure = Image.open(BytesIO(b64decode(stored))).convert("RGB")
    panel = ImageOps.pad(figure, (WIDTH - 30, HEIGHT - 20), color="white")
    gallery.paste(panel, (place % 2 * WIDTH + 15, place // 2 * HEIGHT + 10))
gallery.save(Path(__file__).parents[1] / "docs/gallery.png", optimize=True)
