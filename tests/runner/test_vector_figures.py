"""`mlfound run --figures pdf`."""

from base64 import b64encode

import nbformat
import pytest
from click.testing import CliRunner

from mlfound_utils.runner.cli import main
from mlfound_utils.runner.storage import save_result
from mlfound_utils.runner.vector_figures import take_pdfs

PLOT = "import matplotlib.pyplot as plt\nplt.plot([0, 1]); plt.title('$x^\\\\prime$'); plt.show()"
SLIDER = """
from mlfound_utils.display import slider
def draw(slope=1):
    return plt.subplots(layout="constrained")[1].axline((0, 0), slope=slope).figure
slider(draw, slope=range(3))
"""


def files_in(folder, pattern="*"):
    found = [path for path in folder.rglob(pattern) if path.is_file()]
    return {path.name: path.read_bytes() for path in found}


def result(*figures):
    """A notebook with a cell for each pair of a name and the content of a PDF."""
    cells = []
    for name, pdf in figures:
        data = {"image/png": "QQ==", "application/pdf": b64encode(pdf).decode()}
        outputs = [nbformat.v4.new_output("display_data", data)]
        cells.append(nbformat.v4.new_code_cell(outputs=outputs, metadata={"name": name}))
    return nbformat.v4.new_notebook(cells=cells)


def test_each_figure_gains_a_named_vector_file_and_nothing_else_changes(
    run, write_notebook, tmp_path
):
    lesson = write_notebook("lesson", "seed = 0", f"{PLOT}\n{PLOT}", SLIDER, PLOT)
    notebook = nbformat.read(lesson, as_version=4)
    notebook.cells[1].metadata.name, notebook.cells[2].metadata.name = "a-line", "slopes"
    nbformat.write(notebook, lesson)
    for out, figures in [("plain", "png"), ("vector", "pdf"), ("again", "pdf")]:
        assert run(lesson, "--out", out, "--figures", figures).returncode == 0
    pdfs = files_in(tmp_path / "vector/lesson-figures", "*.pdf")
    assert sorted(pdfs) == ["a-line-2.pdf", "a-line.pdf", "figure-04.pdf", "slopes.pdf"]
    for pdf in pdfs.values():
        assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf and b"/Subtype /Image" not in pdf
    assert len(files_in(tmp_path / "plain")) == 5
    assert files_in(tmp_path / "plain").items() < files_in(tmp_path / "vector").items()
    assert files_in(tmp_path / "again") == files_in(tmp_path / "vector")


@pytest.mark.parametrize(
    ("names", "files"),
    [
        (["../../Up: a *tree*?"], ["up-a-tree.pdf"]),
        (["Fit", "fit", "fit-2"], ["fit.pdf", "fit-2.pdf", "fit-2-2.pdf"]),
        (["..", "AUX", "viés"], ["figure-01.pdf", "figure-02.pdf", "viés.pdf"]),
    ],
)
def test_any_name_gives_a_file_of_its_own_on_any_system(names, files):
    assert list(take_pdfs(result(*[(name, b"%PDF") for name in names]))) == files


def test_a_run_replaces_its_own_pdfs_and_keeps_the_users(tmp_path):
    path, folder = tmp_path / "lesson.ipynb", tmp_path / "lesson-figures"
    names = ["untouched", "edited", "dropped", "edited-and-dropped"]
    assert list(save_result(result(*[(name, b"old") for name in names]), "", path, pdf=True)) == []
    for name, content in [("edited", b"mine"), ("edited-and-dropped", b"mine"), ("copy", b"old")]:
        (folder / f"{name}.pdf").write_bytes(content)
    assert list(save_result(result(), "", path)) == []
    backups = save_result(result(("untouched", b"new"), ("edited", b"new")), "", path, pdf=True)
    assert list(backups) == [(folder / "edited.pdf", folder / "edited.backup-1.pdf")]
    assert files_in(folder, "*.pdf") == {
        "untouched.pdf": b"new",
        "edited.pdf": b"new",
        "edited.backup-1.pdf": b"mine",
        "edited-and-dropped.pdf": b"mine",
        "copy.pdf": b"old",
    }


def test_in_place_is_refused(write_notebook):
    lesson = write_notebook("lesson", "seed = 0")
    outcome = CliRunner().invoke(main, ["run", str(lesson), "--in-place", "--figures", "pdf"])
    assert (outcome.exit_code, "takes no --figures" in outcome.output) == (2, True)
