import pandas as pd
import pytest

from hefspark.pipeline import find as module
from hefspark.pipeline.find import find
from hefspark.scores.filters import Filters


def is_about(posts, *aspects):
    return [listed is not None and set(aspects) <= set(listed) for listed in posts["aspects"]]


def test_strict_usual_and_broad_widen_in_turn(command, scored, posts, tmp_path):
    found = []
    for number, reach in enumerate([["--strict"], [], ["--broad"]]):
        command("find", scored, "--aspect", "weather", *reach, "--out", tmp_path / f"{number}.csv")
        found.append(pd.read_csv(tmp_path / f"{number}.csv", dtype={"id": str}))
    strict, usual, broad = (set(table["id"].str.strip()) for table in found)
    ids, share = posts["id"], posts["p_weather"]
    assert strict == set(ids[share >= 2 / 3])
    assert usual == set(ids[is_about(posts, "Weather")])
    assert broad == set(ids[share >= 1 / 8])
    assert set() < strict < usual < broad
    assert found[2]["aspect_share"].is_monotonic_decreasing


def test_a_keyword_needs_no_aspect(command, scored, posts, tmp_path):
    flags = ("--from", "2026-06-03", "--to", "2026/6/12", "--keyword", "RAIN", "--kind", "retweet")
    command("find", scored, *flags, "--out", tmp_path / "f")
    in_days = posts["created_at"].dt.tz_convert("Asia/Tokyo").dt.day.between(3, 12)
    expected = posts[in_days & posts["text"].str.contains(" rain") & (posts["kind"] == "retweet")]
    found = pd.read_parquet(tmp_path / "f" / "posts")
    assert set(found["id"]) == set(expected["id"]) != set()
    assert list(found.columns) == list(posts.columns)


def test_the_list_shows_the_best_posts_about_all_aspects(command, scored, posts):
    printed = command("find", scored, "--aspect", "Weather", "Traffic", "--all", "--limit", 1)
    both = posts[is_about(posts, "Weather", "Traffic")]
    best = both.loc[(both["p_weather"].astype(float) + both["p_traffic"]).idxmax()]
    assert f"{best['created_at'].tz_convert('Asia/Tokyo'):%Y-%m-%d}" in printed
    assert best["text"] in printed
    assert f"1 of {len(both)} matching posts" in printed


def test_a_topic_is_named_by_its_number_or_a_term(scored, posts):
    found = find(scored, topics=["Cloud", 0]).to_pandas()
    assert set(found["id"]) == set(posts.loc[posts["topic"].isin([0, 2]), "id"])


def test_more_matches_than_can_be_sorted_are_all_written(scored, posts, monkeypatch):
    monkeypatch.setattr(module, "MAX_SORTED_POSTS", 10)
    found = find(scored, filters=Filters(aspects="Eating"))
    assert len(found.to_pandas()) == found.posts == sum(is_about(posts, "Eating"))


def test_no_match_gives_an_empty_table_with_its_columns(scored):
    found = find(scored, filters=Filters(aspects="Eating", keywords="snow")).to_pandas()
    assert found.empty
    assert {"id", "aspect_share"} <= set(found.columns)


@pytest.mark.parametrize("name", ["scores/x.csv", "scores/found", "corpus/posts/x.xlsx"])
def test_nothing_is_written_inside_a_stored_table(command, scored, name):
    command("find", scored, "--aspect", "Eating", "--out", scored / name, status=1)
    assert not (scored / name).exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--aspect", "Wether"], "Did you mean Weather?"),
        (["--aspect", "Eating", "--min-share", "40"], "from 0 to 1"),
        (["--strict"], "Add --aspect"),
        (["--limit", "0"], "--limit cannot be 0"),
        (["--topic", "snow"], "summarize --topics"),
        (["--out", "posts.json"], ".xlsx or .csv"),
    ],
)
def test_a_wrong_question_is_named(command, scored, arguments, message):
    assert message in command("find", scored, *arguments, status=1)
