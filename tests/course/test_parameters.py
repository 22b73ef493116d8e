import pytest

from mlfound_utils.runner.catalogue import select

IMPOSSIBLE = [
    pytest.param(notebook, name, value, id=f"{notebook.name}-{name}-{value}")
    for notebook in select([])
    for name, default in notebook.defaults.items()
    for value in {int: [-2], float: [-2.0], list: [[], [-2]]}.get(type(default), [])
    if default != []
]


@pytest.mark.parametrize(("notebook", "name", "value"), IMPOSSIBLE)
def test_an_impossible_parameter_is_named_before_any_work(notebook, name, value, run_cells):
    with pytest.raises(ValueError, match=name):
        run_cells(notebook, {name: value}, until="setup(seed)")
