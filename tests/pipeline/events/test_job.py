from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from hefspark.cli import main
from hefspark.errors import InputError
from hefspark.pipeline.events import events, find_events
from hefspark.pipeline.events.detector import FEATURE_SETS, Detector, stored_snapshots
from hefspark.pipeline.mood import with_moods
from hefspark.settings import build_settings
from hefspark.store.locations import locate

FORMAT_1 = Path(__file__).parents[2] / "production" / "format_1" / "detector"


@pytest.fixture(scope="module")
def found(spark, planted, demo_run, tmp_path_factory):
    out = tmp_path_factory.mktemp("events") / "out"
    more = ["--model", str(demo_run / "model"), "--set", "time_zone=Asia/Tokyo"]
    assert main(["events", str(planted), "--out", str(out), *more]) == 0
    return out


def test_the_planted_events_are_found_and_described(found):
    launch, quake = pd.read_parquet(found / "events").itertuples()
    assert (launch.entity, launch.period, launch.last_day) == (
        "Orbix",
        date(2024, 5, 15),
        date(2024, 5, 16),
    )
    assert (list(launch.main_entities[:2]), launch.posts) == (["Orbix", "Mira Voss"], 60 + 50 + 12)
    assert ("Orbix", "launched") in {(one["entity"], one["verb"]) for one in launch.actions}
    assert (launch.opinions[0]["polarity"], launch.positive, launch.negative) == ("positive", 22, 0)
    assert sum(one["share"] for one in launch.aspect_shares) == pytest.approx(1, abs=1e-3)
    # 16:00 UTC is already the next day in Tokyo.
    assert (quake.entity, quake.period, quake.aspect) == ("北海道", date(2024, 5, 21), "Disaster")
    assert "地震" in quake.main_entities and quake.negative > 0
    assert {"停電しました", "発生した"} <= {one["verb"] for one in quake.actions}


def test_the_reaction_is_the_mood_of_all_an_events_posts(spark, found, planted):
    posts = pd.read_csv(planted)
    of_launch = posts.created_at.str.contains("-1[56]T", na=False) & posts.text.str.contains(
        "Orbix"
    )
    texts = spark.createDataFrame(posts.loc[of_launch, ["text"]])
    moods = with_moods(texts).toPandas()
    launch = pd.read_parquet(found / "events").iloc[0]
    shares = {one["mood"]: one["share"] for one in launch.mood_shares if one["share"]}
    assert shares == pytest.approx((moods.moods.explode().value_counts() / 122).to_dict())


def test_one_account_cannot_make_an_entity_buzz(found):
    snapshots = pd.read_parquet(found / "snapshots").set_index(["entity", "period"])
    flooded = snapshots.loc["Orbix", date(2024, 5, 10)]
    assert (flooded.posts, flooded.voices) == (306, 6 + 3)
    assert flooded.author_share == pytest.approx(7 / 100)  # the cap kept every other author


def test_no_table_or_page_shows_a_handle_and_posts_stay_text(found):
    page = (found / "report.html").read_text()
    assert "<blockquote" in page and "<script>alert" not in page
    tables = [pd.read_parquet(found / name).to_json() for name in ("events", "snapshots")]
    assert not any("secret_fan" in text for text in (page, *tables))
    # The name of an author is no entity or term, even without its @.
    names = pd.read_parquet(found / "events")[["main_entities", "terms"]]
    assert "secretkeeper" not in names.to_json().lower()


def test_own_entities_news_and_labels_train_a_detector_without_keeping_text(
    spark, planted, tmp_path
):
    (tmp_path / "entities.csv").write_text("entity,aliases\nOrbix Labs,Orbix\nNobody Corp,\n")
    days = [f"2024-05-{day:02}" for day in range(1, 25)]
    # These labels have nothing to do with the posts: only the news can explain them.
    labels = pd.DataFrame({"entity": "orbix", "day": days, "label": [1, 0] * 12})
    labels.to_csv(tmp_path / "labels.csv", index=False)
    news = [(f"Orbix signed deal {n} of {day}", day) for day in days[::2] for n in range(9)]
    pd.DataFrame(news, columns=["text", "date"]).to_csv(tmp_path / "news.csv", index=False)
    manifest = find_events(
        [str(planted)],
        tmp_path / "out",
        build_settings("", ["scores.text_and_author=false"]),
        entities=tmp_path / "entities.csv",
        news=[str(tmp_path / "news.csv")],
        labels=tmp_path / "labels.csv",
    )
    assert manifest["listed_but_absent"] == ["Nobody Corp"] and manifest["counts"]["no_time"] == 1
    assert (
        manifest["detector"]["cross_validated"]["f1"] > 0.9 > manifest["detector"]["shipped"]["f1"]
    )
    snapshots = pd.read_parquet(tmp_path / "out" / "snapshots").sort_values("period")
    assert set(snapshots.entity) == {"Orbix Labs"}
    assert list(snapshots.probability > 0.5) == [True, False] * 12
    examples = pd.concat([snapshots, pd.read_parquet(tmp_path / "out" / "events")]).examples
    assert {post["text"] for posts in examples for post in posts} == {None}
    assert "<blockquote" not in (tmp_path / "out" / "report.html").read_text()


def test_a_stored_detector_is_used_on_posts_without_any_event(spark):
    result = events(
        pd.DataFrame({"text": ["hello there"], "date": "2024-01-01"}), detector=FORMAT_1
    )
    assert (result.detector.snapshots, result.counts.events) == (24, 0)
    assert result.to_pandas().empty


def test_posts_without_times_are_refused(spark):
    with pytest.raises(InputError, match="No post has a time"):
        events(pd.DataFrame({"text": ["Orbix launched a rocket"]}))


def test_a_detector_of_format_1_gives_the_probabilities_that_it_gave():
    detector = Detector.fit(stored_snapshots(locate(FORMAT_1)), FEATURE_SETS["aboutness"])
    gave = pd.read_parquet(FORMAT_1 / "snapshots")
    assert detector.probabilities(gave) == pytest.approx(gave.probability.to_numpy())
