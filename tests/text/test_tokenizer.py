import dataclasses
import os
import shutil

import ipadic
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hefspark.corpus.term_columns import tokenizer_from
from hefspark.errors import SetupError
from hefspark.settings import build_settings
from hefspark.text.language import main_languages
from hefspark.text.normal_form import nfkc
from hefspark.text.signs import signs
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
        ("ハ゛スのあ゛と、ラ－メンとコ−ヒ−とカレ―〜", ["バス", "ラーメン", "コーヒー", "カレー"]),
        ("Snow <U+2744><U+FE0F> caf<U+00E9> <ed><U+00A0><U+00BD>", ["snow", "café"]),
        ("the roadpic.twitter.com/Ab1 shut https:// example.org/ro ad …", ["road", "shut"]),
        ("花粉症で勉強会を欠席", ["花粉", "症", "花粉症", "勉強", "会", "勉強会", "欠席"]),
        ("ダーク サイドを再起動", ["ダーク", "サイド", "起動", "再起動"]),
        ("らーめんうめーーｗｗｗｗｗｗ ママのバイト〜", ["ラーメン", "うまい", "ママ", "バイト"]),
        ("hubby's bday tmrw, hahahaha im so tired", ["husband", "birthday", "tomorrow", "tired"]),
        (
            "Los trenes llegaron tarde al trabajo por las lluvias",
            ["tren", "llegar", "trabajo", "lluvia"],
        ),
        ("L’école est fermée à cause des orages", ["école", "fermé", "cause", "orage"]),
        ("Поезда опаздывают из-за снега", ["поезд", "опаздывать", "снег"]),
        ("這家餐廳的牛肉麵非常好吃", ["這家", "餐廳", "牛肉麵", "非常", "好吃"]),
        ("วันนี้ฝนตกหนักมาก", ["ฝน", "ตกหนัก"]),
        ("오늘 지진이", ["오늘", "지진", "진이"]),
        ("दिल्ली में बहुत #बारिश", ["दिल्ली", "बारिश", "#बारिश"]),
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
        (
            "en",
            [
                "DM me.",
                "oh nooo",
                "Lost again (ノಠ益ಠ)ノ彡┻━┻",
                "lol ok",
                "pizza time",
                "sushi",
                "no idea ¯\\_(ツ)_/¯",
                "Lunch at the café",
            ],
        ),
        (
            "zh",
            [
                "我今天很高兴",
                "今天天氣很好",
                "他是我的朋友",
                "我們在「ユニクロ」買了很多東西，這個很便宜",
            ],
        ),
        ("es", ["estoy muy cansado hoy", "El tren llega tarde por la nieve"]),
        ("fr", ["il pleut beaucoup"]),
        ("ko", ["감사합니다"]),
        ("ru", ["Сегодня очень холодно"]),
        ("und", ["", "😀", "https://example.com", "123", "¯\\_(ツ)_/¯"]),
    ],
)
def test_each_post_gets_its_own_language(language, texts):
    found = tokenize(texts)
    assert found.language.to_pylist() == [language] * len(texts)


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


PIECES = st.sampled_from(
    [
        "雨が降る",
        "late bus",
        "#tag",
        "。",
        " ",
        "\n",
        "&lt;",
        "@x",
        "ｶﾞ",
        "好",
        "会",
        "las lluvias de hoy",
        "지진",
    ]
)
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


@pytest.mark.parametrize(
    "name",
    [
        "@qzxv", "＠ｑｚｘｖ", "thanks@qzxv", "qzxv.k@example.com", "qzxv[at]example.com",
        "RT qzxv:", "id:qzxv", "u/qzxv", "qzxv_99", "example.com/qzxv",
        "qzxv.bsky.social", "&#64;qzxv",
    ],
)  # fmt: skip
@pytest.mark.parametrize("post", ["電車{}が遅れた", "The train {} was late", "El tren {} llegó"])
def test_no_way_of_writing_a_handle_makes_it_a_term(post, name):
    found = terms(post.format(name))
    assert found and not any("qzxv" in term or "example" in term for term in found)


def test_only_the_named_languages_get_terms():
    found = open_tokenizer(TokenizerSpec.create())(["late bus", "el tren llega tarde"], ["es"])
    assert found.terms.to_pylist() == [[], ["tren", "llegar"]]
    assert found.language.to_pylist() == ["en", "es"]


def test_strays_are_not_main_languages():
    assert main_languages({"en": 30, "ja": 950, "ko": 19, "und": 5000}) == ("ja", "en")
    assert main_languages({"und": 3}) == ()


def test_an_older_arrow_gives_the_same_normal_form(monkeypatch):
    texts = pa.array(["ﾊﾞｽか\u3099 cafe\u0301 ①", None, "plain"])
    assert nfkc(texts).to_pylist() == ["バスが café 1", None, "plain"]
    monkeypatch.setattr(pa, "cpp_version_info", pa.cpp_version_info._replace(major=18))
    assert nfkc(texts).to_pylist() == ["バスが café 1", None, "plain"]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("花粉症でラ－メン食べた #京都", "ja", ["花粉", "症", "メン", "食べる", "京都", "#京都"]),
        (
            "#SnowDay wow ann@example.com tired",
            "en",
            ["snow", "day", "#snowday", "wow", "ann", "example", "com", "tire"],
        ),
        ("El tren llega tarde por la nieve", "es", []),
    ],
)
def test_the_first_rules_give_what_they_gave(text, language, expected):
    found = tokenize([text], rules_version=1)
    assert (found.language[0].as_py(), found.terms[0].as_py()) == (language, expected)


def test_signs_are_emoji_and_well_known_sites():
    texts = ["雨☔️👍🏽 https://youtu.be/x", "https://www.amazon.co.jp/x https://ann.example/", None]
    assert signs(pa.array(texts)).to_pylist() == [["☔", "👍", "//video"], ["//amazon"], []]
