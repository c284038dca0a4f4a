"""Build the site once, and use it from disk with the network off."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.painting import paint_cells
from tests.lessons.test_committed import NOTEBOOKS
from website.build import ROOT, build_site

DESKTOP, PHONE = {"width": 1366, "height": 720}, {"width": 390, "height": 800}
LESSON_2, LESSON_6 = "notebooks/02-metrics-as-fractions", "notebooks/06-thresholds"


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    build_site(output_directory := tmp_path_factory.mktemp("site"))
    return output_directory


@pytest.fixture
def open_page(browser, site_directory):
    """Return a function that opens a page. The test fails on an error or a network request."""
    context = browser.new_context(offline=True)
    page, errors, urls = context.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.on("request", lambda request: urls.append(request.url))

    def navigate(name, viewport=DESKTOP, query=""):
        urls[:] = [url for url in urls if not url.startswith("file:")]
        page.set_viewport_size(viewport)
        page.goto((site_directory / f"{name}.html").as_uri() + query)
        page.locator("body[data-mounted]").wait_for(state="attached")
        scripts = [url for url in urls if url.endswith(".js")]
        assert len(scripts) == len(set(scripts))
        return page

    yield navigate
    context.close()
    assert errors == []
    assert [url for url in urls if not url.startswith(("file:", "blob:", "data:"))] == []


def submit_number(page, prompt, answer):
    question = page.get_by_role("group", name=prompt)
    question.get_by_label("Your answer").fill(answer)
    question.get_by_role("button", name="Check").click()
    return question.get_by_role("status")


def press_option(page, prompt, option):
    question = page.get_by_role("group", name=prompt)
    (button := question.get_by_role("button", name=option)).click()
    # Another widget's style sheet must not move the buttons out of their question.
    assert button.bounding_box()["y"] < question.get_by_role("status").bounding_box()["y"]
    return question.get_by_role("status")


def commit_predictions(page):
    pending = page.locator('.cmw-prediction[data-committed="false"]')
    for remaining_count in range(pending.count(), 0, -1):
        expect(pending).to_have_count(remaining_count)
        if pending.first.get_by_role("textbox").count():
            pending.first.get_by_role("textbox").fill("A guess")
        pending.first.get_by_role("button").first.click()
    expect(pending).to_have_count(0)


def test_every_link_and_resource_is_in_the_site(site_directory):
    missing = []
    for path in site_directory.rglob("*.html"):
        for url in re.findall(r'<\w+ [^>]*?(?:href|src)="([^"]*)"', path.read_text("utf-8")):
            parts = urlsplit(url)
            if not parts.scheme and parts.path and not (path.parent / unquote(parts.path)).exists():
                missing.append((path.name, url))
    assert missing == []


def test_every_notebook_mounts_its_widgets_and_fits_a_phone(open_page):
    for path in NOTEBOOKS:
        page = open_page(path.relative_to(ROOT).with_suffix(""), PHONE)
        page.evaluate(
            """() => document.querySelectorAll(".tag_prediction")
                 .forEach((cell) => cell.classList.remove("tag_prediction"))"""
        )
        expect(page.locator(".site-widget:empty")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path.name
        assert not re.search(r"[&\\]", "".join(page.locator("math").all_text_contents())), path.name


def test_search_finds_a_lesson_and_the_reference(open_page):
    results = open_page("search", query="?q=prevalence").locator("#search-results")
    expect(results.get_by_role("link", name="5. Base rates").first).to_be_visible()
    expect(results.get_by_role("link", name="API").first).to_be_visible()


def test_a_prediction_hides_its_result_until_it_is_made(open_page):
    page = open_page(LESSON_6)
    result, explanation = page.get_by_text(" at 0.5, 0."), page.get_by_text("accuracy is best at")
    expect(result).to_be_hidden()
    expect(explanation).to_be_hidden()
    commit_predictions(page)
    expect(result).to_be_visible()
    expect(explanation).to_be_visible()


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_lesson_6_can_be_completed_and_is_remembered(open_page, viewport):
    page = open_page(LESSON_6, viewport)
    commit_predictions(page)
    progress = page.locator(".cmw-progress").get_by_role("status")
    expect(submit_number(page, "squared scores", "0.4")).to_contain_text("squared, not halved")
    expect(press_option(page, "these rises", "from 0.9 to 0.95")).to_contain_text("✗")
    expect(progress).to_have_text("0 of 4 questions done")
    for prompt, answer in [("ten emails at", "5/8"), ("squared scores", "64%"), ("95%", "272")]:
        expect(submit_number(page, prompt, answer)).to_contain_text("✓ Right.")
    expect(press_option(page, "these rises", "from 0.7 to 0.8")).to_contain_text("✓ Right.")
    expect(progress).to_have_text("4 of 4 questions done")
    expect(progress).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]

    page.reload()
    expect(progress).to_have_text("4 of 4 questions done")
    page.get_by_role("button", name="Clear my answers").click()
    expect(progress).to_have_text("0 of 4 questions done")


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_lesson_2_can_be_completed(open_page, viewport):
    page = open_page(LESSON_2, viewport)
    commit_predictions(page)
    progress = page.locator(".cmw-progress").get_by_role("status")
    paint = page.locator(".cmw", has_text="Of the photos with no cat")
    paint_cells(paint, [(0, 0)], [(0, 0), (0, 1)])
    expect(paint).to_contain_text("✗ That is recall")
    expect(submit_number(page, "precision of", "36/50")).to_contain_text("you used the row")
    expect(submit_number(page, "F1 of", "0.6")).to_contain_text("arithmetic mean")
    expect(press_option(page, "A patient asks", "Recall")).to_contain_text("✗")
    expect(progress).to_have_text("0 of 4 questions done")
    paint_cells(paint, [(1, 1)], [(1, 0), (1, 1)])
    submit_number(page, "precision of", "86%")
    submit_number(page, "F1 of", "36/80")
    press_option(page, "A patient asks", "Precision")
    expect(progress).to_have_text("4 of 4 questions done")
    page.reload()
    expect(progress).to_have_text("4 of 4 questions done")


def test_a_widget_responds_and_shows_its_embedded_samples(open_page):
    page = open_page("notebooks/09-error-analysis")
    commit_predictions(page)
    view = page.locator(".cmw").first
    view.get_by_role("radio", name="Precision").click()
    expect(view.get_by_role("status").first).to_contain_text("predicted")
    # Ten images of a 1 were predicted as 9.
    view.get_by_role("gridcell").nth(19).click()
    expect(view.locator(".cmw-samples img")).to_have_count(10)
    expect(view).to_contain_text("holds up to 16 of the samples")
