from itertools import compress

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hefspark.errors import InputError
from hefspark.pipeline.mood.lexicon import MOODS, Lexicon, load_lexicon
from hefspark.pipeline.mood.taggers import LexiconTagger
from hefspark.settings import Settings, build_settings
from hefspark.store.locations import locate
from hefspark.text.tokenizer import TokenizerSpec

SHIPPED, TOKENIZER = load_lexicon(None, Settings()), TokenizerSpec.create()


def moods_of(texts, lexicon=SHIPPED):
    shown = LexiconTagger(lexicon, TOKENIZER)(pa.array(texts, pa.string()))
    rows = shown.shown(len(texts), len(lexicon.moods))
    return [" ".join(sorted(compress(lexicon.moods, row))) for row in rows]


def lexicon_from(tmp_path, text, *given_settings):
    (tmp_path / "lexicon.csv").write_text(text)
    return load_lexicon(locate(tmp_path / "lexicon.csv"), build_settings("", given_settings))


@pytest.mark.parametrize(
    ("text", "moods"),
    [
        ("Sooo HAPPYYY today", "joy"),
        ("it annoys me", "anger"),
        ("#SoScared", "fear"),
        ("rain again :(((", "sadness"),
        ("note: (see above)", ""),
        ("ok😭😭", "sadness"),
        ("@happy https://sad.example/angry", ""),
        ("I'm not scared", ""),
        ("I don’t really enjoy it", ""),
        ("No. Scared of it", "fear"),
        ("not sad but furious", "anger"),
        ("can't stop smiling", "joy"),
        ("can't wait so excited", "joy"),
        ("no doubt scary", "fear"),
        ("see you at happy hour", ""),
        ("I am not happy", "sadness"),
        ("昨日は本当に嬉しかった", "joy"),
        ("あの態度には腹が立った", "anger"),
        ("全然怖くない", ""),
        ("不安はありません", ""),
        ("心配していません", ""),
        ("怖くて眠れない", "fear"),
        ("不安なんです", "fear"),
        ("悲しくて仕方ない", "sadness"),
        ("恐らく最高気温です", ""),
        ("ｲﾗｲﾗする", "anger"),
        ("明日は遠足😊😊！", "joy"),
        ("また雨(T_T)", "sadness"),
        ("また雨(;_;)", "sadness"),
        ("晴れた(^^)", "joy"),
    ],
)
def test_the_shipped_lexicon_reads_inflection_negation_and_faces(text, moods):
    assert moods_of([text]) == [moods]


def test_every_shipped_entry_finds_itself():
    found = moods_of(SHIPPED.terms)
    expected = [" ".join(sorted(moods)) for moods in SHIPPED.term_moods]
    assert [t for t, a, b in zip(SHIPPED.terms, found, expected, strict=True) if a != b] == []


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(["not", "happy", "hour", "怖く", "ない", ".", ""]))))
def test_a_post_is_judged_without_its_neighbours(posts):
    texts = [" ".join(words) for words in posts]
    assert moods_of(texts) == [moods_of([text])[0] for text in texts]


@pytest.mark.parametrize(
    "text",
    [
        "term,mood\nover the moon,joy\nglum,sadness\n",
        "My list\n\nEmotion;Word\nJoy;Over_the_Moon\nSADNESS;glum\n",
        "over the moon\tjoy\t1\nglum\tjoy\t0\nglum\tsadness\t1\n",
        "word,sadness,joy\nover the moon,0,1\nglum,1,\n",
        "term,category,emotion\nover the moon,Joy,Positive\nglum,Sadness,Negative\n",
    ],
)
def test_lexicons_of_several_shapes_are_the_same(tmp_path, text):
    expected = Lexicon(MOODS[:2], ("over the moon", "glum"), (("joy",), ("sadness",)))
    assert lexicon_from(tmp_path, text) == expected


def test_own_moods_are_kept_and_can_be_chosen(tmp_path):
    text = "term,mood\nyawn,boredom\nびっくり,surprise\n"
    found = moods_of(["he yawned", "びっくりした", "happy"], lexicon_from(tmp_path, text))
    assert found == ["boredom", "surprise", ""]
    assert lexicon_from(tmp_path, text, "mood.moods=Surprise").terms == ("びっくり",)
    with pytest.raises(InputError, match="has the moods boredom, surprise"):
        lexicon_from(tmp_path, text, "mood.moods=joy")


def test_wordnet_affect_gives_the_four_moods(public_data):
    lexicon = load_lexicon(locate(public_data / "gold" / "wordnet_affect.tsv"), Settings())
    assert lexicon.moods == MOODS
    assert moods_of(["I am furious"], lexicon) == ["anger"]
