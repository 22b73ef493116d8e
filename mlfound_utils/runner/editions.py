"""The students' edition of a notebook, and nbgrader's, both derived from its tagged cells."""

from __future__ import annotations

import re
from enum import Enum

from nbformat import NotebookNode

from mlfound_utils.runner.notebook import tags


class Edition(Enum):
    FULL = "the packaged one"
    STUDENTS = "the students' edition"
    NBGRADER = "the source for nbgrader"


def cells_for(edition: Edition, cells: list[NotebookNode]) -> list[NotebookNode]:
    """The cells of an edition. Those given may be changed."""
    if edition is Edition.NBGRADER:
        _mark_for_nbgrader(cells)
    return [cell for cell in cells if edition is Edition.FULL or "solution" not in tags(cell)]


def holds_a_solution(cell: NotebookNode) -> bool:
    return "solution" in tags(cell) or "### BEGIN SOLUTION" in cell.source


def code_blocks(solution: NotebookNode) -> list[str]:
    """The Python in a solution. If the answer is a function, the first block is that function."""
    return re.findall(r"^```python\n(.*?)\n```$", solution.source, flags=re.DOTALL | re.MULTILINE)


def _mark_for_nbgrader(cells: list[NotebookNode]) -> None:
    stars = 0
    for cell in cells:
        if difficulty := re.match(r"### Exercise .*\n\n.*?(★+)", cell.source):
            stars = len(difficulty[1])
        if "answer" in tags(cell):
            answer = cell
        elif "solution" in tags(cell):
            answer.source = _model_answer(answer, cell)
        # The parameters stay unlocked, for the student to play with.
        if "parameters" not in tags(cell):
            cell.metadata.nbgrader = _role(cell, points=stars)


def _role(cell: NotebookNode, points: int) -> dict[str, object]:
    is_answer = "answer" in tags(cell)
    is_graded = "feedback" in tags(cell) or (is_answer and cell.cell_type == "markdown")
    role = {"schema_version": 3, "grade_id": cell.id}
    role |= {"solution": is_answer, "grade": is_graded, "locked": not is_answer}
    return role | {"points": points} if is_graded else role


def _model_answer(answer: NotebookNode, solution: NotebookNode) -> str:
    """The answer cell, filled in with what nbgrader will take out again."""
    if answer.cell_type == "markdown":
        return solution.source
    _, _, body = code_blocks(solution)[0].partition("):\n")
    marked = f"### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    return answer.source.replace("raise NotImplementedError", marked)
