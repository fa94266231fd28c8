import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from hefspark.cli import main
from hefspark.settings import Settings
from hefspark.spark.session import get_spark

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    # Short test jobs end before the optimising compiler pays for itself.
    quick_jvm = {"spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1"}
    return get_spark(Settings(master="local[2]", spark=quick_jvm))


@pytest.fixture(scope="session")
def public_data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("HEFSPARK_DATA", default))
    if not folder.is_dir():
        pytest.skip(f"no public data in {folder}; set HEFSPARK_DATA")
    return folder


@pytest.fixture(scope="session")
def demo_run(spark, tmp_path_factory):
    """A finished demo run, for tests to read."""
    out = tmp_path_factory.mktemp("demo") / "run"
    assert main(["demo", "--out", str(out)]) == 0
    return out


@pytest.fixture
def command(capsys):
    """Run hefspark in process, and return what it printed: its output, or else its error."""

    def run(*arguments, status=0):
        capsys.readouterr()
        actual = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert actual == status, printed.err
        return printed.err if status else printed.out

    return run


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
    """Open a report, by default on a phone, with every fold open. Errors or requests fail."""
    page, problems = browser.new_page(offline=True), []
    page.on(
        "console", lambda line: line.type in ("error", "warning") and problems.append(line.text)
    )
    page.on("pageerror", problems.append)
    page.set_default_timeout(120_000)  # a busy machine is no failure
    page.on(
        "request",
        lambda request: request.url.endswith("/report.html") or problems.append(request.url),
    )

    def open_page(folder, width=375):
        page.set_viewport_size({"width": width, "height": 740})
        page.goto((folder / "report.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        marks = ".point path, .js-line, .hm image"
        charts = "[...document.querySelectorAll('.chart, .small-chart')]"
        drawn = f"{charts}.every(chart => chart.querySelector('{marks}'))"
        page.wait_for_function(f"() => {drawn}")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_page
    page.close()
    assert problems == []
