"""Reports in Chromium. Outside CI these tests are skipped if it is not installed."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import evotell as et
from tests.reports import runs

CASES = {
    "calibration": (
        "Lowest sum of squares",
        "Best point, Progress, Runs, Optima, Parameters, Sensitivity, Residuals, Uncertainties",
    ),
    "design": ("Lowest value", "Best point, Progress, Runs, Parameters, Sensitivity, Constraints"),
    "front": ("A front of", "Front, Progress, Parameters, Sensitivity, Constraints, Points"),
    "order": ("Lowest value", "Best point, Progress"),
    "compound": ("Lowest value", "Best point, Progress, Parameters, Sensitivity"),
    "single": ("Highest value", "Best point"),
    "failed": ("No evaluation succeeded", "Failures"),
    "hostile": ("Lowest value", "Progress, Parameters, Sensitivity, Failures, Constraints"),
}
# What sticks out of the window, and the plots that did not load or are too small to read.
FAULTS = """() => [...document.querySelectorAll("body *")].filter(element =>
    element.getBoundingClientRect().right > innerWidth
    || element.tagName == "IMG" && !element.naturalWidth
    || element.width < 0.7 * element.naturalWidth
).map(element => element.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    # Playwright's event loop lasts as long as this block, and other tests start their own.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.mark.parametrize("case", CASES)
def test_it_reads_on_a_wide_and_a_narrow_screen(browser, case, tmp_path):
    file, (headline, sections) = tmp_path / "run.html", CASES[case]
    et.report(getattr(runs, case)(), file, title=runs.SCRIPT)
    complaints, requests = [], []
    with browser.new_page(offline=True) as page:
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        assert page.inner_text("h1").startswith(headline)
        assert set(sections.split(", ")) <= set(page.locator("h2").all_inner_texts())
        for width in 1280, 360:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(FAULTS) == []
        assert (page.title(), page.locator("script").count()) == (runs.SCRIPT, 0)
        if case == "hostile":
            assert f"{runs.SCRIPT} {{{{ 7 * 7 }}}}" in page.inner_text("main")
        if case in ("single", "failed"):
            assert page.locator("h2").all_inner_texts() == [sections]
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
