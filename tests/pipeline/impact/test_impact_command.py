import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from pyspark.sql import functions as F

from hefspark.cli import main
from hefspark.corpus.schema import POST_COLUMNS
from hefspark.errors import InputError
from hefspark.pipeline.impact import impact
from hefspark.pipeline.impact.accounts import with_users_table
from hefspark.pipeline.impact.activity import author_totals, feature_columns
from hefspark.settings import Settings

TOPICS = [
    "電車 遅延 ホーム 改札 運転 切符 線路 特急 駅前 乗車 バス 終電",
    "rain storm wind cloud thunder snow umbrella forecast flood fog hail frost",
]


def totals_of(spark, *posts):
    defaults = {**dict.fromkeys(POST_COLUMNS), "user_id": "1", "text": "", "is_retweet": False}
    schema = ", ".join(map(" ".join, POST_COLUMNS.items()))
    frame = spark.createDataFrame([{**defaults, **post} for post in posts], schema)
    return author_totals(frame, [], {}, "Asia/Tokyo")


def counts(followers, friends, listed):
    return {"followers_count": followers, "friends_count": friends, "listed_count": listed}


def test_the_score_and_features_match_a_worked_example(spark):
    noon, hour = datetime(2024, 1, 1, 12, tzinfo=UTC), timedelta(hours=1)
    totals = totals_of(
        spark,
        {"text": "RT @star: news #a https://t.co/1#x", "is_retweet": True, "created_at": noon},
        {"text": "RT @star: news #a https://t.co/2", "created_at": noon, **counts(5, 5, 5)},
        {"text": "@Bob mail a@b.com #1", "created_at": noon + hour, **counts(99, 9, 4)},
        {"text": "今日は@bobと＃ラーメン", "created_at": noon + 4 * hour, **counts(7, -1, 0)},
    )
    features = [value.alias(name) for name, value in feature_columns(10).items()]
    row = totals.select("score.impact", *features).first().asDict()
    assert {name: value for name, value in row.items() if value is not None} == pytest.approx(
        {
            "impact": np.log(5 * 100**2 / 10),  # from the latest post with sound counts
            "posts": 4,
            "retweet_share": 1 / 4,
            "distinct_share": 3 / 4,
            "hashtag_share": 3 / 4,
            "hashtag_ratio": 3 / (5 + 5 + 4 + 4),
            "mention_share": 2 / 4,
            "unique_mentions": 1,
            "reply_share": 1 / 4,
            "link_share": 2 / 4,
            "active_day_share": 2 / 10,  # the last post is after midnight in Tokyo
            "post_length": (18 + 18 + 20 + 13) / 4,
        }
    )


def test_a_table_is_matched_by_id_and_by_handle_only_where_an_id_is_missing(spark):
    names = {"1": "a", "2": "b", "3": "c", "D": "D"}
    totals = totals_of(spark, *({"user_id": i, "screen_name": n} for i, n in names.items()))
    schema = "id string, username string, followers long, friends long"
    rows = [("1", "x", 1, 0), ("9", "b", 2, 0), (None, "@C", 3, 0), ("4", "d", 4, 0)]
    joined = with_users_table(totals, spark.createDataFrame(rows * 2, schema), "t")
    found = joined.select("user_id", F.round(F.exp(F.col("score.impact") / 2) - 1)).collect()
    assert sorted(map(tuple, found)) == [("1", 1), ("2", None), ("3", 3), ("D", 4)]
    with pytest.raises(InputError, match="rows that differ for '1'"):
        table = spark.createDataFrame([*rows, ("1", "x", 8, 0)], schema)
        with_users_table(totals, table, "t")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """130 authors: the first five post once, and the next five are not in the table."""
    folder, random = tmp_path_factory.mktemp("impact"), np.random.default_rng(0)
    posts = [
        (f"author{n}", " ".join(random.choice(TOPICS[n % 2].split(), 4)) + "です" * (1 - n % 2))
        for n in range(130)
        for _ in range(1 if n < 5 else 3 + n % 4)
    ]
    posts = pd.DataFrame(posts, columns=["user_id", "text"])
    posts["screen_name"] = posts.user_id.replace("author0", "qzuser")
    posts.loc[posts.text.str.contains("rain"), "text"] += " qzuser"
    posts.assign(id=posts.index, geo_enabled=posts.user_id > "author5").to_parquet(
        folder / "p.parquet"
    )
    history = np.exp(random.uniform(3, 10, 130)).astype(int)
    followers = (history * random.uniform(0.5, 2, 130)).astype(int)
    users = {
        "user_id": posts.user_id.unique(),
        "statuses_count": history,
        **counts(followers, 9, 2),
    }
    pd.DataFrame(users).drop(range(5, 10)).to_csv(folder / "users.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def out(made, demo_run):
    sets = ["impact.max_users=100", "impact.folds=2", "input.keep=geo_enabled"]
    given = [made / "p.parquet", "--users", made / "users.csv", "--model", demo_run / "model"]
    arguments = [*given, "--out", made / "out", *(f"--set={one}" for one in sets)]
    assert main(["impact", *map(str, arguments)]) == 0
    return made / "out"


def test_every_author_gets_a_row_though_the_driver_holds_fewer(made, out):
    users = pd.read_parquet(out / "users").set_index("user_id")
    users = users.loc[[f"author{n}" for n in range(130)]]
    assert np.flatnonzero(users.predicted.isna()).tolist() == [0, 1, 2, 3, 4]
    assert np.flatnonzero(users.impact.isna()).tolist() == [5, 6, 7, 8, 9]
    followers = pd.read_csv(made / "users.csv").followers_count
    np.testing.assert_allclose(users.impact.dropna(), np.log(3 * (followers + 1) ** 2 / 10))
    assert users.impact.corr(users.predicted) > 0.9
    assert json.loads((out / "manifest.json").read_text())["counts"]["validated"] == 100


def test_the_features_are_those_that_the_input_has_and_none_of_the_scores_counts(out):
    features = pd.read_parquet(out / "features")
    assert features.feature[0] == "history_posts"
    assert not features.feature.str.contains("follower|friend|listed").any()
    assert {"geo_enabled", "share_weather", "word_電車"} <= set(features.feature)
    left_out = json.loads((out / "manifest.json").read_text())["left_out"]
    assert {"latitude", "active_day_share"} <= left_out.keys() and "geo_enabled" not in left_out
    assert len(pd.read_parquet(out / "metrics")) == 6 * 4


def test_each_authors_share_is_in_the_cluster_of_their_topic(out):
    terms = pd.read_parquet(out / "clusters").terms
    weather = next(number for number, words in enumerate(terms) if "rain" in words)
    users = pd.read_parquet(out / "users")
    is_odd = users.user_id.str.removeprefix("author").astype(int) % 2
    assert np.stack(users.cluster_shares)[:, weather].tolist() == is_odd.tolist()


def test_the_report_compares_by_what_is_relevant_and_names_no_author(out, visit):
    page = visit(out)
    assert page.locator("#high-and-low h3").all_inner_texts() == ["Posts in all history"]
    assert "qzuser" not in page.inner_text("main") and "author12" not in page.content()


def test_a_model_with_no_skill_names_no_relevant_feature(spark, made):
    users = pd.read_csv(made / "users.csv").drop(columns="statuses_count")
    settings = Settings(impact={"folds": 2}, report={"language": "ja"})
    result = impact(pd.read_parquet(made / "p.parquet"), settings=settings, users=users)
    assert result.r < 0.2 and not result.has_skill and result["most_relevant"] == []
    assert "Relevant" not in str(result) and "explains nothing" in str(result)
    assert result.to_pandas("features").relevance.isna().all()
    assert "feature" not in set(result.to_pandas("groups").kind)
    page = (result.folder / "report.html").read_bytes().decode()
    assert "何も説明できていない" in page and "<h2>関連する特徴" not in page


def test_posts_without_counts_are_refused_with_the_remedy(spark, made, capsys):
    assert main(["impact", str(made / "p.parquet"), "--out", str(made / "refused")]) == 1
    assert "0 of 125 authors with enough posts have follower" in capsys.readouterr().err
