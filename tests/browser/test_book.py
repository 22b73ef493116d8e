"""Every page of the built book: on a desk, on a phone and on paper."""

import re
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from mlfound_utils.jupyter import SLIDER_NOTE
from mlfound_utils.resources import NOTEBOOKS
from mlfound_utils.runner.catalogue import notebooks_in

ROOT = Path(__file__).parents[2]
SOURCES = [*notebooks_in(NOTEBOOKS), *sorted(ROOT.glob("docs/*.md")), ROOT / "README.md"]
SOURCES += [*sorted(ROOT.glob("book/*.md")), ROOT / "book/api.rst", ROOT / "data/README.md"]
PHONE, A4 = 390, 680  # pixels; A4 less its margins of 15 mm
PROSE = """article => {
    const copy = article.cloneNode(true);
    copy.querySelectorAll("pre, code, .cell, mjx-container").forEach(node => node.remove());
    return copy.textContent;
}"""
# MathJax marks bad syntax as an error, and an unknown command in red.
BROKEN = "[data-mjx-error], mjx-container [fill=red]"
# What leaves the page or a box is cut off, unless it is on a screen and visibly scrolls.
CUT_OFF = """async article => {
    for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
    const width = document.documentElement.clientWidth, onPaper = matchMedia("print").matches;
    const cut = document.documentElement.scrollWidth > width ? ["the page"] : [];
    const report = node => cut.push(`${node.tagName}.${node.className}: ${node.textContent}`);
    (function visit(node) {
        const style = getComputedStyle(node), box = node.getBoundingClientRect();
        if (style.display === "none" || node.matches("mjx-assistive-mml")) return;
        if (box.width && (box.right > width + 1 || box.left < -1)) return report(node);
        if (node.matches("svg")) return;
        if (style.overflowX !== "visible" && node.scrollWidth > node.clientWidth + 1) {
            const scrolls = style.overflowX === "auto" && style.boxShadow.includes("inset");
            return onPaper || !scrolls ? report(node) : null;
        }
        [...node.children].forEach(visit);
    })(article);
    return cut.map(text => text.slice(0, 120));
}"""
UNFOLD = "folds => folds.forEach(fold => fold.open = true)"
PIXELS = """async image => {
    await image.decode();
    return [image.currentSrc, image.naturalWidth];
}"""


def cut_off(page, medium, width):
    page.emulate_media(media=medium)
    page.set_viewport_size({"width": width, "height": 900})
    return page.locator("article.bd-article").evaluate(CUT_OFF)


def picture(image):
    """The bytes of the file that an image shows."""
    address, width = image.evaluate(PIXELS)
    assert width > 0
    return (ROOT / "build/book" / address.partition("/build/book/")[2]).read_bytes()


def check_sliders(page, cells):
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    notes = [data["text/plain"] for data in outputs if SLIDER_NOTE in data.get("text/plain", "")]
    figures = page.locator("figure:has(input[type=range])").all()
    assert len(figures) == len(notes)
    for figure, note in zip(figures, notes):
        image, sliders = figure.locator("img:visible"), figure.get_by_role("slider").all()
        assert len(sliders) == len(note.split(", "))
        for slider in sliders:
            start, ends = slider.input_value(), []
            for position in ("0", slider.get_attribute("max"), start):
                if position != slider.input_value():
                    address = image.get_attribute("src")
                    slider.fill(position)
                    expect(image).not_to_have_attribute("src", address)
                ends.append(picture(image))
            assert len(set(ends)) > 1, f"{slider.get_attribute('aria-label')} moves nothing"


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_a_page_is_whole_and_its_sliders_move(source, open_page):
    requests = []
    page = open_page(source.relative_to(ROOT).with_suffix(".html").as_posix(), watch=requests)
    article = page.locator("article.bd-article")
    assert [url for url in requests if re.search(r"^http|/\d[\d-]*\.webp", url)] == []
    assert article.locator(BROKEN).all_text_contents() == []
    assert re.findall(r".{0,30}(?:\$|\\[a-zA-Z(\[]).{0,30}", article.evaluate(PROSE)) == []
    assert all(article.locator("img").evaluate_all("images => images.map(i => i.naturalWidth)"))
    assert article.locator("li:empty").count() == 0  # "b." alone is read as a list
    if source.suffix == ".ipynb":
        cells = nbformat.read(source, as_version=4).cells
        code = [cell for cell in cells if cell.cell_type == "code"]
        shown = [cell for cell in code if "jupyter" not in cell.metadata]
        assert article.locator(".cell_input:visible").count() == len(shown)
        alts = article.locator("img").evaluate_all("images => images.map(i => i.alt)")
        assert alts == [cell.metadata.mystnb.image.alt for cell in code if "name" in cell.metadata]
        assert "double-click" not in article.inner_text()
        check_sliders(page, cells)
    article.locator("details").evaluate_all(UNFOLD)
    assert cut_off(page, "screen", PHONE) == []
    assert cut_off(page, "print", A4) == []


@pytest.mark.parametrize(
    ("medium", "width", "fault"),
    [
        ("print", A4, "mjx-container { font-size: 1.5em !important }"),
        ("print", A4, "pre { white-space: pre !important; font-size: 1rem !important }"),
        ("screen", PHONE, "mjx-container.long { max-width: none !important }"),
        ("screen", PHONE, "div.math { box-shadow: none !important; --right: red }"),
    ],
)
def test_clipping_would_be_noticed(medium, width, fault, open_page):
    page = open_page("notebooks/2-linear-models/logisticregression.html")
    page.add_style_tag(content=f"html body article.bd-article {fault}")
    assert cut_off(page, medium, width) != []
