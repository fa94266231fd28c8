import pandas as pd
import pytest

from hefspark.cli import main

MARKUP = "<b>x</b><img src=y onerror=z()>"


@pytest.mark.parametrize(("command", "charts"), [("mood", 6), ("bursts", 6), ("nowcast", 2)])
def test_a_trend_report_draws_its_charts_and_keeps_markup_as_text(
    visit, demo_run, tmp_path, command, charts
):
    times = pd.read_parquet(demo_run / "corpus" / "posts")["created_at"]
    times.dt.floor("12h").value_counts().rename(MARKUP).to_csv(tmp_path / "target.csv")
    (tmp_path / "lexicon.csv").write_text(f"term,mood\nrain,{MARKUP}\n")
    own = {
        "mood": ["--lexicon", tmp_path / "lexicon.csv"],
        "bursts": ["--keyword", "rain", "--keyword", MARKUP],
        "nowcast": ["--target", tmp_path / "target.csv", "--column", MARKUP, "--method", "ridge"],
    }
    arguments = [command, demo_run / "corpus", "--out", tmp_path / "out", *own[command]]
    assert main(list(map(str, arguments))) == 0
    page = visit(tmp_path / "out")
    assert page.locator(".chart").count() == charts
    assert MARKUP in page.inner_text("main")
    assert page.locator("main img, h2 b, h3 b, td b, summary b b").count() == 0
