from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hefspark.cli import main
from hefspark.errors import InputError
from hefspark.pipeline.mood import MoodResult, mood
from hefspark.pipeline.summarize import summarize
from hefspark.settings import Settings

FILLER = "garden window kettle pencil ticket carpet bridge candle mirror basket ladder bottle"
AFRAID = ["terrified", "scared", "worried", "anxious", "frightened", "nervous"]
MARKUP = "<b>x</b><img src=y onerror=z()>"
TOKYO = Settings(time_zone="Asia/Tokyo")


@pytest.fixture(scope="module")
def posts():
    """March and April 2024, without March 20. Only the storm of April 10 frightens many people."""
    random, rows = np.random.default_rng(0), []
    planted = {
        "0305": lambda n, word, things: ("u0", f"{word} {things}"),
        "0312": lambda n, word, things: (f"v{n}", f"petrified {things}"),
        "0326": lambda n, word, things: (f"v{n}", f"{word} {things} #spookyquiz"),
        "0402": lambda n, word, things: (f"v{n}", f"horoscope result today {things} {word}"),
        "0410": lambda n, word, things: (f"v{n}", f"{word} {things} storm @taro <b>"),
    }
    for day in pd.date_range("2024-03-01 01:00", "2024-04-30 01:00", tz="Asia/Tokyo"):

        def things():
            return " the ".join(random.choice(FILLER.split(), 3, False))

        said = [*["so happy with"] * 4, *["moved"] * 14, "not scared of", random.choice(AFRAID)]
        texts = [(f"u{n}", f"{start} the {things()}") for n, start in enumerate(said)]
        if plant := planted.get(f"{day:%m%d}"):
            texts += [plant(n, AFRAID[n % 6], things()) for n in range(30)]
        texts += [("spammer", "I hate this")] * 50 * (f"{day:%m%d}" == "0315")
        rows += [(day, *post) for post in texts if f"{day:%m%d}" != "0320"]
    rows += [(None, "u1", "とても嬉しい！"), (day, "u1", "Estoy muy contento con el nuevo trabajo")]
    table = pd.DataFrame(rows, columns=["created_at", "user_id", "text"])
    return table.assign(id=table.index.astype(str))


@pytest.fixture(scope="module")
def result(spark, posts, tmp_path_factory):
    return mood(posts, tmp_path_factory.mktemp("mood") / "out", TOKYO)


def by_day(result, name):
    rows = result.to_pandas(name)
    return rows.set_index(rows["period"].dt.strftime("%m-%d"))


def test_one_author_word_hashtag_or_template_makes_no_peak(result):
    peaks = by_day(result, "peaks")
    assert peaks["mood"].to_dict() == {"04-10": "fear"}
    assert set(peaks["words"].iloc[0]) == set(AFRAID)
    assert "storm" in peaks["name"].iloc[0].split()
    assert by_day(result, "set_aside").query("mood == 'fear'")["source"].to_dict() == {
        "03-05": "author",
        "03-12": "word",
        "03-26": "hashtag",
        "04-02": "template",
    }


def test_a_repeat_counts_once_and_a_day_without_posts_is_a_gap(result):
    anger = by_day(result, "series").query("mood == 'anger'")
    assert anger.loc["03-15", "posts"] == 21
    assert (len(anger), "03-20" in anger.index, result.counts.undated) == (60, False, 1)


def test_every_post_is_stored_with_its_moods_and_can_be_summarized(result, posts):
    stored = result.to_pandas("posts").set_index("id").loc[posts["id"]]
    assert list(stored["moods"].iloc[-2]) == ["joy"]
    assert stored["moods"].iloc[-1] is None
    shares = summarize(result).to_pandas().set_index("mood")["share"]
    own_words = stored[stored["kind"] == "original"]
    assert shares["fear"] == pytest.approx(own_words["p_fear"].mean())


def test_every_column_is_described(result):
    for name, doc in MoodResult.tables_written.items():
        columns = result.to_pandas(name).columns.str.replace("^p_.*", "p_MOOD", regex=True)
        assert set(columns) == set(doc.columns)


def test_the_page_masks_its_quotes(result, visit):
    page = visit(Path(result))
    assert "storm @… <b>" in page.inner_text("main")
    assert "one hashtag" in page.inner_text("main")


def test_an_own_lexicon_counts_its_words_alone_and_hides_what_is_asked(
    spark, posts, visit, tmp_path
):
    posts.to_parquet(tmp_path / "posts.parquet")
    (tmp_path / "lexicon.csv").write_text(f"term,mood\npetrified,{MARKUP}\nscared,fear\n")
    out, hidden = tmp_path / "out", ["--set", "scores.text_and_author=false"]
    arguments = ["mood", tmp_path / "posts.parquet", "--lexicon", tmp_path / "lexicon.csv", *hidden]
    assert main([*map(str, arguments), "--out", str(out)]) == 0
    words = pd.read_parquet(out / "words").set_index("word")["posts"]
    assert words["petrified"] == 30
    assert words["scared"] == posts["text"].str.contains("(?<!not )scared").sum()
    assert MARKUP in set(pd.read_parquet(out / "peaks")["mood"])
    for name in ("posts", "examples"):
        assert not {"text", "user_id"} & set(pd.read_parquet(out / name))
    page = visit(out)
    assert MARKUP in page.inner_text("main")
    assert page.locator("main img, h3 b, td b, blockquote").count() == 0


@pytest.mark.parametrize(
    ("time", "message"), [(None, "None of the 1 posts has a time"), ("2024-03-06", "1 day")]
)
def test_posts_need_times_and_enough_periods(spark, time, message):
    with pytest.raises(InputError, match=message):
        mood(pd.DataFrame({"text": ["so happy today"], "created_at": [time]}))


def test_labels_and_a_lexicon_exclude_each_other():
    with pytest.raises(InputError, match="Use one"):
        mood("posts.csv", lexicon="lexicon.csv", labels="labels.csv")
