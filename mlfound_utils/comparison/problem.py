"""What to predict from what, in a user's table."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import KFold, StratifiedKFold

from mlfound_utils.arrays import FloatArray, IndexArray
from mlfound_utils.comparison.inputs import REASONS, notes_on, pool, why_left_out
from mlfound_utils.comparison.layout import Layout
from mlfound_utils.comparison.leaks import find_leaks
from mlfound_utils.comparison.uncertainty import mean_and_std
from mlfound_utils.tables import Table
from mlfound_utils.validation import check_choice, check_count

MIN_ROWS, FEW_ROWS = 10, 50
#: Whole numbers with this many values at most are taken for classes.
FEW_VALUES = 10
MAX_CLASSES = 30


@dataclass(frozen=True)
class Problem:
    """A table's n rows that have a target, its usable columns, and folds. Use ``Problem.pose``.

    Attributes:
        table: The table, with all its rows and columns.
        X: The inputs, ``(n, d)``, unscaled and with NaN for a missing number. A category is a whole
            number, −1 if missing, unless ``codes`` was false.
        t: The targets or, in classification, their places in ``classes``, ``(n,)``.
        classes: The labels; empty in regression. Beyond 30, the rarest merge into ``"(other)"``.
        numbers: The names of the inputs that are numbers.
        categories: The names of those that are categories.
        max_levels: One limit on a column's one-hot inputs that would serve for every column.
        width: The number of inputs after one-hot coding by ``pooled``, with flags for gaps.
        folds: The fold of each row, from 0, ``(n,)``.
        columns: For each column of the file: its kind, missing and distinct values, and use.
        notes: What was decided, in sentences.
        pooled: The number of one-hot inputs of each column whose rarest values share one.
        leaks: The inputs that predict the target almost perfectly on their own. They stay in ``X``.

    >>> from mlfound_utils.comparison import Problem
    >>> from mlfound_utils.resources import DATA
    >>> from mlfound_utils.tables import Table
    >>> problem = Problem.pose(Table.read(DATA / "diabetes.csv", target="progression"))
    >>> problem.X.shape, problem.classes, problem.leaks
    ((442, 10), [], [])
    """

    table: Table
    X: pd.DataFrame
    t: NDArray[Any]
    classes: list[Any]
    numbers: list[str]
    categories: list[str]
    max_levels: int
    width: int
    folds: IndexArray
    columns: pd.DataFrame
    notes: list[str]
    pooled: dict[str, int] = field(default_factory=dict)
    leaks: list[str] = field(default_factory=list)

    @classmethod
    def pose(
        cls,
        table: Table,
        task: str = "auto",
        *,
        n_folds: int = 5,
        seed: int = 0,
        codes: bool = True,
    ) -> Self:
        """Decide what to predict from what. A table that allows no comparison is a ``ValueError``.

        Dates, identifiers and constant columns are left out. The folds are shuffled, so they
        flatter a model if the rows are a time series or come in groups.

        Args:
            table: From ``Table.read``, with a target in 10 rows at least.
            task: ``"regression"``, ``"classification"``, or ``"auto"``, which classifies if the
                target holds categories, two values, or up to 10 whole numbers that recur often.
            n_folds: The number of folds, stratified by class, and lowered if rows are too few.
            seed: Fixes the folds.
            codes: Whether categories in ``X`` are whole numbers. A pipeline that begins with
                ``layout`` reads labels, and needs ``codes=False``.
        """
        check_choice("task", task, ("auto", "regression", "classification"))
        check_count("n_folds", n_folds, minimum=2)
        target, features = table.target.dropna(), table.features[table.target.notna()]
        _check_target(target, table.kinds[str(target.name)], task)
        notes = list(table.notes)
        if n_missing := len(table.rows) - len(target):
            notes.append(f"Rows not learnt from, because the target is missing: {n_missing:,}.")
            if target.dtype == "category" and target.name not in table.given:
                notes[-1] += " If NA is one of its labels, name the target in categorical."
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
            n: why_left_out(table, features[n]) if n in features else REASONS["not chosen"]
            for n in table.kinds
            if n != target.name
        }
        notes += notes_on(table, reasons)
        used = [name for name, reason in reasons.items() if not reason]
        if not used:
            why = "; ".join(f"{name!r}: {reason}" for name, reason in reasons.items())
            raise ValueError(
                f"No column can serve as an input ({why or 'there is no other'}). "
                "To keep one, name it in numeric or categorical."
            )
        numbers = [name for name in used if table.kinds[name] == "number"]
        categories = [name for name in used if table.kinds[name] == "category"]
        X = features[used]
        coded = pd.DataFrame({n: X[n].cat.codes if n in categories else X[n] for n in used})
        pooled, max_levels, width = pool(X[numbers], coded[categories])
        uses = {name: f"left out: {why}" if why else "input" for name, why in reasons.items()}
        for name, size in pooled.items():
            uses[name] = f"input: the {size - 1} commonest values, and the rest as one"
        leaks = find_leaks(X, t, len(classes))
        notes += [
            f"Warning: {name!r} alone predicts the target almost perfectly. If it is derived from "
            "the target, or known only after it, leave it out with columns."
            for name in leaks
        ]
        columns = _describe(table, uses | {str(target.name): "target"})
        folds = _split(t, bool(classes), n_folds, seed)
        shape = (numbers, categories, max_levels, width)
        return cls(
            table, coded if codes else X, t, classes, *shape, folds, columns, notes, pooled, leaks
        )

    @cached_property
    def layout(self) -> Layout:
        """A function from a raw table to the inputs, as a pipeline's first step needs.

        It finds the columns by name, in any order and case, and reads their text as the table's
        was read. ``layout.read(path, encoding)`` reads the raw table from a file.
        """
        return Layout.of(self.table, self.table.features.loc[self.X.index, self.X.columns])

    @property
    def y(self) -> NDArray[Any]:
        """The targets with each class under its label, for a model that is to predict labels."""
        if not self.classes:
            return self.t
        whole = all(isinstance(label, int) for label in self.classes)
        return np.array(self.classes if whole else list(map(str, self.classes)))[self.t]

    def predict(self, model: Any, rows: pd.DataFrame) -> pd.DataFrame:
        """What ``model``, fitted to ``y`` and not ``t``, says of the ``rows``, under their index.

        The columns are ``prediction`` and, if the model gives it, ``predictive_sd`` or the
        ``probability`` of the likeliest class. The rows reach the model as they are.
        """
        if not self.classes:
            said = mean_and_std(model, rows)
            return pd.DataFrame(said, rows.index).rename(columns={"std": "predictive_sd"})
        labels = {str(label): label for label in self.classes}
        predicted = [labels[str(label)] for label in model.predict(rows)]
        frame = pd.DataFrame({"prediction": predicted}, rows.index, dtype=object)
        if hasattr(model, "predict_proba"):
            frame["probability"] = model.predict_proba(rows).max(axis=1)
        return frame

    def per_row(self, result: OutOfFold, model: Any = None) -> pd.DataFrame:
        """One line for each data row of the file, from one ``result`` of ``cross_validate``.

        The columns are ``row``, ``actual``, ``prediction``, ``fold`` (from 1), and perhaps
        ``predictive_sd`` or ``probability``. ``model`` predicts the rows that have no target. It
        gets them raw, so it should begin with ``layout``, and be fitted to ``y``.
        """
        actual, prediction = self.table.target.dropna(), result.prediction
        if self.classes:
            actual, prediction = _labels(actual), np.array(self.classes, dtype=object)[prediction]
        folds = pd.Series(self.folds + 1, actual.index).astype(object)
        values = {"actual": actual, "prediction": prediction, "fold": folds}
        if result.std is not None:
            values["predictive_sd"] = result.std
        if result.probabilities is not None:
            values["probability"] = result.probabilities.max(axis=1)
        frame = pd.DataFrame(values, dtype=object).reindex(self.table.target.index)
        unlabelled = self.table.features[self.table.target.isna()]
        if model is not None and len(unlabelled):
            frame.update(self.predict(model, unlabelled))
        frame.insert(0, "row", self.table.rows)
        return frame


@dataclass(frozen=True)
class OutOfFold:
    """For each of a problem's n rows, what a model said that was fitted to the other folds.

    Attributes:
        prediction: The target or, in classification, its place in ``Problem.classes``, ``(n,)``.
        std: The standard deviation, ``(n,)``, if the model's ``predict`` has ``return_std``.
        probabilities: Those of the K classes, ``(n, K)``, if the model has ``predict_proba``.
    """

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
        raise ValueError(
            f"{subject} holds categories, so task cannot be 'regression'. "
            "If it is a quantity, name it in numeric."
        )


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
    classes = sorted(counts.index[: MAX_CLASSES - 1] if pooled else counts.index)
    t = pd.Index(classes, dtype=object).get_indexer(labels)
    if pooled:
        notes.append(
            f"Of {len(counts):,} classes, all but the {len(classes)} commonest are merged into "
            f"'(other)', which has {np.sum(t < 0):,} rows."
        )
        t[t < 0] = len(classes)
        classes.append("(other)")
    return t, classes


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
