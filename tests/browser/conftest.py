import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=30_000)  # a long page takes seconds to load on a busy machine


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    assert path, "Install Chromium, or name its executable in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def open_page(browser):
    """Open a page of the book from its file, with the network off, and wait for its formulas."""
    contexts = []

    def open_(place, width=1280, watch=None, **options):
        size = {"width": width, "height": 900}
        contexts.append(browser.new_context(offline=True, viewport=size, **options))
        page = contexts[-1].new_page()
        if watch is not None:
            page.on("request", lambda request: watch.append(request.url))
        page.goto(f"{(ROOT / 'build/book').as_uri()}/{place}")
        if options.get("java_script_enabled", True):
            page.wait_for_selector("body[data-ready]", state="attached", timeout=120_000)
        return page

    yield open_
    for context in contexts:
        context.close()
