"""Running a lesson's solutions, which are Markdown, in this process.

``python tests/solutions.py [NAME]...`` stores what each block of code prints below that block.
"""

import io
import re
import sys
from contextlib import redirect_stdout
from itertools import groupby
from unittest.mock import patch

import matplotlib
import matplotlib.pyplot as plt
import nbformat
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from mlfound_utils.runner.catalogue import select
from mlfound_utils.runner.notebook import tags

BLOCK = re.compile(r"^(```python\n(.*?)\n```)$(\n\n```text\n.*?\n```$)?", re.DOTALL | re.MULTILINE)


def lessons(names=()):
    return [notebook for notebook in select(names) if exercises(notebook)]


def exercises(notebook):
    """Each exercise, as its cells by role: question, answer, perhaps feedback, and solution."""
    cells = [cell for cell in notebook.content.cells if cell.id.startswith("exercise-")]
    return [
        {cell.id.split("-")[2]: cell for cell in own}
        for _, own in groupby(cells, lambda cell: cell.id.split("-")[1])
    ]


def run_lesson(notebook, parameters, until=None):
    """The variables after running a notebook's code with other parameters, perhaps only in part."""
    names = {"__name__": "__main__"}
    for cell in notebook.content.cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
            if "parameters" in tags(cell):
                names.update(parameters)
            if until and until in cell.source:
                break
    return names


def printed_by(code, names):
    def show_as_text(bundle, raw):
        print(bundle["text/plain"])

    with redirect_stdout(io.StringIO()) as text:  # noqa: SIM117
        with patch("mlfound_utils.display.text.display", show_as_text):
            exec(code, names)
    return re.sub(r" +$", "", text.getvalue().rstrip(), flags=re.MULTILINE)


def solve(notebook, parameters):
    """Each exercise, its solution with fresh outputs, and the feedback that the solution gets."""
    with (
        redirect_stdout(io.StringIO()),
        matplotlib.rc_context(),
        patch("mlfound_utils.display.slider"),
        patch.object(plt, "show", lambda: plt.close("all")),
    ):
        names = run_lesson(notebook, parameters)
        return list(solve_after(notebook, names))


def solve_after(notebook, names):
    def with_output(block):
        text = printed_by(block[2], names)
        return f"{block[1]}\n\n```text\n{text}\n```" if text else block[1]

    for exercise in exercises(notebook):
        solution = BLOCK.sub(with_output, exercise["solution"].source)
        feedback = printed_by(exercise["feedback"].source, names) if "feedback" in exercise else ""
        yield exercise, solution, feedback


def refresh(name):
    matplotlib.use("agg")
    (notebook,) = select([name])
    with threadpool_limits(1):
        for exercise, solution, _ in solve(notebook, {}):
            exercise["solution"].source = solution
    # As bytes, so that lines end in LF on every system.
    notebook.path.write_bytes((nbformat.writes(notebook.content) + "\n").encode())


if __name__ == "__main__":
    names = [notebook.name for notebook in lessons(sys.argv[1:])]
    Parallel(n_jobs=2 if len(names) > 1 else 1)(delayed(refresh)(name) for name in names)
