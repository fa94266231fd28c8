import dataclasses
import os
import shutil

import ipadic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hefspark.corpus.term_columns import tokenizer_from
from hefspark.errors import SetupError
from hefspark.settings import build_settings
from hefspark.text.tokenizer import Tokenizer, TokenizerSpec, open_tokenizer


def tokenize(texts, **options):
    return open_tokenizer(TokenizerSpec.create(**options))(texts)


def terms(text, **options):
    return tokenize([text], **options).terms[0].as_py()


@pytest.mark.parametrize("dictionary", ["ipadic", "unidic-lite"])
def test_japanese_gives_base_forms_of_nouns_verbs_and_adjectives(dictionary):
    found = terms("寒かったので電車がとても遅れています。", dictionary=dictionary)
    assert found == ["寒い", "電車", "遅れる"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The trains were running late", ["train", "run", "late"]),
        ("RT @a_b: fish &amp; chips https://example.com/x?y=1", ["fish", "chip"]),
        ("@me@example.social Mum’s coffeeeee", ["mum", "coffee"]),
        ("#SnowDay 2026", ["snow", "day", "#snowday"]),
        ("ﾊﾞｽとＴＡＸＩ", ["バス", "taxi"]),
        ("@abcさん 大雪ですhttps://example.com/a 電車 #京都", ["大雪", "電車", "京都", "#京都"]),
        ("雨\0電車が遅延\ud83d", ["雨", "電車", "遅延"]),
        ("☆♪ (^^)/ 123", []),
        (None, []),
    ],
)
def test_a_post_gives_these_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        (
            "ja",
            [
                "温泉",
                "大雨洪水警報発令中",
                "了解",
                "今日天気最高",
                "iPhone 15 Pro Max買った",
                "雨(´Д`)",
            ],
        ),
        ("en", ["lol ok", "pizza time", "sushi", "no idea ¯\\_(ツ)_/¯", "Lunch at the café"]),
        ("zh", ["我今天很高兴", "今天天氣很好", "他是我的朋友"]),
        ("es", ["estoy muy cansado hoy", "El tren llega tarde por la nieve"]),
        ("fr", ["il pleut beaucoup"]),
        ("ko", ["감사합니다"]),
        ("ru", ["Сегодня очень холодно"]),
        ("und", ["", "😀", "https://example.com", "123"]),
    ],
)
def test_each_post_gets_its_own_language(language, texts):
    found = tokenize(texts)
    assert found.language.to_pylist() == [language] * len(texts)
    assert language in ("ja", "en") or not len(found.terms.flatten())


def test_a_very_long_run_of_kana_does_not_lose_the_rest():
    assert terms("あ" * 100_000 + "。電車")[-1] == "電車"


def test_users_stop_words_are_normalised_like_the_text(tmp_path):
    (tmp_path / "words.txt").write_text("ﾊﾞｽ\nRain\n\nsnow\n")
    spec = tokenizer_from(build_settings(overrides=[f"text.stop_words={tmp_path / 'words.txt'}"]))
    found = open_tokenizer(spec)(["バスと電車", "rain, #snow and the wind"]).terms
    assert found.to_pylist() == [["電車"], ["wind"]]


def test_a_dictionary_in_a_folder_with_a_space_works(tmp_path):
    folder = tmp_path / "my dictionary"
    shutil.copytree(ipadic.DICDIR, folder, copy_function=os.symlink)
    assert terms("電車が遅れた", dictionary=str(folder)) == ["電車", "遅れる"]


def test_a_missing_or_different_dictionary_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"no sys\.dic"):
        TokenizerSpec.create(str(tmp_path))
    with pytest.raises(SetupError, match="not the one expected"):
        Tokenizer(dataclasses.replace(TokenizerSpec.create(), dictionary_identity="another"))


PIECES = st.sampled_from(["雨が降る", "late bus", "#tag", "。", " ", "\n", "&lt;", "@x", "ｶﾞ", "好"])
TEXTS = st.lists(PIECES | st.text(st.characters(), max_size=8), max_size=6).map("".join)


@given(st.lists(TEXTS, max_size=6))
def test_any_batch_gives_what_its_posts_give_one_by_one(texts):
    together = tokenize(texts).terms.to_pylist()
    assert together == [terms(text) for text in texts]
    for term in (term for post in together for term in post):
        assert any(map(str.isalpha, term))
        assert "\t" not in term


@pytest.mark.parametrize("dictionary", ["ipadic", "unidic-lite"])
def test_spellings_of_a_word_have_one_reading(dictionary):
    tokenizer = open_tokenizer(TokenizerSpec.create(dictionary))
    found = tokenizer.readings(["息子", "ムスコ", "むすこ", "食べる", "rain"])
    assert found == ["むすこ", "むすこ", "むすこ", "たべる", "rain"]
