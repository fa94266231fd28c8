import shutil

import pytest

# Chromium's own background traffic would hide whether the page makes any.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    found = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if found is None:
        pytest.skip("no Chromium on PATH; install it to test the report in a browser")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found, args=["--disable-gpu", *QUIET])


@pytest.fixture
def visit(browser):
    """Open a report on a phone with every fold open. Any error or request fails the test."""
    page, problems = browser.new_page(viewport={"width": 375, "height": 740}, offline=True), []
    page.on(
        "console", lambda line: line.type in ("error", "warning") and problems.append(line.text)
    )
    page.on("pageerror", problems.append)
    page.set_default_timeout(120_000)  # a busy machine is no failure
    page.on(
        "request",
        lambda request: request.url.endswith("/report.html") or problems.append(request.url),
    )

    def open_page(folder):
        page.goto((folder / "report.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        marks = ".point path, .js-line, .hm image"
        drawn = f"[...document.querySelectorAll('.chart')].every(c => c.querySelector('{marks}'))"
        page.wait_for_function(f"() => {drawn}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        return page

    yield open_page
    page.close()
    assert problems == []
