"""A copy of the course in a real JupyterLab, on loopback."""

import json
import os
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from mlfound_utils.runner.copying import copy_course

PATIENCE = 120_000
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture
def lab(tmp_path):
    copy_course(tmp_path / "course", solutions=True)
    for name, values in SETTINGS.items():
        path = tmp_path / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    folders = {"JUPYTER_RUNTIME_DIR": "runtime", "JUPYTERLAB_SETTINGS_DIR": "settings"}
    folders |= {"JUPYTERLAB_WORKSPACES_DIR": "workspaces", "JUPYTER_DATA_DIR": "data"}
    environment = os.environ | {key: str(tmp_path / name) for key, name in folders.items()}
    options = ["--no-browser", "--ip=127.0.0.1", "--port=0", "--LabApp.extension_manager=readonly"]
    options += ["--allow-root"] * (os.geteuid() == 0)
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path / "course", env=environment) as server:
        try:
            deadline = time.monotonic() + 60
            while not any(tmp_path.glob("runtime/jpserver-*-open.html")):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            yield json.loads(next(tmp_path.glob("runtime/jpserver-*.json")).read_text())
        finally:
            server.terminate()


def test_a_notebook_runs_and_a_slider_changes_its_picture(lab, browser):
    page = browser.new_page()
    page.set_default_timeout(PATIENCE)
    notebook = "2-linear-models/polynomialcurvefitting.ipynb"
    page.goto(f"{lab['url']}lab/tree/{notebook}?token={lab['token']}")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle", timeout=PATIENCE)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    picture = page.locator("img.widget-image").first
    expect(picture).to_be_attached(timeout=PATIENCE)
    expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=PATIENCE)
    printed = "".join(page.locator(".jp-OutputArea-output").all_text_contents())
    assert "✓" in printed and "✗" not in printed and "Traceback" not in printed

    before, address = picture.screenshot(), picture.get_attribute("src")
    page.locator(".noUi-handle").first.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", address, timeout=PATIENCE)
    assert picture.screenshot() != before
    assert picture.evaluate("image => image.naturalWidth") > 0
