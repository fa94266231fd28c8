import shutil
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hefspark
from hefspark.cli import main

SAMPLE = resources.files("hefspark.pipeline.demo") / "data" / "sample_posts.csv"
MARKUP = "<b>x</b></script><img src=y onerror=z()>{{1}}%{x}"
QUAKE = [
    f"{start} earthquake, {rest}"
    for start in ("Huge", "A terrible", "Another", "That was a big", "Strong")
    for rest in (
        "power outage here",
        "tsunami warning now",
        "evacuation ordered",
        "aftershock again",
    )
]


@pytest.fixture(scope="module")
def years(spark, tmp_path_factory):
    """Four years of posts that have only a day, with an earthquake and markup for an aspect."""
    random, sample = np.random.default_rng(0), pd.read_csv(SAMPLE)["text"]
    days = pd.Timestamp("2009-01-01") + pd.to_timedelta(random.integers(1460, size=3000), "D")
    usual = pd.DataFrame({"text": random.choice(sample, 3000), "date": days.strftime("%F")})
    quake = pd.DataFrame(
        {
            "text": [f"{text} {MARKUP} @taro by Quaker_9" for text in QUAKE],
            "date": "2011-03-11",
            "screen_name": "quaker_9",
        }
    )
    posts = pd.concat([usual, quake], ignore_index=True)
    posts["id"], posts["user_id"] = posts.index + 1, (posts.index % 25).map("author{}".format)
    folder = tmp_path_factory.mktemp("years")
    posts.to_csv(folder / "posts.csv", index=False)
    labels = pd.DataFrame({"text": ["new laptop keyboard", "phone battery"], "aspect": MARKUP})
    settings = hefspark.Settings(fit={"starter": "add"}, report={"language": "ja"})
    return hefspark.run(folder / "posts.csv", folder / "out", settings, labels=labels)


@pytest.mark.parametrize("width", [375, 1280])
def test_the_demo_report_gives_the_shares_and_searches_its_topics(visit, demo_run, width):
    page, scores = visit(demo_run, width), pd.read_parquet(demo_run / "scores")
    counted = scores[scores["kind"].isin(["original", "reply"])]
    assert f"Weather\t{counted['p_weather'].mean():.1%}" in page.inner_text("#shares table")
    assert "sampling only" in page.inner_text("#shares")
    assert "quotes posts" in page.inner_text("header")
    assert counted.nlargest(1, "p_weather")["text"].item() in page.inner_text("#each-aspect")
    assert not set(scores["user_id"]) & set(page.inner_text("main").split())

    topics = pd.read_parquet(demo_run / "topics" / "topics").query("run == 0")
    numbers = page.locator("#topics .searchable tbody tr:visible td:first-child")
    assert numbers.first.inner_text() == str(int(counted["topic"].mode()[0]))
    page.fill("#topics input", "雨")
    with_rain = topics["topic"][topics["terms"].map(" ".join).str.contains("雨")]
    assert set(numbers.all_inner_texts()) == set(map(str, with_rain)) != set()
    page.fill("#topics input", "")
    page.click("#topics .searchable th:first-child")
    assert numbers.first.inner_text() == str(len(topics) - 1)
    assert page.locator("#topics .searchable th[aria-sort]").all_inner_texts() == ["Topic"]

    ties = {row[0]: row[-1] for row in table_rows(page, "#topics .searchable")}
    for fold in page.locator("#each-aspect > details").all():
        name = fold.locator("summary b").first.inner_text()
        assert all(name in ties[n] for n in fold.locator("td:first-child").all_inner_texts())


def table_rows(page, within):
    return [row.split("\t") for row in page.locator(f"{within} tbody tr").all_inner_texts()]


@pytest.mark.parametrize("setting", ["report.quotes=false", "scores.text_and_author=false"])
def test_either_setting_leaves_every_post_out_of_the_report(visit, demo_run, tmp_path, setting):
    out = shutil.copytree(demo_run, tmp_path / "run")
    assert main(["demo", "--out", str(out), "--set", setting]) == 0
    page = (out / "report.html").read_text()
    assert "quotes no post" in visit(out).inner_text("header")
    assert "<blockquote" not in page
    assert not [text for text in pd.read_csv(SAMPLE)["text"] if len(text) > 12 and text in page]
    assert ("text" in pd.read_parquet(out / "scores")) == setting.startswith("report")


def test_the_report_leads_with_the_earthquake_and_zooms_to_its_days(visit, years):
    peak = years.stands_out[0]
    assert (peak.aspect, peak.first_day, peak.last_day) == ("Disaster", "2011-03-11", "2011-03-11")
    assert "earthquake" in peak.words
    page = visit(Path(years), 1280)
    assert page.locator("section h3").first.inner_text() == "災害, 2011-03-11"
    assert page.inner_text("#period") == "月ごと"
    disaster = page.locator(".multiples figure", has_text="災害")
    disaster.locator(".scatterlayer .point").first.click(force=True)
    page.wait_for_selector("#chosen-peak blockquote")
    assert page.locator("#chosen-peak small").first.inner_text() == "2011-03-11"
    assert page.inner_text("#period") == "日ごと"
    page.click("#whole")
    assert page.inner_text("#period") == "月ごと"
    assert "時間帯" not in page.inner_text("main")  # the posts have no hours


def test_markup_in_posts_and_aspects_stays_text(visit, years):
    page = visit(Path(years))
    assert page.locator("main img, blockquote b, td b, summary b b, svg [style*=bold]").count() == 0
    assert f"{MARKUP} @… by @…" in page.locator("blockquote").first.inner_text()
    assert MARKUP in page.locator(".multiples figcaption").all_inner_texts()


def test_closed_folds_open_for_printing(visit, demo_run):
    page = visit(demo_run)
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = false)")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("blockquote:visible").count() == page.locator("blockquote").count() > 30


def test_a_page_is_written_when_no_post_is_counted(spark, tmp_path):
    posts = pd.DataFrame({"text": [f"I'm at Rain Cafe {n} https://4sq.com/{n}" for n in "abc"]})
    assert hefspark.run(posts, tmp_path).stands_out == []
    assert "Not counted in shares (automatic): 3" in (tmp_path / "report.html").read_text()
