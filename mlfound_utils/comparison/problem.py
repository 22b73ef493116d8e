"""What to predict from what, in a user's table."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import KFold, StratifiedKFold

from mlfound_utils.arrays import FloatArray, IndexArray
from mlfound_utils.tables import Table
from mlfound_utils.validation import check_choice, check_count

MIN_ROWS, FEW_ROWS = 10, 50
#: Whole numbers with this many values at most are taken for classes.
FEW_VALUES = 10
MAX_CLASSES = 30
#: One-hot inputs for one column and for all of them together, and inputs of any kind.
MAX_LEVELS, ONE_HOT_BUDGET, MAX_WIDTH = 60, 200, 1000
REASONS = {
    "date": "dates are not encoded",
    "identifier": "it names rows, or is free text",
    "empty": "no values",
    "not chosen": "not in columns",
}


@dataclass(frozen=True)
class Problem:
    """The rows of a table that have a target, the columns that can predict it, and the folds."""

    table: Table
    #: The usable columns, with each category as a whole number (−1 where it is missing).
    X: pd.DataFrame
    #: The targets or, in classification, their places in ``classes``.
    t: NDArray[Any]
    #: The labels; empty in regression.
    classes: list[Any]
    numbers: list[str]
    categories: list[str]
    #: The most one-hot inputs that a column may have, and the most inputs that X then becomes.
    max_levels: int
    width: int
    #: The fold of each row, from 0.
    folds: IndexArray
    #: For each column of the file: its kind, missing and distinct values, and use.
    columns: pd.DataFrame
    #: What was decided, in sentences.
    notes: list[str]

    @classmethod
    def pose(cls, table: Table, task: str = "auto", *, n_folds: int = 5, seed: int = 0) -> Self:
        """Decide what to predict from what. A table that allows no comparison is a ValueError."""
        check_choice("task", task, ("auto", "regression", "classification"))
        check_count("n_folds", n_folds, minimum=2)
        target, features = table.target.dropna(), table.features[table.target.notna()]
        _check_target(target, table.kinds[str(target.name)], task)
        notes = []
        if n_missing := len(table.rows) - len(target):
            notes.append(f"Rows left out because the target is missing: {n_missing:,}.")
        if len(target) < FEW_ROWS:
            notes.append(f"With only {len(target)} rows, every result below is rough.")
        task, reason = _guess_task(target) if task == "auto" else (task, "the parameter says so")
        notes.append(f"The task is {task}, because {reason}.")
        t, classes = target.to_numpy(), list[Any]()
        if task == "classification":
            t, classes = _encode_classes(target, notes)
        if n_folds > (most := np.bincount(t).max() if classes else len(t)):
            n_folds = int(most)
            notes.append(f"There are too few rows for n_folds, so there are {n_folds} folds.")
        if rare := [repr(label) for k, label in enumerate(classes) if np.sum(t == k) < n_folds]:
            notes.append(f"Classes with fewer rows than folds, hard to learn: {', '.join(rare)}.")

        reasons = {
            name: REASONS.get(kind) or _flaw(features[name])
            for name, kind in table.kinds.items()
            if name != target.name
        }
        used = [name for name, reason in reasons.items() if not reason]
        if not used:
            why = "; ".join(f"{name!r}: {reason}" for name, reason in reasons.items())
            raise ValueError(f"No column can serve as an input ({why or 'there is no other'}).")
        numbers = [name for name in used if table.kinds[name] == "number"]
        categories = [name for name in used if table.kinds[name] == "category"]
        X = pd.DataFrame(
            {n: features[n].cat.codes if n in categories else features[n] for n in used}
        )
        levels = X[categories].nunique()
        fitting = [k for k in range(MAX_LEVELS + 1) if levels.clip(upper=k).sum() <= ONE_HOT_BUDGET]
        max_levels = max(*fitting, 3)
        width = len(numbers) + X.isna().any().sum() + levels.clip(upper=max_levels).sum()
        if width > MAX_WIDTH:
            raise ValueError(
                f"The columns would make {width:,.0f} inputs, and the limit is {MAX_WIDTH:,}. "
                "Choose fewer with columns."
            )
        uses = {name: f"left out: {why}" if why else "input" for name, why in reasons.items()}
        for name in levels.index[levels > max_levels]:
            uses[name] = f"input: the {max_levels - 1} commonest values, and the rest as one"
        columns = _describe(table, uses | {str(target.name): "target"})
        folds = _split(t, bool(classes), n_folds, seed)
        return cls(
            table, X, t, classes, numbers, categories, max_levels, int(width), folds, columns, notes
        )

    def per_row(self, result: "OutOfFold") -> pd.DataFrame:
        """One line for each data row of the file, blank where the row has no target."""
        actual, prediction = self.table.target.dropna(), result.prediction
        if self.classes:
            actual, prediction = _labels(actual), np.array(self.classes, dtype=object)[prediction]
        values = {"actual": actual, "prediction": prediction, "fold": self.folds + 1}
        if result.std is not None:
            values["predictive_sd"] = result.std
        if result.probabilities is not None:
            values["probability"] = result.probabilities.max(axis=1)
        frame = pd.DataFrame(values, dtype=object).reindex(self.table.target.index)
        frame.insert(0, "row", self.table.rows)
        return frame


@dataclass(frozen=True)
class OutOfFold:
    """For each row, what a model said that was fitted to the other folds."""

    prediction: NDArray[Any]
    std: FloatArray | None = None
    probabilities: FloatArray | None = None


def _check_target(target: pd.Series, kind: str, task: str) -> None:
    subject = f"The target {target.name!r}"
    if len(target) < MIN_ROWS:
        raise ValueError(f"{subject} has a value in {len(target)} rows; {MIN_ROWS} are needed.")
    if kind == "date":
        raise ValueError(f"{subject} holds dates. If they are classes, name it in categorical.")
    if target.nunique() == 1:
        raise ValueError(f"{subject} is always {_labels(target).iloc[0]!r}: nothing to predict.")
    if kind == "category" and task == "regression":
        raise ValueError(f"{subject} holds categories, so task cannot be 'regression'.")


def _guess_task(target: pd.Series) -> tuple[str, str]:
    n_values = target.nunique()
    if target.dtype == "category":
        return "classification", "the target holds categories"
    if n_values == 2:
        return "classification", "the target has only two values"
    if n_values <= min(FEW_VALUES, len(target) / 5) and (target % 1 == 0).all():
        return "classification", f"the target has only {n_values} values, all whole numbers"
    return "regression", f"the target is a number with {n_values:,} different values"


def _labels(target: pd.Series) -> pd.Series:
    """The values, with whole numbers as integers: 1 and not 1.0."""
    labels = [
        int(v) if isinstance(v, float) and v % 1 == 0 and abs(v) < 1e16 else v for v in target
    ]
    return pd.Series(labels, index=target.index, dtype=object)


def _encode_classes(target: pd.Series, notes: list[str]) -> tuple[IndexArray, list[Any]]:
    labels = _labels(target)
    counts = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if counts.iloc[1] < 2 or len(counts) > max(MAX_CLASSES, len(labels) / 2):
        raise ValueError(
            f"The target {target.name!r} has {len(counts):,} classes in {len(labels):,} rows, and "
            "too few of them occur twice to be both learnt and tested."
        )
    pooled = len(counts) > MAX_CLASSES
    classes = sorted(counts.index[: MAX_CLASSES - pooled])
    t = pd.Index(classes, dtype=object).get_indexer(labels)
    if pooled:
        notes.append(
            f"Of {len(counts):,} classes, all but the {len(classes)} commonest are merged into "
            f"'(other)', which has {np.sum(t < 0):,} rows."
        )
        t[t < 0] = len(classes)
        classes.append("(other)")
    return t, classes


def _flaw(column: pd.Series) -> str:
    """Why a column of numbers or categories is of no use, if it is of none."""
    if column.isna().all():
        return "no values in the rows that have a target"
    if column.nunique(dropna=False) == 1:
        return "constant"
    if column.dtype == "category":
        counts = column.value_counts()
        scattered = counts.iloc[:MAX_LEVELS].sum() < counts.sum() / 5
        if scattered or (counts.iloc[0] == 1 and counts.sum() > 1):
            return "too many different values, like an identifier"
    return ""


def _describe(table: Table, uses: dict[str, str]) -> pd.DataFrame:
    read = table.features.join(table.target)
    return pd.DataFrame(
        {
            "column": name,
            "kind": kind,
            "missing": f"{read[name].isna().sum():,}" if name in read else "",
            "distinct": f"{read[name].nunique():,}" if name in read else "",
            "use": uses[name],
        }
        for name, kind in table.kinds.items()
    )


def _split(t: NDArray[Any], classify: bool, n_folds: int, seed: int) -> IndexArray:
    splitter = StratifiedKFold if classify else KFold
    folds = np.empty(len(t), dtype=np.intp)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        splits = splitter(n_folds, shuffle=True, random_state=seed % 2**32).split(t, t)
        for fold, (_, held) in enumerate(splits):
            folds[held] = fold
    return folds
