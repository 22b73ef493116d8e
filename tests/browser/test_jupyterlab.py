"""A copy of the course in a real JupyterLab, on loopback."""

import json
import os
import re
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from mlfound_utils.runner.copying import copy_course

PATIENCE = 120_000
LESSON = "2-linear-models/polynomialcurvefitting.ipynb"
EXERCISES = "2-linear-models/perceptron.ipynb"
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture
def lab(tmp_path):
    copy_course(tmp_path / "my-course")
    for name, values in SETTINGS.items():
        path = tmp_path / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    folders = {"JUPYTER_RUNTIME_DIR": "runtime", "JUPYTERLAB_SETTINGS_DIR": "settings"}
    folders |= {"JUPYTERLAB_WORKSPACES_DIR": "workspaces", "JUPYTER_DATA_DIR": "data"}
    environment = os.environ | {key: str(tmp_path / name) for key, name in folders.items()}
    options = ["--no-browser", "--ip=127.0.0.1", "--port=0", "--LabApp.extension_manager=readonly"]
    options += ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [sys.executable, "-m", "mlfound_utils", "lab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            deadline = time.monotonic() + 60
            while not any(tmp_path.glob("runtime/jpserver-*-open.html")):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            yield json.loads(next(tmp_path.glob("runtime/jpserver-*.json")).read_bytes())
        finally:
            server.terminate()


def open_lesson(lab, browser, lesson=LESSON):
    page = browser.new_page()
    page.set_default_timeout(PATIENCE)
    page.goto(f"{lab['url']}lab/tree/{lesson}?reset&token={lab['token']}")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle", timeout=PATIENCE)
    return page


def choose(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.get_by_text(item, exact=True).click()


def run_all(page):
    choose(page, "Run", "Run All Cells")
    expect(page.locator("img.widget-image").first).to_be_attached(timeout=PATIENCE)
    progress = page.locator(".jp-Notebook-ExecutionIndicator")
    expect(progress).to_have_attribute("data-status", "idle", timeout=PATIENCE)


def save_and_reopen(page, lab, browser, lesson=LESSON):
    with page.expect_response(lambda reply: reply.request.method == "PUT" and lesson in reply.url):
        choose(page, "File", "Save Notebook")
    page.close()
    api = browser.new_context(base_url=lab["url"]).request
    for session in api.get(f"api/sessions?token={lab['token']}").json():
        assert api.delete(f"api/sessions/{session['id']}?token={lab['token']}").ok
    return open_lesson(lab, browser, lesson)


def printed(page):
    return "".join(page.locator(".jp-OutputArea-output").all_text_contents())


def test_a_notebook_runs_folded_and_a_slider_changes_its_picture(lab, browser):
    page = open_lesson(lab, browser)
    run_all(page)
    assert "✓" in printed(page) and "✗" not in printed(page) and "Traceback" not in printed(page)
    expect(page.locator(".jp-Placeholder-content", has_text="# @title Imports")).to_have_count(1)

    picture = page.locator("img.widget-image").first
    before, address = picture.screenshot(), picture.get_attribute("src")
    page.locator(".noUi-handle").first.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", address, timeout=PATIENCE)
    assert picture.screenshot() != before
    assert picture.evaluate("image => image.naturalWidth") > 0


def test_a_saved_lesson_reopens_with_every_picture_and_no_error(lab, browser, tmp_path):
    n_pictures = (tmp_path / "my-course" / LESSON).read_text(encoding="utf-8").count('"image/png"')
    page = open_lesson(lab, browser)
    run_all(page)
    page = save_and_reopen(page, lab, browser)
    expect(page.locator(".jp-RenderedImage img")).to_have_count(n_pictures, timeout=PATIENCE)
    assert "widget" not in printed(page)


def test_a_refused_parameter_brings_the_reader_to_its_message(lab, browser, tmp_path):
    notebook = nbformat.read(tmp_path / "my-course" / LESSON, as_version=4)
    parameters = next(cell for cell in notebook.cells if cell.cell_type == "code")
    parameters.source += "\nn_points = 20.5"
    nbformat.write(notebook, tmp_path / "my-course" / LESSON)
    page = open_lesson(lab, browser)
    choose(page, "Run", "Run All Cells")
    message = page.locator(".jp-OutputArea-output", has_text="n_points must be a whole number")
    expect(message.first).to_be_in_viewport(timeout=PATIENCE)


def answer(path, **sources):
    """Write answers into a lesson, clear its outputs, and add a last cell that says it ran."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("print('the', 'end')"))
    for cell in notebook.cells:
        cell.source = sources.get(cell.id.replace("-", "_"), cell.source)
        if cell.cell_type == "code":
            cell.outputs = []
    nbformat.write(notebook, path)


# JupyterLab draws a cell only once it is in view.
DRAWN_TEXT = "cell => { cell.scrollIntoView(); return cell.innerText.trim(); }"


def exercises_as_seen(page):
    """The text that a reader sees on scrolling from the exercises to the end."""
    cells, seen = page.locator(".jp-Notebook .jp-Cell"), []
    expect(cells.locator("h2", has_text="Credits")).to_be_attached(timeout=PATIENCE)
    for cell in reversed(cells.all()):
        seen.append(page.wait_for_function(DRAWN_TEXT, arg=cell.element_handle()).json_value())
        if seen[-1].startswith("Exercises"):
            return "\n".join(reversed(seen))


# From a hint, and from the prose, the code and the output of the solutions.
SECRETS = ["Keep a running total", "by induction on the visits", "total += W", "their mean  "]


def secrets_seen(page):
    seen = exercises_as_seen(page)
    assert len(re.findall("^Solution$", seen, flags=re.MULTILINE)) == 4, seen
    return [secret for secret in SECRETS if secret in seen]


def test_only_a_click_opens_a_solution(lab, browser):
    page = open_lesson(lab, browser, EXERCISES)
    assert secrets_seen(page) == []
    expect(page.get_by_role("button", name="Validate")).to_have_count(0)
    run_all(page)
    assert secrets_seen(page) == []

    active = page.locator(".jp-Cell.jp-mod-active")
    page.locator(".jp-Cell h2", has_text="Exercises").click()
    for _ in range(15):
        page.keyboard.press("Shift+Enter")
    expect(active).to_contain_text("Credits and further reading")
    assert secrets_seen(page) == []

    page.locator(".jp-Cell details", has_text="total += W").locator("summary").click()
    assert secrets_seen(page) == ["total += W", "their mean  "]
    assert secrets_seen(save_and_reopen(page, lab, browser, EXERCISES)) == []


@pytest.mark.parametrize(
    ("second", "third", "messages"),
    [
        ("raise NotImplementedError", "return 0", ["○ not yet answered", "expected: [[-1, -2],"]),
        ("return design[9]", "return (", ["✗ your answer raised IndexError", "SyntaxError"]),
    ],
    ids=["blank and wrong", "raising and unfinished"],
)
def test_no_answer_stops_run_all(second, third, messages, lab, browser, tmp_path):
    answer(
        tmp_path / "my-course" / EXERCISES,
        exercise_2_answer=f"def multiclass_perceptron(design, t, K, n_epochs):\n    {second}",
        exercise_3_answer=f"def averaged_perceptron(design, t, K, n_epochs):\n    {third}",
    )
    page = open_lesson(lab, browser, EXERCISES)
    run_all(page)
    seen = exercises_as_seen(page)
    assert [message for message in [*messages, "the end"] if message not in seen] == []
