import pandas as pd
import pytest

from hefspark.cli import main


def run(command, source, out, *more):
    arguments = [command, source, "--out", out, "--time-zone", "Asia/Tokyo", *more]
    return main(list(map(str, arguments)))


def table(folder, name):
    rows = pd.read_parquet(folder / name)
    return rows.set_index(rows["period"].dt.strftime("%m-%d")) if "period" in rows else rows


def target(stream, *columns):
    return [
        "--target",
        stream / "rate.csv",
        "--set",
        "nowcast.test_periods=10",
        "--column",
        *columns,
    ]


def test_mood_names_the_planted_peak_and_ignores_negation_spam_and_gaps(stream, tmp_path):
    assert run("mood", stream / "corpus", tmp_path) == 0
    series, peaks = table(tmp_path, "series"), table(tmp_path, "peaks")
    fear, anger = (series.loc[series["mood"] == mood, "matches"] for mood in ("fear", "anger"))
    assert (fear["04-10"], set(fear.drop("04-10")), len(fear)) == (31, {1}, 60)
    assert "03-20" not in fear
    assert anger["03-15"] == 1
    assert list(zip(peaks.index, peaks["mood"], strict=True)) == [("04-10", "fear")]
    assert list(peaks["words"].iloc[0]) == ["terrified"]
    assert {"storm", "flood"} <= set(peaks["name"].iloc[0].split())
    page = (tmp_path / "report.html").read_text()
    assert "@… &lt;b&gt;" in page
    assert "@taro" not in page


def test_bursts_flags_news_and_not_talk_and_counts_new_words_by_source(stream, tmp_path):
    articles = {"04-10": "Storm surge", "04-11": "Storm surge closes harbour", "04-12": "Sunshine"}
    dates = [f"2024-{day} 09:00" for day in articles]
    pd.DataFrame({"created_at": dates, "text": articles.values()}).to_csv(tmp_path / "news.csv")
    keywords = [f"--keyword={word}" for word in ("Storms", "#Flood", "台風", "of the storm")]
    more = ["--news", tmp_path / "news.csv", "--set", "scores.text_and_author=false"]
    out = tmp_path / "out"
    assert run("bursts", stream / "corpus", out, *keywords, *more) == 0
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


def test_bgl_finds_the_user_who_knows_and_estimates_past_the_target(stream, tmp_path):
    more = [*target(stream, "rate", "inverse"), "--method", "bgl"]
    assert run("nowcast", stream / "corpus", tmp_path, *more) == 0
    assert set(table(tmp_path, "users").drop_duplicates("target")["user_id"]) == {"nurse"}
    assert set(table(tmp_path, "words").drop_duplicates("target")["term"]) <= {"cough", "shift"}
    errors = table(tmp_path, "metrics").query("target == 'rate'").set_index("method")["rmse"]
    assert errors["bgl"] < 0.6 * errors[["mean", "last value"]].min()
    later = table(tmp_path, "estimates").query("target == 'rate'")["predicted"]
    assert list(later.index) == ["04-28", "04-29", "04-30"]
    assert later.values == pytest.approx(pd.read_csv(stream / "withheld.csv")["rate"], abs=3)
    assert table(tmp_path, "examples")["text"].str.contains("cough|shift").all()


def test_listed_phrases_and_aspect_shares_are_the_only_features(stream, demo_run, tmp_path):
    (tmp_path / "terms.txt").write_text("Shifts\ncough garden\n")
    more = ["--terms", tmp_path / "terms.txt", "--model", demo_run / "model", "--method", "ridge"]
    out = tmp_path / "out"
    assert (
        run("nowcast", stream / "corpus", out, *target(stream, "rate"), *more, "--text-only") == 0
    )
    terms = table(out, "words")["term"]
    assert list(terms[~terms.str.startswith("aspect: ")]) == ["shift", "cough garden"]
    assert "aspect: Health" in set(terms)
    predictions, rates = table(out, "predictions"), pd.read_csv(stream / "rate.csv")["rate"]
    assert list(predictions["actual"]) == list(rates[-10:])
    assert predictions["predicted"].equals(predictions["text_only"])


def test_an_aspect_is_a_topic_and_its_quiet_days_are_zeros(demo_run, tmp_path):
    limit = ["--model", demo_run / "model", "--aspect", "traffic"]
    assert run("bursts", demo_run / "corpus", tmp_path, *limit) == 0
    scores, series = (
        pd.read_parquet(demo_run / "scores").dropna(subset="created_at"),
        table(tmp_path, "series"),
    )
    is_traffic = scores["aspects"].str.join(" ").str.contains("Traffic", na=False)
    by_day = is_traffic.groupby(scores["created_at"].dt.tz_convert("Asia/Tokyo").dt.date).sum()
    assert list(series["posts"]) == list(by_day)
    assert set(series["topic"]) == {"Traffic"}


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (
            "2019-01-01",
            "03-01 to 2024-04-30 and the target runs from 2019-01-01 to 2019-01-05: they do not",
        ),
        ("2024-03-01", "to 2024-03-05. They share 5 periods"),
    ],
)
def test_a_target_that_hardly_meets_the_posts_gives_both_ranges(
    stream, tmp_path, capsys, dates, message
):
    pd.DataFrame({"date": pd.date_range(dates, periods=5), "x": 1}).to_csv(tmp_path / "t.csv")
    more = ["--target", tmp_path / "t.csv", "--column", "x"]
    assert run("nowcast", stream / "corpus", tmp_path / "out", *more) != 0
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "time", "message"),
    [
        ("mood", "", "None of the 1 posts has a time"),
        ("bursts", "2024-03-06", "1 week(s), 2024-03-04 to"),
    ],
)
def test_posts_need_times_and_enough_periods(spark, tmp_path, capsys, command, time, message):
    (tmp_path / "posts.csv").write_text(f"text,created_at\nso happy today,{time}\n")
    assert run(command, tmp_path / "posts.csv", tmp_path / "out", "--period", "week") != 0
    assert message in capsys.readouterr().err
