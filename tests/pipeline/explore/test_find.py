import pandas as pd
import pyarrow as pa
import pytest

from hefspark.pipeline.find.query import has_keyword, time_limit


def test_strict_usual_and_broad_widen_in_turn(command, demo_run, demo_scores, tmp_path):
    found = []
    for number, reach in enumerate([["--strict"], [], ["--broad"]]):
        command(
            "find", demo_run, "--aspect", "weather", *reach, "--out", tmp_path / f"{number}.csv"
        )
        found.append(pd.read_csv(tmp_path / f"{number}.csv"))
    strict, usual, broad = (set(table["id"]) for table in found)
    ids, share = demo_scores["id"], demo_scores["Weather"]
    assert strict == set(ids[share >= 2 / 3])
    assert usual == set(ids[["Weather" in aspects for aspects in demo_scores["aspects"]]])
    assert broad == set(ids[share >= 1 / 30])
    assert set() < strict < usual < broad
    assert found[2]["aspect_share"].is_monotonic_decreasing


def test_days_and_keywords_narrow_an_export_to_a_folder(command, demo_run, demo_scores, tmp_path):
    days = ("--from", "2026-06-03", "--to", "2026/6/12", "--set", "time_zone=Asia/Tokyo")
    words = ("--keyword", "RAIN", "--keyword", "雨")
    command(
        "find",
        demo_run,
        "--aspect",
        "Weather,Traffic",
        "--min-share",
        0,
        *days,
        *words,
        "--out",
        tmp_path / "f",
    )
    within = demo_scores[demo_scores["tokyo"].dt.strftime("%m-%d").between("06-03", "06-12")]
    expected = within[within["text"].str.contains(r"(?i)\brain|雨")]
    assert set(pd.read_parquet(tmp_path / "f" / "posts")["id"]) == set(expected["id"]) != set()


def test_the_list_shows_the_best_posts_about_all_aspects(command, demo_run, demo_scores):
    printed = command("find", demo_run, "--aspect", "Weather", "Traffic", "--all", "--limit", 1)
    both = demo_scores[[{"Weather", "Traffic"} <= set(found) for found in demo_scores["aspects"]]]
    best = both.loc[(both["Weather"] + both["Traffic"]).idxmax()]
    assert f"{best['created_at']:%Y-%m-%d %H:%M}" in printed
    assert best["text"] in printed
    assert f"1 of {len(both)} matching posts" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--aspect", "Wether"], "Did you mean Weather?"),
        (["--aspect", "Work", "--from", "06/07/2026"], "--from '06/07/2026' is not a date"),
        (["--aspect", "Work", "--from", "2026-07-02", "--to", "2026-07-01"], "Swap them"),
        (["--aspect", "Work", "--min-share", "40"], "from 0 to 1"),
        (["--aspect", "Work", "--limit", "0"], "--limit cannot be 0"),
        (["--aspect", "Work", "--out", "posts.json"], ".xlsx or .csv"),
    ],
)
def test_a_wrong_question_is_named(command, demo_run, arguments, message):
    assert message in command("find", demo_run, *arguments, status=1)


def test_a_keyword_is_plain_text_in_any_width_that_starts_a_word():
    texts = pa.array(["Raining", "train", "今日はＲＡＩＮ", "ﾗｰﾒﾝ屋", "c++ (v2)", "cc v2"])
    found = has_keyword(texts, ["rain", "ラーメン", "c++ ("])
    assert found.to_pylist() == [True, False, True, True, True, False]


def test_the_last_day_is_included_even_when_it_has_23_hours():
    since, until = (time_limit("2026-03-08", f, "America/New_York") for f in ("--from", "--to"))
    assert until - since == 23 * 3600
    assert time_limit("1970-01-01T09:00", "--to", "Asia/Tokyo") == 0
