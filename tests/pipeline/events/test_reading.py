import re

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hefspark.pipeline.events.discovery import subjects_of
from hefspark.pipeline.events.gazetteer import Uses, build_gazetteer
from hefspark.pipeline.events.polarity import Polarity
from hefspark.pipeline.events.post_reader import Reader
from hefspark.pipeline.events.tagger import split_words, tag
from hefspark.pipeline.events.words import Words, prose_of
from hefspark.text.tokenizer import TokenizerSpec

SPEC = TokenizerSpec.create()
NAMES = {name: name for name in ("Mira Voss", "Orbix", "田中", "オービックス")}


def read(text, language="en", aliases=NAMES, spec=SPEC, nouns=(), uses=None):
    reader = Reader(build_gazetteer(aliases, uses or Uses.none()), spec)
    return reader.read(pa.array([text]), pa.array([language]), [nouns])[0]


def uses_in(texts, language):
    uses = Uses.none()
    uses.add(Words.of(prose_of(pa.array(texts)), language, SPEC))
    return uses


def discovered(texts, text, language="en"):
    return read(text, language, aliases={}, uses=uses_in(texts, language)).mentions


def test_neighbours_settle_an_ambiguous_word():
    assert tag(split_words("They plan the work")) == ["PRP", "VB", "DT", "NN"]
    assert tag(split_words("Orbix hits the coast"))[1] == "VBZ"
    assert split_words("Sen. O'Neil can’t pay $4.50") == [
        "Sen.",
        "O'Neil",
        "ca",
        "n't",
        "pay",
        "$4.50",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mira Voss donated her piano.", [("Mira Voss", "donated", "her piano")]),
        ("mira voss showed up at the gala", [("Mira Voss", "showed up", "at the gala")]),
        ("Orbix didn't pay the workers", [("Orbix", "didn't pay", "the workers")]),
        ("Mira Voss has resigned.", [("Mira Voss", "has resigned", "")]),
        ("The rivals of Orbix launched a rocket", []),
        ("Orbix must pay the workers", []),
        ("If Orbix launches a rocket, call me", []),
        ("Orbix launched a rocket?", []),
    ],
)
def test_english_actions(text, expected):
    assert read(text).statements.actions == expected


@pytest.mark.parametrize(
    ("text", "sign", "pattern"),
    [
        ("Mira Voss looks absolutely stunning", 1, "is"),
        ("Mira Voss is my hero", 1, "is"),
        ("Orbix is a perfect disaster", -1, "is"),
        ("Orbix is not good", -1, "is"),
        ("Orbix isn't bad", 1, "is"),
        ("Mira Voss is gorgeus", 1, "is"),
        ("Mira Voss is sooooo prettyyyy", 1, "is"),
        ("Mira Voss looks tall.", 0, "is"),
        ("I really hate Orbix", -1, "i"),
        ("I don't like Orbix", -1, "i"),
        ("I can't stand Mira Voss", -1, "i"),
        ("Orbix sucks", -1, "near"),
        ("we met the brilliant Mira Voss.", 1, "near"),
    ],
)
def test_english_opinions(text, sign, pattern):
    assert [one[2:] for one in read(text).statements.opinions] == [(sign, pattern)]


@pytest.mark.parametrize(
    "text",
    [
        "Is it true that Orbix is good?",
        "terrible weather in Orbix",
        "Orbix is in town",
        "the soup was great #Orbix",
        "Orbix is open.",
        "Mira Voss is safe.",
        "I hope Orbix is good",
        "Mira Voss is happy",
        "I am proud to present Mira Voss",
        "I oppose Orbix's plan",
    ],
)
def test_questions_facts_and_verdicts_on_other_things_are_no_opinions(text):
    assert read(text).statements.opinions == []


@pytest.fixture(params=["ipadic", "unidic-lite"])
def spec(request):
    pytest.importorskip(request.param.replace("-", "_"))
    return TokenizerSpec.create(request.param)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "オービックスが新しいロケットを発表した。",
            [("オービックス", "発表した", "新しいロケットを")],
        ),
        ("田中さんは大会で記録を破りました", [("田中", "破りました", "大会で記録を")]),
        ("田中さんが優勝しましたか", []),
        ("田中さんに手紙を書いた", []),
        ("田中さんが書いた手紙を読む", []),
        ("田中さんが勝ったら嬉しい", []),
        ("オービックス落ちた。", [("オービックス", "落ちた", "")]),
        ("オービックス買った。", []),
        ("オービックス、新型を発表", [("オービックス", "発表", "新型を")]),
        ("警察が田中を逮捕した", [("警察", "逮捕した", "田中を")]),
    ],
)
def test_japanese_actions(text, expected, spec):
    assert read(text, "ja", spec=spec).statements.actions == expected


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("オービックスは本当に素晴らしい", [1]),
        ("私は田中さんが嫌いです", [-1]),
        ("オービックスは面白くなかった", [-1]),
        ("オービックスは好きじゃない", [-1]),
        ("オービックスは好きではありません", [-1]),
        ("オービックスは悪くない", [1]),
        ("オービックスは好きですか", []),
        ("マカロンうまい #オービックス", []),
        ("オービックスは綺麗な人がいる", []),
    ],
)
def test_japanese_opinions(text, signs, spec):
    assert [one.sign for one in read(text, "ja", spec=spec).statements.opinions] == signs


def test_own_words_add_to_the_lexicon_and_take_from_it():
    polarity = Polarity({"mid": -1, "sick": 0})
    assert [polarity.sign(word) for word in ("mid", "sick", "lovely", "table")] == [-1, 0, 1, 0]


def test_spellings_hashtags_and_misspellings_are_one_entity():
    texts = ["we met Zarnowsky at the Grand Harbor"] * 4 + ["hello Zarnowski", "go #grandharbor"]
    text = "#Zarnowsky zarnowski ZARNOWSKY near #GRANDHARBOR"
    assert discovered(texts, text) == ["Zarnowsky"] * 3 + ["Grand Harbor"]


def test_a_full_name_joins_its_surname():
    texts = ["ask Zarnowsky"] * 3 + ["ask Ilya Zarnowsky"] * 2
    assert discovered(texts, "Ilya Zarnowsky spoke") == ["Zarnowsky"]


def test_ordinary_words_are_not_taken_for_names():
    texts = ["we saw Isa at the Mall", "Please vote", "go and Vote"] + ["i vote"] * 9
    assert discovered(texts, "Vote now, it is a mall near the Mall") == ["Mall"]


def test_japanese_width_and_hashtags_merge():
    texts = ["北海道でオービックスを見た"] * 2
    text = "#北海道 のｵｰﾋﾞｯｸｽ"
    assert discovered(texts, text, "ja") == ["北海道", "オービックス"]


def test_a_hashtag_does_not_make_a_name_of_its_word():
    assert discovered(["眠い #ない"] * 2 + ["時間がない"] * 9, "お金がない #ない", "ja") == []
    assert discovered(["出発 #たびだち"] * 2, "たびだちの日 #たびだち", "ja") == ["#たびだち"]


@pytest.mark.parametrize("name", ["New Orleans", "Chris Evans", "Evans", "Reagan", "Jordan"])
def test_a_name_may_end_as_a_nationality_does(name):
    assert discovered([f"we saw {name} there"] * 2, f"it was {name}") == [name]


@pytest.mark.parametrize("word", ["Texans", "Iowans", "Floridians", "American", "Swedish"])
def test_a_nationality_is_no_name(word):
    assert discovered([f"we saw {word} there"] * 2, f"it was {word}") == []


def test_laughter_is_no_name():
    assert discovered(["面白いWWW", "すごいＷＷＷ"], "それはwww", "ja") == []


def test_nouns_and_their_compounds_are_found_outside_names():
    texts = ["Two power outages hit Orbix today", "計画停電で電車が止まった", "#earthquake"]
    batch = pa.record_batch([pa.array(texts), pa.array(["en", "ja", "en"])], ["text", "lang"])
    entities, nouns = subjects_of(batch, build_gazetteer(NAMES, Uses.none()), SPEC)
    assert entities.to_pylist() == [["Orbix"], [], []]
    assert nouns.to_pylist() == [
        ["power outage", "power", "outage"],
        ["計画停電", "計画", "停電", "電車"],
        ["earthquake"],
    ]


def test_a_bursting_noun_acts_as_a_name_does():
    said = read("The storm closed the harbour.", nouns={"storm"}).statements
    assert said.actions == [("storm", "closed", "the harbour")]
    said = read("電車が止まった。", "ja", nouns={"電車"}).statements
    assert said.actions == [("電車", "止まった", "")]


def test_no_handle_or_address_becomes_a_name_or_part_of_a_statement():
    texts = ["Orbix hired @Zarno_w", "Orbix hired Ilya.Zarnowsky@example.com"]
    assert not any("Zarno" in spelling for spelling in uses_in(texts, "en").names)
    for text in texts:
        assert read(text).statements.actions == [("Orbix", "hired", "@user")]


def test_aliases_may_be_handles_and_hold_punctuation():
    aliases = {"@orbix_hq": "Orbix", "Orbix.com": "Orbix", "McVoss's": "McVoss's", "WHO": "WHO"}
    text = "@Orbix_HQ, orbix.com, #McVosss and McVoss’s: who is the WHO"
    assert read(text, aliases=aliases).mentions == ["Orbix"] * 2 + ["McVoss's"] * 2 + ["WHO"]


PIECES = re.split(
    " ", "Orbix Mira Voss I love is not it so 's of the by ? . , # @ $ ♥ 田中 が は を 好き ない \n"
)


TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map(" ".join)
READER = Reader(build_gazetteer(NAMES, Uses.none()), SPEC)


@given(st.lists(st.tuples(TEXTS, st.sampled_from(["en", "ja"])), min_size=1, max_size=3))
def test_a_batch_reads_as_its_posts_alone_and_opinions_are_of_named_entities(posts):
    def read_batch(rows):
        return READER.read(*map(pa.array, zip(*rows, strict=True)), [()] * len(rows))

    uses_in([text for text, _ in posts], posts[0][1])
    assert read_batch(posts) == [read_batch([post])[0] for post in posts]
    for places, _, said, *_ in read_batch(posts):
        assert {one.entity for one in said.opinions} <= set(places)
