"""Pooling the rare values of a column, and the warning of a leak."""

import numpy as np
import pytest


def labels(rng, n_values, n_rows):
    return [f"kind {k}" for k in rng.permutation(np.arange(n_rows) % n_values)]


def test_well_filled_values_keep_their_inputs_beside_many_other_columns(pose, rng):
    columns = {f"c{j}": labels(rng, 6, 600) for j in range(45)}
    rare = [*labels(rng, 28, 590), *"abcdefghij"]
    problem = pose(
        columns | {"area": labels(rng, 80, 600), "rare": rare, "y": rng.normal(size=600)}
    )
    assert problem.pooled == {"rare": 29} and problem.width == 45 * 6 + 80 + 29


def test_at_the_limit_the_rarest_values_are_pooled_first(pose, rng):
    columns = {f"c{j}": labels(rng, 100, 1000) for j in range(11)}
    problem = pose(columns | {"filled": labels(rng, 50, 1000), "y": rng.normal(size=1000)})
    assert problem.width == 1000 and problem.pooled and "filled" not in problem.pooled
    assert problem.X.nunique().clip(upper=problem.max_levels).sum() <= 1000


def test_codes_remain_the_default(pose, rng):
    problem = pose({"c": ["b", "a", ""] * 20, "y": rng.normal(size=60)}, codes=True)
    assert problem.X["c"].tolist() == [1, 0, -1] * 20


@pytest.mark.parametrize("n_rows", [60, 2000])
def test_a_column_that_gives_a_number_away_is_a_leak(n_rows, pose, rng):
    x, noise = rng.normal(size=(2, n_rows))
    y = np.exp(2 * x)
    leaks = {"tax": 0.1 * y, "log": x + 0.01 * noise, "falling": 1 / y}
    honest = {"strong": x + 0.5 * noise, "noise": noise, "town": labels(rng, n_rows // 3, n_rows)}
    problem = pose(leaks | honest | {"y": y})
    assert problem.leaks == list(leaks)
    assert sum("alone predicts the target" in note for note in problem.notes) == len(leaks)


@pytest.mark.parametrize("share", [0.5, 0.05])
def test_a_column_that_gives_a_class_away_is_a_leak(share, pose, rng):
    x, noise = rng.normal(size=(2, 600))
    # A file sorted by its target must not make a leak of every column with ties.
    x = np.sort(x)
    y = x > np.quantile(x, 1 - share)
    leaks = {"x": x, "word": np.where(y, "yes", "no"), "gap": np.where(y, noise, np.nan)}
    honest = {"strong": x + 0.5 * noise, "coin": noise > 0, "mostly 0": np.where(x > 0, noise, 0)}
    assert pose(leaks | honest | {"y": y}).leaks == list(leaks)


def test_gaps_and_few_rows_hide_no_leak_and_doubled_rows_make_none(pose, rng):
    x, noise = rng.normal(size=(2, 200))
    assert pose({"tax": np.where(noise > 1, np.nan, x), "z": noise, "y": x}).leaks == ["tax"]
    assert pose({"x": x[:20], "z": noise[:20], "y": x[:20] > 0}).leaks == ["x"]
    assert pose({"x": x, "z": noise, "y": x > np.sort(x)[-6]}).leaks == ["x"]
    assert pose({"z": np.tile(noise, 2), "y": np.tile(x, 2)}).leaks == []
