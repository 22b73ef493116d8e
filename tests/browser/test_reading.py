"""What a reader does with the book: enlarge, print, download, search, and follow a name."""

import re
import zipfile
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urldefrag

import nbformat
import pytest
from playwright.sync_api import expect

from mlfound_utils.runner.catalogue import select
from mlfound_utils.runner.notebook import fingerprint

BOOK = Path(__file__).parents[2] / "build/book"
LESSON = "notebooks/2-linear-models/perceptron.html"
NAMED = r"(?:Theorem|Proposition|Lemma|Corollary) \("
COLOUR = "node => getComputedStyle(node).color.match(/\\d+/g).slice(0, 3).map(Number)"


def test_a_fold_and_a_solution_open(open_page):
    page = open_page(LESSON)
    page.locator("summary", has_text="Code: Imports").click()
    expect(page.locator(".cell_input", has_text="import numpy")).to_be_visible()
    solution = page.locator("details.solution", has_text="def averaged_perceptron")
    expect(solution.locator("pre").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre").first).to_be_visible()
    assert solution.inner_text().count("Solution") == 1


def test_without_scripts_a_slider_is_its_default_picture(open_page):
    figure = open_page(LESSON, java_script_enabled=False).locator("figure[data-frames]").first
    expect(figure.locator("img")).to_be_visible()
    expect(figure.locator("input")).to_be_hidden()
    assert figure.inner_text().startswith("Shown at update = ")


def test_print_has_the_default_picture_wherever_the_slider_is(open_page):
    page = open_page(LESSON)
    figure = page.locator("figure[data-frames]").first
    image = figure.locator("img:visible")
    default = image.get_attribute("src")
    figure.get_by_role("slider").press("ArrowRight")
    expect(image).not_to_have_attribute("src", re.compile(re.escape(default.split("/")[-1])))
    page.emulate_media(media="print")
    assert image.get_attribute("src").split("/")[-1] == default.split("/")[-1]
    expect(figure.locator("input")).to_be_hidden()


def test_a_pdf_of_a_lesson_has_its_solutions_unless_they_are_turned_off(open_page):
    def pages():
        return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))

    page = open_page(LESSON)
    with_solutions = pages()
    page.get_by_label("Include the solutions in print").uncheck()
    assert with_solutions - 2 >= pages() > 5


def test_dark_mode_follows_the_system_and_stays_off_the_paper(open_page):
    page = open_page(LESSON, color_scheme="dark")
    formula = page.locator("div.math svg").first
    assert min(formula.evaluate(COLOUR)) > 180
    page.emulate_media(media="print")
    assert max(formula.evaluate(COLOUR)) < 50


def test_a_tap_enlarges_a_figure_and_another_closes_it(open_page):
    page = open_page(LESSON, width=390, has_touch=True)
    image, large = page.locator("figure img").first, page.locator("dialog.enlarged img")
    image.tap()
    assert large.bounding_box()["width"] > 1.5 * image.bounding_box()["width"]
    large.tap(position={"x": 100, "y": 100})
    expect(large).to_have_count(0)


def test_a_tables_numbers_stand_apart_and_under_their_headings(open_page):
    table = open_page(LESSON).locator("table.dataframe").first
    edges = """cells => cells.map(cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return [range.getBoundingClientRect().left, range.getBoundingClientRect().right];
    })"""
    head, row = (table.locator(f"{part} tr:first-child > *") for part in ("thead", "tbody"))
    head, row = head.evaluate_all(edges)[1:], row.evaluate_all(edges)[1:]
    assert [right for _, right in head] == pytest.approx([right for _, right in row], abs=1)
    assert min(left - right for (_, right), (left, _) in pairwise(head)) > 12


def test_a_lesson_downloads_as_the_notebook_that_it_is(open_page):
    page = open_page(LESSON)
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download the notebook").click()
    assert saved.value.suggested_filename == "perceptron.ipynb"
    assert saved.value.path().read_bytes() == (BOOK / "downloads/perceptron.ipynb").read_bytes()
    for notebook in select([]):
        download = nbformat.read(BOOK / "downloads" / notebook.path.name, as_version=4)
        nbformat.validate(download)
        assert fingerprint(download) == fingerprint(notebook.content)


def test_an_exercise_leads_to_the_package_and_the_command_that_opens_it(open_page):
    page = open_page(LESSON)
    page.locator(".in-lab", has_text="Write your answer").first.get_by_role("link").click()
    saved = []
    for name in ("the course", "the versions of its libraries"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name, exact=True).click()
        saved.append(download.value)
    wheel, lock = saved
    command = f"-c {lock.suggested_filename} --from ./{wheel.suggested_filename} mlfound lab"
    assert command in page.locator("article pre").inner_text()
    assert "mlfound_utils/notebooks/index.ipynb" in zipfile.ZipFile(wheel.path()).namelist()
    assert lock.path().read_bytes() == (BOOK.parents[1] / "requirements.txt").read_bytes()


@pytest.mark.parametrize(
    ("query", "lesson"),
    [
        ("NTK", "ntk"),
        ("SVM", "svm"),
        ("GP", "gaussianprocess"),
        ("pac", "pac-learning"),
        ("RKHS", "kernels"),
        ("Gaussian process", "gaussianprocess"),
        ("Novikoff", "perceptron"),
        ("Sauer's lemma", "vc-dimension"),
        ("Hoeffding's inequality", "pac-learning"),
        ("Mercer's theorem", "rkhs"),
        ("PAC-Bayes", "pac-bayes"),
        ("early stopping", "nnet-overfitting"),
        ("neural networks", "nnet-(reg|class|bayesian)"),
    ],
)
def test_search_puts_the_lesson_first(query, lesson, open_page):
    first = open_page(f"search.html?q={query}").locator("#search-results li > a").first
    expect(first).to_have_attribute("href", re.compile(rf"/{lesson}\.html"))


def test_a_name_leads_to_the_reference_and_on_to_its_source(open_page):
    page = open_page(LESSON)
    page.locator("pre a.api:visible", has_text=re.compile("^Perceptron$")).first.click()
    entry = page.locator("dt:target")
    expect(entry).to_contain_text("mlfound_utils.linear.Perceptron")
    entry.get_by_role("link", name="source").click()
    expect(page.locator(":target")).to_contain_text("class Perceptron(")
    expect(page.locator(":target")).to_be_in_viewport()


def test_a_lessons_own_function_is_not_taken_for_the_packages():
    for notebook in select([]):
        page = BOOK / notebook.path.relative_to(BOOK.parents[1]).with_suffix(".html")
        linked = re.findall(r'class="api"[^>]*>(?:<[^>]*>)+(\w+)', page.read_text(encoding="utf-8"))
        code = "\n".join(cell.source for cell in notebook.content.cells if cell.cell_type == "code")
        assert linked and set(linked).isdisjoint(re.findall(r"^def (\w+)", code, re.MULTILINE))


@pytest.mark.parametrize(
    ("index", "entry", "target"),
    [
        ("terms", "Growth function", "growth function"),
        ("terms", "SVM", "support vector machine"),
        ("results", "Novikoff", "Theorem (Novikoff, 1962)"),
    ],
)
def test_the_index_leads_to_the_very_place(index, entry, target, open_page):
    page = open_page(f"book/{index}.html")
    page.locator(".entries li", has_text=re.compile(f"^{entry}")).get_by_role("link").first.click()
    page.wait_for_selector("body[data-ready]:has(.toolbar)")
    place = page.locator("strong:target, strong:has(> :target)")
    expect(place).to_contain_text(target)
    expect(place).to_be_in_viewport()


def test_every_named_result_is_in_the_index():
    index = (BOOK / "book/results.html").read_text(encoding="utf-8")
    for notebook in select([]):
        page = BOOK / notebook.path.relative_to(BOOK.parents[1]).with_suffix(".html")
        statement = rf'<strong id="([^"]+)">(?:<span id[^>]*></span>)*{NAMED}'
        anchors = re.findall(statement, page.read_text(encoding="utf-8"))
        prose = "\n".join(cell.source for cell in notebook.content.cells)
        assert len(anchors) == len(re.findall(rf"\*\*{NAMED}", prose))
        assert [anchor for anchor in anchors if f'{page.name}#{anchor}"' not in index] == []


def test_every_link_leads_somewhere():
    pages = {path: path.read_text(encoding="utf-8") for path in BOOK.rglob("*.html")}
    ids = {path: set(re.findall(r'\bid="([^"]+)"', text)) for path, text in pages.items()}
    broken = []
    for path, text in pages.items():
        article = text.partition("<article")[2].partition("</article>")[0]
        for link in set(re.findall(r'(?:href|src)="(?!https?:)([^"]+)"', article)):
            file, anchor = map(unquote, urldefrag(link))
            target = (path.parent / file).resolve() if file else path
            if not target.is_file() or (anchor and anchor not in ids[target]):
                broken.append((path.name, link))
    assert broken == []


def test_the_book_is_small_and_names_no_folder_of_its_builder():
    files = [path for path in BOOK.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 60e6
    builder = f"{BOOK.parents[1]}/".encode()
    assert [path.name for path in files if builder in path.read_bytes()] == []
