"""Columns that give the target away."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata

from mlfound_utils.arrays import FloatArray
from mlfound_utils.tables.columns import FEW

#: The share of the target's variance that an almost perfect prediction leaves. For two equal
#: classes, the second is about one wrong label in a hundred.
REGRESSION_SHARE, CLASSIFICATION_SHARE = 0.02, 0.06


def find_leaks(X: pd.DataFrame, t: NDArray[np.generic], n_classes: int) -> list[str]:
    """The columns that predict ``t`` almost perfectly, each on its own."""
    if n_classes:
        versions, share = [np.eye(n_classes)[t.astype(int)]], CLASSIFICATION_SHARE
    else:
        # In ranks, a few huge targets cannot hide a relation that holds for all the others.
        values = t.astype(float)
        versions = [(values / np.abs(values).max())[:, None], rankdata(values)[:, None]]
        share = REGRESSION_SHARE
    # A row's double would predict it from any column that has many values.
    originals = ~pd.concat([X, pd.Series(t, X.index)], axis=1).duplicated().to_numpy()
    leaks = []
    for name, column in X.items():
        rows = originals if column.nunique() > FEW else np.ones_like(originals)
        filled = rows & column.notna().to_numpy()
        # The gaps may be the leak, or may hide one.
        subsets = [rows, filled] if rows.sum() / 2 < filled.sum() < rows.sum() else [rows]
        if any(_unexplained(column[kept], Y[kept]) < share for kept in subsets for Y in versions):
            leaks.append(str(name))
    return leaks


def _unexplained(column: pd.Series, Y: FloatArray) -> float:
    """The squared error, over that of the mean, of predicting each row of Y from the others.

    A row is predicted by those with its value. If it is alone, the next smaller and larger values
    serve for a number, and all rows for a category.
    """
    if not np.ptp(Y, axis=0).any():
        return 1.0
    groups, _ = pd.factorize(column, sort=True, use_na_sentinel=False)
    Y = Y - Y.mean(axis=0)
    sizes, sums = np.bincount(groups)[:, None], pd.DataFrame(Y).groupby(groups).sum().to_numpy()
    means = np.pad(sums / sizes, ((1, 1), (0, 0)), mode="reflect")
    alone = np.zeros_like(sums) if column.dtype == "category" else (means[:-2] + means[2:]) / 2
    others = (sums[groups] - Y) / np.maximum(sizes[groups] - 1, 1)
    errors = Y - np.where(sizes[groups] > 1, others, alone[groups])
    # Even at a perfect threshold between two classes, the two rows beside it are half wrong.
    thresholds = np.count_nonzero(np.ptp(Y, axis=0)) - 1 if column.dtype == float else 0
    return float((np.sum(errors**2) - thresholds) / np.sum(Y**2))
