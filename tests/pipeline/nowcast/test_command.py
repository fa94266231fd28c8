import numpy as np
import pandas as pd
import pytest

from hefspark.cli import main
from hefspark.pipeline.nowcast import NowcastResult, nowcast
from hefspark.pipeline.nowcast.estimate import _without_handles
from hefspark.pipeline.nowcast.features import Choice
from hefspark.settings import Settings


def run(source, out, *more):
    arguments = ["nowcast", source, "--out", out, "--time-zone", "Asia/Tokyo", *more]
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


def test_bgl_finds_the_user_who_knows_and_estimates_past_the_target(stream, tmp_path):
    more = [*target(stream, "rate", "inverse"), "--method", "bgl"]
    assert run(stream / "corpus", tmp_path, *more) == 0
    assert set(table(tmp_path, "users").drop_duplicates("target")["user_id"]) == {"nurse"}
    assert set(table(tmp_path, "words").drop_duplicates("target")["term"]) <= {"cough", "shift"}
    errors = table(tmp_path, "metrics").query("target == 'rate'").set_index("method")["rmse"]
    assert errors["bgl"] < 0.6 * errors[["mean", "last value"]].min()
    later = table(tmp_path, "estimates").query("target == 'rate'")["predicted"]
    assert list(later.index) == ["04-28", "04-29", "04-30"]
    assert later.values == pytest.approx(pd.read_csv(stream / "withheld.csv")["rate"], abs=3)
    assert table(tmp_path, "examples")["text"].str.contains("cough|shift").all()
    for name, doc in NowcastResult.tables_written.items():
        assert set(table(tmp_path, name).columns) == set(doc.columns)


def test_listed_phrases_and_aspect_shares_are_the_only_features(stream, demo_run, tmp_path):
    (tmp_path / "terms.txt").write_text("Shifts\ncough garden\n")
    more = ["--terms", tmp_path / "terms.txt", "--model", demo_run / "model", "--method", "ridge"]
    out = tmp_path / "out"
    assert run(stream / "corpus", out, *target(stream, "rate"), *more, "--text-only") == 0
    terms = table(out, "words")["term"]
    assert list(terms[~terms.str.startswith("aspect: ")]) == ["shift", "cough garden"]
    assert "aspect: Health" in set(terms)
    predictions, rates = table(out, "predictions"), pd.read_csv(stream / "rate.csv")["rate"]
    assert list(predictions["actual"]) == list(rates[-10:])
    assert predictions["predicted"].equals(predictions["text_only"])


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
    assert run(stream / "corpus", tmp_path / "out", *more) != 0
    assert message in capsys.readouterr().err


def test_an_outbreak_out_of_season_is_seen_before_it_is_reported(spark):
    """Winter words follow the season closely. "fever" follows the illness, with more noise."""
    random, weeks = np.random.default_rng(0), pd.date_range("2020-01-05", periods=208, freq="7D")
    winter = np.exp(2 * np.cos(2 * np.pi * np.arange(208) / 52.18) - 2)
    rates = (1 + 4 * winter) * np.exp(random.normal(0, 0.15, 208))
    outbreak = slice(180, 186)
    rates[outbreak] += [3, 6, 7, 5, 2, 1]
    chances = {"fever": rates / 12, "snow": 0.8 * winter, "gift": 0.6 * winter, "beach": 1 - winter}
    has = {word: random.random((208, 150)) < p[:, None] for word, p in chances.items()}
    texts = np.sum([np.where(rows, f" {word}", "").astype(object) for word, rows in has.items()], 0)
    posts = pd.DataFrame({"created_at": weeks.repeat(150), "text": "it is the" + texts.ravel()})
    posts["id"] = posts.index.astype(str)

    result = nowcast(posts, pd.DataFrame({"rate": rates}, weeks), "rate")
    tested = result.to_pandas().set_index("period").iloc[outbreak.start - 158 :][:6]
    assert (result.season, result.delay) == (52, 1)
    assert tested["predicted"].iloc[0] > tested["without_text"].iloc[0] + 1
    assert tested["predicted"].max() > 6 > 2 > tested["seasonal"].max()
    assert result.to_pandas("words")["term"][0] == "fever"
    assert result.results[0].verdict.startswith("The text helps")
    assert "with a reporting delay of 1 period" in str(result)


def test_the_page_draws_its_charts_and_keeps_markup_as_text(stream, visit, tmp_path):
    markup = "<b>x</b><img src=y onerror=z()>"
    series = pd.read_csv(stream / "rate.csv").rename(columns={"rate": markup})
    nowcast(stream / "corpus", series, markup, tmp_path, Settings(report={"language": "ja"}))
    page = visit(tmp_path)
    assert page.locator(".chart").count() == 2
    assert markup in page.inner_text("main")
    assert "投稿なしの推定" in page.inner_text("main")
    assert page.locator("main img, h2 b").count() == 0


def test_an_authors_bare_handle_is_no_feature(spark):
    posts = spark.createDataFrame([("Qzxv",), ("coffee",)], "screen_name string")
    terms = Choice(pd.DataFrame({"term": ["coffee", "qzxv", "sick qzxv", "sick"]}))
    assert _without_handles(terms, posts).table["term"].to_dict() == {0: "coffee", 1: "sick"}
