from itertools import compress, product

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from hefspark.errors import InputError
from hefspark.pipeline.mood.cues import JOINT, find_cues
from hefspark.pipeline.mood.label_file import read_mood_labels
from hefspark.pipeline.mood.taggers import LearnedTagger, MoodModel, shipped_model
from hefspark.pipeline.mood.training import best_threshold, learn_from_labels
from hefspark.settings import Settings

SHIPPED = LearnedTagger()
THINGS = ["kettle", "window", "pencil", "ladder", "bottle", "carpet", "basket", "mirror"]
PLACES = ["kitchen", "garage", "office", "garden", "hall", "shed"]


def moods_of(texts, tagger=SHIPPED):
    shown = tagger(pa.array(texts, pa.string())).shown(len(texts), len(tagger.moods))
    return [set(compress(tagger.moods, row)) for row in shown]


@pytest.mark.parametrize(
    ("text", "mood"),
    [
        ("また終電を逃してしまった…", "sadness"),
        ("手術の結果、大丈夫かな", "fear"),
        ("試験に合格できた！", "joy"),
        ("ふざけんな、いい加減にしろよ", "anger"),
        ("so nervous about tomorrow", "fear"),
    ],
)
def test_a_mood_needs_no_word_of_the_lexicon(text, mood):
    assert mood in moods_of([text])[0]


@pytest.mark.parametrize(
    "text", [None, "", "https://example.org/sad", "会議は三階の部屋です", "SMHの設定ファイルを読む"]
)
def test_plain_posts_and_acronyms_show_no_mood(text):
    assert moods_of([text]) == [set()]


def test_an_entry_stands_in_for_its_words():
    cues = find_cues(pa.array(["not scared at happy hour"]), "en").distinct().to_pylist()
    words = ["not", "¬ fear", "at", "= happy hour"]
    assert set(cues) == {*words, *map(JOINT.join, zip(words, [*words[1:], "$"], strict=True))}


@settings(max_examples=10)
@given(st.lists(st.lists(st.sampled_from(["not", "happy", "怖く", "ない", "疲れた", ""]))))
def test_a_post_is_judged_without_its_neighbours(posts):
    texts = [" ".join(words) for words in posts]
    assert moods_of(texts) == [moods_of([text])[0] for text in texts]


def test_the_strongest_word_is_named():
    tags = SHIPPED(pa.array(["今日の会議はとても楽しかった"]))
    assert dict(zip(tags.mood, tags.word.to_pylist(), strict=True))[0] == "楽しい"


@pytest.mark.parametrize("language", ["ja", "en"])
def test_a_shipped_model_survives_storing_and_holds_no_handle_or_sentence(language):
    model = shipped_model(language)
    assert MoodModel.from_table(model.to_table()).to_table().equals(model.to_table())
    cues = pd.Series(model.cues.to_pylist())
    assert cues.str.count(JOINT).max() == 1
    assert not cues.str.contains("@[a-z0-9_]").any()


def test_the_threshold_is_the_best_of_all():
    random = np.random.default_rng(0)
    shares = random.random(60)
    is_shown = random.random(60) < shares**2
    best = max(shares, key=lambda least: f1_score(is_shown, shares >= least))
    assert best_threshold(shares, is_shown) == best


def test_labels_teach_a_new_mood_and_keep_what_ships():
    rows = [
        (f"{verb} the {thing} in the {place}", moods)
        for verb, moods in [("zonked by", "Boredom"), ("blorfed", "joy; boredom"), ("moved", "")]
        for thing, place in product(THINGS, PLACES)
    ]
    labels = read_mood_labels(pd.DataFrame(rows, columns=["text", "moods"]), Settings())
    tagger, f1 = learn_from_labels(labels, labels.moods, None)
    assert labels.moods == ("joy", "boredom")
    assert min(f1.values()) > 0.9
    texts = ["zonked by the lamp in the attic", "moved the lamp in the attic", "とても嬉しい！"]
    assert moods_of(texts, tagger) == [{"boredom"}, set(), {"joy"}]


def test_columns_of_strengths_read_like_lists_and_a_posts_rows_are_averaged():
    texts = [f"the {thing} in the {place}" for thing, place in product(THINGS, PLACES)]
    texts.append(f"RT @bob: {texts[0]}")
    listed = pd.DataFrame({"Text": texts, "Emotion": ["喜び", "fear|joy", *["neutral"] * 47]})
    wide = pd.DataFrame({"text": texts, "fear": [0, 3, *[0] * 47], "Joy": ["yes", 1, *[""] * 47]})
    for table in (listed, wide):
        labels = read_mood_labels(table, Settings())
        assert (labels.moods, len(labels.texts)) == (("joy", "fear"), 48)
        assert sorted(labels.strengths.tolist())[-3:] == [[0, 0], [0.5, 0], [1, 1]]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"text": ["a"], "moods": ["joy"]}, "has 1 posts with a text"),
        ({"text": ["a"] * 30, "label": [1, 2] * 15}, "names the moods 1, 2"),
        ({"text": ["a"] * 30, "joy": ["much"] * 30}, "joy is 'much'"),
    ],
)
def test_faulty_labels_are_refused_with_their_cause(columns, message):
    with pytest.raises(InputError, match=message):
        read_mood_labels(pd.DataFrame(columns), Settings())
