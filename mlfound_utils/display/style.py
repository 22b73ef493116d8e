"""One look for every figure of the course."""

from __future__ import annotations

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler

from mlfound_utils.validation import check_count


class Color:
    """What each colour means, mostly from the colour-blind-safe palette of Okabe and Ito.

    Attributes:
        truth: The function behind the data.
        data: Observed points.
        fit: A model's prediction.
        uncertainty: The band around it.
        train: Results on the training set.
        test: Results on held-out data.
        theory: A bound, a limit or another prediction of the theory, drawn dashed.
        muted: Guides, and whatever is there only for comparison.
        series: Six colours for classes, methods or settings that have no role above.
        density: The colour map for a density or a magnitude.
        signed: The colour map for a signed quantity.
    """

    truth = "#009E73"
    data = "#333333"
    # Darker than that palette's red, which is hard to tell from its orange.
    fit = "#B2182B"
    uncertainty = "#F2C4BE"
    train = "#0072B2"
    test = "#E69F00"
    theory = "#000000"
    muted = "#999999"
    series = ("#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#882255", "#999933")
    density = "Blues"
    signed = "PuOr_r"


def setup(seed: int) -> np.random.Generator:
    """Apply the course's style to all later figures, and return a generator seeded by ``seed``.

    NumPy's global random state is left alone, so draw from the generator.
    """
    check_count("seed", seed, minimum=0)
    # The inline backend overwrites some settings when it loads, so load it first.
    plt.get_backend()
    plt.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=Color.series),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 10.5,
            "figure.constrained_layout.use": True,
            "figure.dpi": 100,
            "figure.figsize": (7.0, 3.8),
            "figure.titlesize": 12,
            "font.size": 10,
            "image.cmap": Color.density,
            "legend.frameon": False,
            "lines.linewidth": 1.8,
            "lines.markersize": 5,
        }
    )
    return np.random.default_rng(seed)
