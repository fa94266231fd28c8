import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hefspark.errors import InputError, LabelError
from hefspark.pipeline.summarize import summarize
from hefspark.scores.filters import Filters
from hefspark.scores.intervals import share_interval
from hefspark.settings import Settings

FORMAT_ONE = Path(__file__).parents[2] / "production" / "format_1"
EATING = Filters(aspects="eating")


def test_weekly_shares_are_means_with_authors_as_the_units(command, scored, counted, tmp_path):
    command("summarize", scored, "--by", "week", "lang", "--out", tmp_path / "weeks.csv")
    table = pd.read_csv(tmp_path / "weeks.csv")
    week = counted["tokyo"].dt.tz_localize(None).dt.to_period("W").dt.start_time.astype(str)
    groups = counted.groupby([week, "lang"])
    assert len(table) == 4 * len(groups)
    assert set(table["interval_covers"]) == {"sampling only"}
    for row in table[table["aspect"] == "Work life"].itertuples():
        posts = groups.get_group((row.week, row.lang))
        share = posts["p_work_life"].mean()
        by_author = (posts["p_work_life"] - share).groupby(posts["user_id"]).sum()
        moments = (share, (by_author**2).sum(), len(posts), len(by_author))
        expected = (len(posts), share, *share_interval(*map(np.array, moments)))
        assert (row.posts, row.share, row.low, row.high) == pytest.approx(expected, abs=1e-5)


def test_retweets_and_automatic_posts_are_left_out_and_said_to_be(command, scored, posts, counted):
    printed, kinds = (
        command("summarize", scored, "--aspect", "eating"),
        posts["kind"].value_counts(),
    )
    assert f"All: {len(counted):,} posts" in printed
    assert f"Eating  {counted['p_eating'].mean():6.1%}" in printed
    assert f"{kinds['retweet']} retweets, {kinds['automatic']} automatic posts" in printed
    assert "All: 2,980 posts" in command("summarize", scored, "--kind", "all")
    assert "retweet: " in command("summarize", scored, "--by", "kind")


def test_a_post_with_only_a_day_is_in_no_hour(scored, counted):
    result = summarize(scored, by="hour", filters=EATING)
    timed = counted[counted["has_time"]]
    assert list(result.to_pandas()["posts"]) == list(timed.groupby(timed["tokyo"].dt.hour).size())
    assert result.left_out["no time of day"] == len(counted) - len(timed)


def test_a_post_with_only_a_day_keeps_it_in_another_zone(scored, counted):
    only_days = Filters(aspects="eating", where={"has_time": False})
    table = summarize(scored, None, Settings(time_zone="America/Lima"), by="day", filters=only_days)
    days = counted.loc[~counted["has_time"], "tokyo"].dt.date
    assert table.to_pandas().set_index("day")["posts"].to_dict() == days.value_counts().to_dict()


def test_a_list_in_the_corpus_counts_a_post_once_under_each_value(scored, counted):
    table = summarize(scored, by="hashtags", filters=EATING).to_pandas()
    sizes = counted.index % 4
    expected = [["x", (sizes > 0).sum()], ["y", (sizes == 3).sum()], [None, (sizes == 0).sum()]]
    assert table[["hashtags", "posts"]].to_numpy().tolist() == expected


@pytest.mark.parametrize(("key", "prefix"), [("user_id", "u"), ("Author", "@name")])
def test_a_table_of_authors_is_joined(command, scored, counted, tmp_path, key, prefix):
    file = tmp_path / "people.csv"
    file.write_text(f"{key},region\n{prefix}1,East\n{prefix}2,east\n{prefix}3,West\n")
    east = counted[counted["user_id"].isin(["u1", "u2"])]
    assert f"East: {len(east)} posts" in command(
        "summarize", scored, "--join", file, "--by", "region"
    )
    chosen = command("summarize", scored, "--join", file, "--where", "region=east")
    assert f"All: {len(east)} posts" in chosen


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"user_id": ["u1", "u1"], "region": ["East", "West"]}, "also in row 1"),
        ({"user_id": ["nobody"], "region": ["East"]}, "No row of"),
        ({"name": ["u1"], "region": ["East"]}, "no column to join by"),
    ],
)
def test_a_table_that_cannot_be_joined_is_refused(scored, table, message):
    with pytest.raises(InputError, match=message):
        summarize(scored, by="region", join=pd.DataFrame(table))


def test_the_largest_topics_come_with_their_terms(scored, counted):
    table = summarize(scored, topics=2).to_pandas()
    expected = counted["topic"].value_counts(normalize=True)[:2]
    assert table.set_index("topic")["share"].to_dict() == pytest.approx(expected.to_dict())
    assert table["terms"][0] == "rain cloud"


def test_a_pandas_frame_gives_what_its_folder_gives(scored, posts):
    frame = posts.astype({"lang": "category"}).set_index("id")
    settings, by = Settings(time_zone="Asia/Tokyo"), ["weekday", "lang"]
    ours, stored = (summarize(given, None, settings, by=by) for given in (frame, scored))
    pd.testing.assert_frame_equal(ours.to_pandas(), stored.to_pandas())


def test_moods_are_summarized_as_aspects_are(store, posts, tmp_path):
    joy = (posts.index % 4 == 0) * 1.0
    table = posts[["id", "created_at"]].assign(p_joy=joy, moods=[["joy"][: int(j)] for j in joy])
    folder = store(tmp_path, "mood", {"posts": table}, moods=["joy"])
    row = summarize(folder / "posts").to_pandas().iloc[0]
    assert (row["mood"], row["share"]) == ("joy", 0.25)


def test_format_one_gives_plain_shares_even_with_two_models(tmp_path):
    folder = shutil.copytree(FORMAT_ONE / "daily_scores", tmp_path / "scores")
    truth = pd.read_csv(FORMAT_ONE / "daily_plain_shares.csv").drop(columns="id").mean()
    result = summarize(folder)
    assert list(result.to_pandas()["share"]) == pytest.approx(list(truth), abs=1e-6)
    assert "smoothing is estimated" in result.notes[0]


def test_the_folders_of_daily_scores_are_columns_too():
    arrivals = summarize(FORMAT_ONE / "daily_scores", by=["arrival", "day"], filters=EATING)
    stored = pd.read_parquet(FORMAT_ONE / "daily_scores" / "scores").dropna(subset="aspect")
    counts = arrivals.to_pandas().groupby("arrival")["posts"].sum()
    assert counts.to_dict() == stored["arrival"].value_counts().to_dict()


def test_checks_correct_a_model_that_overrates_an_aspect(scored, counted):
    sheet = counted[:400].assign(aspect=counted["aspect"].replace("Traffic", "Eating"))
    table = summarize(scored, check=sheet[["id", "aspect"]]).to_pandas().set_index("aspect")
    truth = counted["aspect"].isin(["Traffic", "Eating"]).mean()
    assert table.loc["Eating", "low"] < truth < table.loc["Eating", "high"]
    assert counted["p_eating"].mean() < table.loc["Eating", "low"]
    assert table.loc["Traffic", "share"] == 0
    assert set(table["interval_covers"]) == {"sampling and the model's errors"}


def test_a_group_with_few_checks_is_marked_as_not_corrected(scored, counted):
    sheet = pd.concat([counted[:200].query("lang == 'en'"), counted.query("lang == 'ja'")[:5]])
    table = summarize(scored, by="lang", filters=EATING, check=sheet[["id", "aspect"]]).to_pandas()
    assert list(table["interval_covers"]) == ["sampling and the model's errors", "sampling only"]


def test_labels_that_the_model_trained_on_are_refused(scored, posts):
    with pytest.raises(LabelError, match=r"trained on 2 of the posts .*\(row 99, 100\)"):
        summarize(scored, check=posts[["id", "aspect"]][-100:])


def test_an_unknown_column_is_named_with_the_way_to_add_it(command, scored):
    assert "--join" in command("summarize", scored, "--by", "region", status=1)


def test_local_questions_load_no_heavy_package(scored, tmp_path):
    code = f"""
import sys
from hefspark.cli import main
for asked in ("summarize --by day", "find --aspect Eating", "compare --split 2026-06-16 --out c"):
    assert main(asked.split()[:1] + [{str(scored)!r}] + asked.split()[1:]) == 0
assert not (heavy := {{"pandas", "pyspark", "scipy", "sklearn"}} & sys.modules.keys()), heavy
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
