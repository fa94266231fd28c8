import pandas as pd
import pytest

from hefspark.cli import main
from hefspark.errors import InputError
from hefspark.pipeline.bursts import bursts
from hefspark.settings import build_settings


def run(source, out, *more):
    return main(
        list(map(str, ["bursts", source, "--out", out, "--time-zone", "Asia/Tokyo", *more]))
    )


def table(folder, name):
    rows = pd.read_parquet(folder / name)
    return rows.set_index(rows["period"].dt.strftime("%m-%d"))


def test_bursts_flags_news_and_not_talk_and_counts_new_words_by_source(stream, tmp_path):
    articles = {"04-10": "Storm surge", "04-11": "Storm surge closes harbour", "04-12": "Sunshine"}
    dates = [f"2024-{day} 09:00" for day in articles]
    pd.DataFrame({"created_at": dates, "text": articles.values()}).to_csv(tmp_path / "news.csv")
    keywords = [f"--keyword={word}" for word in ("Storms", "#Flood", "台風", "of the storm")]
    more = ["--news", tmp_path / "news.csv", "--set", "scores.text_and_author=false"]
    out = tmp_path / "out"
    assert run(stream / "corpus", out, *keywords, *more) == 0
    series = table(out, "series")
    posts = {"Storms": 240, "#Flood": 30, "台風": 60, "of the storm": 30}
    assert series.groupby("topic")["posts"].sum().to_dict() == posts
    storm = series[series["topic"] == "Storms"]
    assert list(storm.index[storm["flagged"]]) == ["04-10"]
    assert storm.loc["04-20", "burst"] == 1
    # Nine levees, terrify, flood and #flood; and in the news, storm and surge, then two more.
    assert list(storm.loc["04-10":"04-12", "new_words"]) == [14, 2, 0]
    flagged = table(out, "flagged").query("topic == 'Storms' and kind == 'focused'")
    assert {"flood", "levee0"} <= set(flagged["new_words"].iloc[0])
    assert list(table(out, "examples").columns) == ["period", "topic", "id"]
    assert "<blockquote" not in (out / "report.html").read_text()


def test_an_aspect_is_a_topic_and_its_quiet_days_are_zeros(demo_run, tmp_path):
    limit = ["--model", demo_run / "model", "--aspect", "traffic"]
    assert run(demo_run / "corpus", tmp_path, *limit) == 0
    scores, series = (
        pd.read_parquet(demo_run / "scores").dropna(subset="created_at"),
        table(tmp_path, "series"),
    )
    is_traffic = scores["aspects"].str.join(" ").str.contains("Traffic", na=False)
    by_day = is_traffic.groupby(scores["created_at"].dt.tz_convert("Asia/Tokyo").dt.date).sum()
    assert list(series["posts"]) == list(by_day)
    assert set(series["topic"]) == {"Traffic"}


def test_the_page_draws_its_charts_and_keeps_markup_as_text(visit, stream, tmp_path):
    markup = "<b>x</b><img src=y onerror=z()>"
    assert run(stream / "corpus", tmp_path, "--keyword", "storm", "--keyword", markup) == 0
    page = visit(tmp_path)
    assert page.locator(".chart").count() == 3  # a topic without posts gets none
    assert markup in page.inner_text("main") and "@… <b>" in page.inner_text("main")
    assert page.locator("main img, td b, blockquote b").count() == 0
    assert not table(tmp_path, "examples")["text"].str.contains("taro").any()


def test_an_authors_name_is_no_topic_and_no_new_word(spark):
    rows = [(f"lunch {day} #zarnovik", day, f"user{n}") for day in range(1, 21) for n in range(9)]
    rows += [(f"#storm hit the levee, says zarnovik {n}", 18, f"user{n}") for n in range(8)]
    posts = pd.DataFrame([*rows, ("hello", 1, "zarnovik")], columns=["text", "day", "screen_name"])
    posts["created_at"] = pd.Timestamp("2024-05-01") + pd.to_timedelta(posts.pop("day"), "D")
    flagged = bursts(posts, settings=build_settings("", ["bursts.hashtags=1"])).to_pandas()
    assert list(flagged["topic"]) == ["#storm"]
    assert "levee" in flagged["new_words"][0] and "zarnovik" not in flagged["new_words"][0]


def test_posts_need_enough_periods(spark):
    posts = pd.DataFrame({"text": ["so happy today"], "created_at": "2024-03-06"})
    with pytest.raises(InputError, match=r"1 week\(s\), 2024-03-04 to"):
        bursts(posts, settings=build_settings("", ["bursts.period=week"]))
