import pandas as pd
import pytest

from mlfound_utils.comparison import Problem
from mlfound_utils.tables import Table


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="table.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def pose(saved):
    """The problem of predicting ``y``, by way of a file."""

    def from_columns(columns, /, *, codes=False, **options):
        path = saved(pd.DataFrame(columns).to_csv(index=False))
        return Problem.pose(Table.read(path, "y", **options), codes=codes)

    return from_columns
