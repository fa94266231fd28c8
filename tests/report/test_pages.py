import json
import shutil
from importlib import resources

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from hefspark.cli import main
from hefspark.pipeline.run.report import write_run_page
from hefspark.pipeline.run.totals import Totals, batch_totals
from hefspark.settings import Settings
from hefspark.store.locations import locate

SAMPLE = resources.files("hefspark.pipeline.demo") / "data" / "sample_posts.csv"
MARKUP = "<b>x</b></script><img src=y onerror=z()>{{1}}%{x}"


def write_made_page(demo_run, folder, names, totals, topics):
    """A page for aspects and topics that no quick run would give."""
    manifests = {
        stage: json.loads((demo_run / stage.replace("scores", "") / "manifest.json").read_text())
        for stage in ("corpus", "topics", "model", "scores")
    }
    manifests["scores"]["aspects"] = names
    ties = pd.DataFrame({"topic": range(40), "run": 0, "rank": range(1, 41), "within_topic": 0.5})
    ties = ties.assign(relevance=1 / ties["rank"], t_value=2.0, kept=ties["rank"] < 9)
    associations = pd.DataFrame({"aspect": names}).merge(ties, how="cross")
    table = pd.DataFrame({"topic": range(len(topics)), "run": 0, "tokens": 1, "terms": topics})
    write_run_page(
        locate(folder), totals, table.assign(coherence=np.nan), associations, manifests, Settings()
    )


def made_totals(names, text, hours):
    """Each aspect leads every len(names)-th post."""
    tops = np.arange(len(hours)) % len(names)
    columns = {
        "lang": ["ja"] * len(tops),
        "aspects": [[names[top], names[top - 1]] for top in tops],
        "hour": pa.array(hours, pa.int64()),
        "text": [f"{number} {text}" for number in range(len(tops))],
        "draw": np.arange(len(tops))[::-1],
        **{str(number): (tops == number) * 1.0 for number in range(len(names))},
    }
    return Totals.none(len(names)) + batch_totals(pa.array(names), pa.record_batch(columns))


def test_the_demo_report_draws_its_charts_and_searches_its_topics(visit, demo_run):
    page, topics = visit(demo_run), pd.read_parquet(demo_run / "topics" / "topics")
    assert page.locator(".chart").count() == 7 + 15
    scores = pd.read_parquet(demo_run / "scores")
    share = (scores["p_weather"].mean() - 0.22 / 15) / 0.78
    assert f"Weather\t{share:.1%}" in page.inner_text("#shares table")
    assert "quotes posts" in page.inner_text("header")
    assert scores.nlargest(1, "p_weather")["text"].item() in page.inner_text("#each-aspect")
    assert not set(scores["user_id"]) & set(page.inner_text("main").split())

    numbers = page.locator("#topics tbody tr:visible td:first-child")
    assert numbers.all_inner_texts() == list(map(str, topics["topic"]))
    page.fill("#topics input", "雨")
    with_rain = topics["topic"][topics["terms"].map(" ".join).str.contains("雨")]
    assert numbers.all_inner_texts() == list(map(str, with_rain)) != []
    page.fill("#topics input", "")
    page.click("#topics th:first-child")
    assert numbers.first.inner_text() == str(len(topics) - 1)


@pytest.mark.parametrize("setting", ["report.quotes=false", "scores.text_and_author=false"])
def test_either_setting_leaves_every_post_out_of_the_report(demo_run, tmp_path, setting):
    out = shutil.copytree(demo_run, tmp_path / "run")
    assert main(["demo", "--out", str(out), "--set", setting]) == 0
    page = (out / "report.html").read_text()
    assert "quotes no post" in page
    assert "<blockquote" not in page
    assert not [text for text in pd.read_csv(SAMPLE)["text"] if len(text) > 12 and text in page]
    assert ("text" in pd.read_parquet(out / "scores")) == setting.startswith("report")


def test_markup_in_posts_aspects_and_terms_stays_text(visit, demo_run, tmp_path):
    names = [MARKUP, "2024", "天気と災害のとても長い名前の局面、まだ続くまだまだ続く"]
    totals = made_totals(names, f"{MARKUP} @taro", [*range(0, 300, 10), None])
    write_made_page(demo_run, tmp_path, names, totals, [[MARKUP, "雨"]] * 40)
    page = visit(tmp_path)
    assert page.locator("main img, blockquote b, td b, summary b b, svg [style*=bold]").count() == 0
    assert f"{MARKUP} @…" in page.locator("blockquote").first.inner_text()
    ticks = page.locator("#shares .ytick").all_text_contents()
    assert [tick[:8].strip() for tick in ticks] == [name[:8] for name in names]
    assert "lack of a date: 1 of" in page.inner_text("#over-time")


def test_a_page_is_written_when_no_post_could_be_scored(demo_run, tmp_path):
    write_made_page(demo_run, tmp_path, ["A", "B"], Totals.none(2), [["雨"]] * 40)
    assert "No scored post has a date" in (tmp_path / "report.html").read_text()


def test_the_largest_model_over_three_centuries_stays_under_10_mb(demo_run, tmp_path):
    names = [f"{number}{'𠮷&' * 50}" for number in range(1000)]
    totals = made_totals(names, "<𠮷'" * 500, np.linspace(-600_000, 2_000_000, 6000, dtype=int))
    write_made_page(demo_run, tmp_path, names, totals, [["𠮷'" * 30] * 10] * 10_000)
    assert (tmp_path / "report.html").stat().st_size < 10**7


def test_the_evaluation_report_shows_methods_agreement_and_the_worst_post(
    visit, demo_run, tmp_path
):
    posts = pd.read_parquet(demo_run / "scores").query("aspect in ('Weather', 'Eating', 'Work')")
    first = posts[["id", "text", "aspect"]].head(60).replace({"Work": MARKUP}).assign(annotator="A")
    second = first.assign(annotator="<i>B", aspect=["Eating"] * 10 + list(first["aspect"][10:]))
    pd.concat([first, second]).to_csv(tmp_path / "labels.csv", index=False)
    chosen = ["--set", "evaluate.methods=paper,naive_bayes,prior", "--set", "evaluate.folds=2"]
    files = ["--labels", str(tmp_path / "labels.csv"), "--out", str(out := tmp_path / "out")]
    assert main(["evaluate", str(demo_run / "topics"), *files, *chosen]) == 0
    page = visit(out)
    methods = page.inner_text("#methods table")
    for row in pd.read_parquet(out / "metrics").itertuples():
        assert f"{row.method}\t{row.jsd:.4f}\t{row.jsd_sd:.4f}" in methods
    tests = pd.read_parquet(out / "significance")
    assert all(f"\t{p:.2g}\t" in methods for p in tests["p_value"])
    kappa = pd.read_parquet(out / "agreement")["kappa"].item()
    assert f"\t60\t{kappa:.2f}" in page.inner_text("#annotators")
    assert MARKUP in page.inner_text("#each-aspect")
    worst = pd.read_parquet(out / "predictions").query("method == 'paper'").nlargest(1, "jsd")
    assert worst["text"].item() in page.locator("blockquote").first.inner_text()
    assert page.locator("#worst-posts .chart").first.locator(".trace.bars").count() == 2
