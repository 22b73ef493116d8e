"""The sliders' pictures, drawn beforehand so that the book needs no kernel."""

import inspect
import io
import json
import shutil
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from hashlib import sha256
from importlib.metadata import version
from itertools import product
from math import prod
from pathlib import Path
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np
from joblib import Parallel, delayed, parallel_config
from matplotlib.figure import Figure
from PIL import Image
from tqdm import tqdm

from mlfound_utils.display.freezing import frozen
from mlfound_utils.display.sliders import label, render
from mlfound_utils.jupyter import SLIDER_NOTE
from mlfound_utils.resources import DATA, PACKAGE
from mlfound_utils.runner.notebook import Notebook

CACHE = Path(__file__).parents[1] / "build/frames"
MOST_FRAMES = 44
#: Written last, so a folder that has it is complete.
CONTROLS = "controls.json"


def thin(choices: Mapping[str, list[Any]], defaults: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Evenly spaced values for each slider, with its ends and its default. Words all stay."""
    counts, first = {name: len(values) for name, values in choices.items()}, next(iter(choices))
    numeric = [name for name, values in choices.items() if not isinstance(values[0], str)]
    while prod(counts.values()) > MOST_FRAMES and (long := [n for n in numeric if counts[n] > 3]):
        # The first slider is the subject of its figure, so it keeps twice as many.
        counts[max(long, key=lambda name: counts[name] / (2 if name == first else 1))] -= 1
    kept = {}
    for name, values in choices.items():
        last, steps, default = len(values) - 1, counts[name] - 1, values.index(defaults[name])
        # The steps are shared out between the two sides of the default.
        below = int(
            np.clip(round(steps * default / max(last, 1)), default > 0, steps - (default < last))
        )
        sides = [np.linspace(0, default, below + 1), np.linspace(default, last, steps - below + 1)]
        places = np.unique(np.concatenate(sides).round().astype(int))
        kept[name] = [values[place] for place in places]
    return kept


def draw_slider(
    folder: Path, draw: Callable[..., Figure], choices: Mapping[str, Iterable[Any]]
) -> list[dict[str, Any]]:
    """Save a frame such as ``2-0.webp`` for each setting, and describe the controls."""
    options = {name: list(values) for name, values in choices.items()}
    defaults = {name: inspect.signature(draw).parameters[name].default for name in options}
    kept, frozen_draw = thin(options, defaults), frozen(draw)
    plt.close(draw())  # as in the notebook, whose later cells must find the same state
    folder.mkdir(parents=True)
    for places in product(*(range(len(values)) for values in kept.values())):
        setting = {name: kept[name][place] for name, place in zip(kept, places)}
        try:
            picture = Image.open(io.BytesIO(render(frozen_draw(**setting)))).convert("RGB")
        except Exception as error:
            error.add_note(f"while drawing {folder.name} at {setting}")
            raise
        # A palette takes a third off the size, and unlike lossy WebP keeps thin lines sharp.
        picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        picture.save(folder / f"{'-'.join(map(str, places))}.webp", lossless=True)
    return [
        {
            "name": name.replace("_", " "),
            "labels": [label(value) for value in values],
            "default": values.index(defaults[name]),
            "thinned": len(values) < len(options[name]),
        }
        for name, values in kept.items()
    ]


def cells_to_run(notebook: Notebook) -> list[Any]:
    """The code, as far as the last slider."""
    cells = [cell for cell in notebook.content.cells if cell.cell_type == "code"]
    sliders = [number for number, cell in enumerate(cells) if has_slider(cell)]
    return cells[: sliders[-1] + 1] if sliders else []


def has_slider(cell: Any) -> bool:
    texts = [output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", [])]
    return any(text.startswith(SLIDER_NOTE) for text in texts)


def folder_of(notebook: Notebook) -> Path:
    """Where its frames are cached, under a digest of all that could change them."""
    sources = [Path(__file__), *sorted(PACKAGE.rglob("*.py")), *sorted(DATA.glob("*.*"))]
    used = [path for path in sources if path.parent.name != "runner" and path.suffix != ".md"]
    libraries = ["matplotlib", "numpy", "pandas", "pillow", "scikit-learn", "scipy"]
    code = [(cell.metadata.get("name"), cell.source) for cell in cells_to_run(notebook)]
    digest = sha256(repr([code, [version(name) for name in libraries]]).encode())
    for path in used:
        digest.update(path.read_bytes())
    return CACHE / notebook.name / digest.hexdigest()[:16]


def draw_lesson(notebook: Notebook, folder: Path) -> None:
    def slider(draw: Callable[..., Figure], **choices: Iterable[Any]) -> None:
        controls[cell.metadata.name] = draw_slider(folder / cell.metadata.name, draw, choices)

    if folder.parent.exists():
        shutil.rmtree(folder.parent)
    plt.switch_backend("agg")
    controls: dict[str, list[dict[str, Any]]] = {}
    variables = {"__name__": "__main__"}
    with (
        redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        plt.rc_context(),
        patch("mlfound_utils.display.slider", slider),
        patch.object(plt, "show", lambda: plt.close("all")),
    ):
        for cell in cells_to_run(notebook):
            exec(cell.source, variables)
    (folder / CONTROLS).write_text(json.dumps(controls), encoding="utf-8")


def draw_missing(notebooks: Iterable[Notebook]) -> None:
    """Draw the frames of each lesson that the cache lacks, one lesson to a core."""
    lessons = [(notebook, folder_of(notebook)) for notebook in notebooks if cells_to_run(notebook)]
    jobs = [delayed(draw_lesson)(*pair) for pair in lessons if not (pair[1] / CONTROLS).exists()]
    with parallel_config("loky", inner_max_num_threads=1):
        drawn = Parallel(n_jobs=-1, batch_size=1, return_as="generator_unordered")(jobs)
        list(tqdm(drawn, "Sliders", total=len(jobs), unit="lesson", disable=not jobs))


def controls_of(folder: Path) -> dict[str, list[dict[str, Any]]]:
    """Each slider's controls, by the name of its figure."""
    return json.loads((folder / CONTROLS).read_text(encoding="utf-8"))
