"""Plots that several notebooks draw."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from mlfound_utils.arrays import FloatArray
from mlfound_utils.display.style import Color


def legend(figure: Figure, columns: int = 5) -> None:
    """One legend, ``columns`` entries wide, below all the panels of ``figure``.

    A label that recurs appears once. The figure needs the constrained layout that ``setup`` sets.
    """
    entries = {
        label: handle
        for ax in figure.axes
        for handle, label in zip(*ax.get_legend_handles_labels())
    }
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)


def plot_fit(
    ax: Axes,
    x: ArrayLike,
    t: ArrayLike,
    grid: ArrayLike,
    fit: ArrayLike | None = None,
    truth: ArrayLike | None = None,
) -> None:
    """Draw data on the line as points, with a fitted and a true curve.

    Args:
        ax: The axes to draw on.
        x: The inputs, ``(n,)``.
        t: Their targets, ``(n,)``.
        grid: Increasing inputs for the curves, ``(m,)``.
        fit: The model's values on ``grid``, ``(m,)``.
        truth: The true function's values there, ``(m,)``.
    """
    if truth is not None:
        ax.plot(grid, truth, color=Color.truth, label="truth")
    if fit is not None:
        ax.plot(grid, fit, color=Color.fit, label="fit")
    ax.plot(x, t, "o", color=Color.data, markersize=4, zorder=3, label="data")
    ax.set(xlabel="$x$", ylabel="$t$")


def plot_band(
    ax: Axes, grid: ArrayLike, mean: FloatArray, half_width: FloatArray | float, label: str
) -> None:
    """Shade the band of uncertainty ``mean ± half_width``, without drawing the mean.

    Args:
        ax: The axes to draw on.
        grid: Increasing inputs, ``(m,)``.
        mean: The band's centre, as an array ``(m,)``.
        half_width: One number or ``(m,)``, such as twice the standard deviation.
        label: The band's entry in the legend.
    """
    ax.fill_between(
        grid, mean - half_width, mean + half_width, color=Color.uncertainty, lw=0, label=label
    )


def plot_classes(ax: Axes, X: ArrayLike, y: ArrayLike, size: float = 24) -> None:
    """Draw points of the plane, with a colour and a marker for each class in sorted order.

    Args:
        ax: The axes to draw on.
        X: The points, ``(n, 2)``.
        y: Their labels, ``(n,)``.
        size: A marker's area, in points².
    """
    X, y = np.asarray(X), np.asarray(y)
    for label, color, marker in zip(np.unique(y), cycle(Color.series), cycle("o^sDv")):
        style = {"edgecolors": "black", "linewidths": 0.4, "zorder": 3, "label": f"class {label}"}
        rows = X[y == label]
        ax.scatter(rows[:, 0], rows[:, 1], s=size, color=color, marker=marker).set(**style)
    ax.set(xlabel="$x_1$", ylabel="$x_2$")


def plot_regions(ax: Axes, scores: Callable[[FloatArray], FloatArray]) -> None:
    """Shade ``ax`` by class within its present limits, so plot the data first; draw boundaries.

    ``scores`` maps points ``(n, 2)`` to a score ``(n,)`` that is positive for the second class,
    shaded flat, or to class probabilities ``(n, K)``, shaded in bands with labelled edges. So pass
    a model's ``predict_proba``, or a two-class ``decision_function``, and not its ``predict``.
    """
    limits = (*ax.get_xlim(), *ax.get_ylim())
    mesh = np.meshgrid(np.linspace(*limits[:2], 160), np.linspace(*limits[2:], 160))
    values = scores(np.column_stack([axis.ravel() for axis in mesh])).reshape(160, 160, -1)
    if values.shape[-1] == 1:
        leads, shares = [values[..., 0]], np.dstack([values < 0, values >= 0]).astype(float)
        edges, strengths = [], np.array([[0.25]])
    else:
        rivals = [np.delete(values, k, axis=-1).max(axis=-1) for k in range(values.shape[-1])]
        leads, shares = [values[..., k] - rival for k, rival in enumerate(rivals)], values
        edges, strengths = [0.7, 0.9, 0.99], np.array([[0.06], [0.2], [0.38], [0.58]])
    for share, color in zip(np.moveaxis(shares, -1, 0), cycle(Color.series)):
        shades = 1 - strengths * (1 - np.array(to_rgb(color)))
        ax.contourf(*mesh, share, levels=[0.5, *edges, 1 + 1e-9], colors=shades, zorder=0)
        if crossed := [edge for edge in edges if share.min() < edge < share.max()]:
            lines = ax.contour(*mesh, share, levels=crossed, colors=Color.data, linewidths=0.4)
            ax.clabel(lines, fmt="%g", fontsize=8)
    for lead in leads:
        if lead.min() < 0 < lead.max():
            ax.contour(*mesh, lead, levels=[0], colors=Color.fit, linewidths=1.6)
    ax.axis(limits)


def plot_digits(axes: ArrayLike, images: ArrayLike, titles: Sequence[str] = ()) -> None:
    """Draw one of the ``images`` on each of the ``axes``, under its entry of ``titles``.

    The images are ``(n, 64)`` or ``(n, 8, 8)``, from 0 (white) to 1 (black). Spare axes are left
    blank, and spare images are not drawn.
    """
    panels = np.ravel(axes)
    for ax in panels:
        ax.set_axis_off()
    for ax, image in zip(panels, np.reshape(images, (-1, 8, 8))):
        ax.imshow(image, cmap="gray_r", vmin=0, vmax=1)
    for ax, title in zip(panels, titles):
        ax.set_title(title, fontsize=9)
