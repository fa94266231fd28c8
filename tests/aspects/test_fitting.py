from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from hefspark.aspects.aspect_file import Aspect, read_aspects
from hefspark.aspects.fit import association_table, fit_model
from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.aspects.starter import LIFE_ASPECTS
from hefspark.errors import LabelError
from hefspark.model import aspect_model
from hefspark.model.columns import is_about
from hefspark.model.term_tables import count_terms
from hefspark.pipeline.fit import check_overlap, fit
from hefspark.settings import Settings
from hefspark.settings.model import FitSettings
from hefspark.text.same_post import post_hashes
from hefspark.text.tokenizer import TokenizerSpec
from hefspark.topics.model import LdaRun, TopicModel
from hefspark.topics.plan import LdaSpec

GROUPS = [["cat", "kitten", "purr"], ["guitar", "piano", "drum"], ["tax"], ["moon"]]
TERMS = [term for group in GROUPS for term in group]
COUNTS = sparse.csr_array(np.array([[50.0 * (t in g) for g in GROUPS] for t in TERMS], np.float32))
TOPICS = TopicModel(
    id="",
    terms=pa.array(TERMS),
    term_posts=np.full(len(TERMS), 50),
    posts=400,
    runs=(LdaRun(LdaSpec(4, 0.1, 0.1, 1), COUNTS),),
    word_vectors=np.zeros((len(TERMS), 0), np.float16),
    tokenizer=TokenizerSpec.create(),
    corpus="",
)


def labels(pairs=(("my cat", "Pets"), ("a kitten", "Pets"), ("guitar", "Music")), annotators="a"):
    choices = [[Choice(name, aspect) for name in annotators] for _, aspect in pairs]
    aspects = tuple(sorted({aspect for _, aspect in pairs}))
    posts = [LabelledPost(text, row=row) for row, (text, _) in enumerate(pairs, 2)]
    return Labels("labels.csv", aspects, posts, choices)


@pytest.mark.parametrize("method", ["calibrated", "paper"])
def test_topics_carry_a_label_to_terms_that_no_label_has(method):
    fitted = fit_model(TOPICS, labels(), FitSettings(method=method))
    found = fitted.model.predict_proba(["purring", "the drums"])
    assert [fitted.model.aspects[n] for n in found.argmax(axis=1)] == ["Pets", "Music"]
    np.testing.assert_allclose(found.sum(axis=1), 1, rtol=1e-6)
    strongest = [row for row in association_table(fitted).to_pylist() if row["rank"] == 1]
    assert {row["aspect"]: row["topic"] for row in strongest} == {"Music": 1, "Pets": 0}


def test_no_known_term_or_an_uncovered_language_gives_no_distribution():
    model = fit_model(TOPICS, labels(), FitSettings()).model
    texts = ["zzyzx", "", None, "今日はpianoを弾きました", "estoy muy cansado hoy con el piano"]
    assert np.isnan(model.predict_proba(texts)).all()
    assert model.predict_proba([]).shape == (0, 2)


def test_shares_do_not_depend_on_the_number_of_annotators():
    one, five = (
        fit_model(TOPICS, labels(annotators=a), FitSettings()).model for a in ("a", "abcde")
    )
    texts = pa.array(["cat piano", "moon"])
    np.testing.assert_array_equal(one.predict(texts).shares, five.predict(texts).shares)
    np.testing.assert_array_equal(
        one.predict_proba(["cat piano", "moon"]), one.predict(texts).shares
    )


def test_own_labels_can_join_the_starter_set():
    pets = labels([("my cat", "Pets"), ("kitten purrs", "Pets"), ("cat purrs", "Pets")])
    model = fit_model(TOPICS, pets, FitSettings(starter="add")).model
    found = model.predict_proba(
        ["a purring kitten", "電車が遅延している", "dentist for my toothache"]
    )
    assert [model.aspects[n] for n in found.argmax(axis=1)] == ["Pets", "Traffic", "Health"]


def test_an_encoder_tells_apart_what_terms_cannot(monkeypatch):
    def embed(_name, texts):
        return np.array([[1, 0] if "not" in text else [0, 1] for text in texts], np.float32)

    monkeypatch.setattr(aspect_model, "encode", embed)
    taught = labels([("a cat", "Yes"), ("not a cat", "No"), ("tax", "Yes"), ("not tax", "No")])
    model = fit_model(TOPICS, taught, FitSettings(encoder="any"), embed=embed).model
    assert model.predict_proba(["not the moon", "the moon"]).argmax(axis=1).tolist() == [0, 1]


def test_labels_that_share_no_term_with_the_corpus_are_named(caplog):
    check_overlap(labels([("cat", "A"), ("zebra", "B")]), TOPICS)
    assert "1 of the 2 posts in labels.csv share no term with the corpus (row 3)" in caplog.text
    with pytest.raises(LabelError, match="row 2, 3"):
        check_overlap(labels([("電車", "A"), ("大雪", "B")]), TOPICS)


def test_a_post_is_about_aspects_above_its_mean_and_a_third_of_its_largest():
    shares = np.array([[0.6, 0.3, 0.1, 0], [0.9, 0.1, 0, 0], [0.25] * 4, [np.nan] * 4])
    assert is_about(shares).sum(axis=1).tolist() == [2, 1, 4, 0]


def tops(model, *texts):
    return [model.aspects[n] for n in model.predict_proba(texts).argmax(axis=1)]


def with_sample(posts):
    sample = count_terms(pa.array([post.split() for post in posts]), TOPICS.terms).sign()
    return replace(TOPICS, sample=sample, sample_languages=np.full(len(posts), "en"))


@pytest.fixture(scope="module")
def starter():
    return fit_model(TOPICS, None, FitSettings()).model


def test_the_starter_model_knows_words_that_the_corpus_lacks(starter):
    texts = [
        "地震で停電して避難所にいる",
        "ムスコと妻と実家へ",
        "new phone app is great",
        "おはよう",
    ]
    assert tops(starter, *texts) == ["Disaster", "Contact", "Hobby", "Other"]
    assert tops(starter, "無事に仕事が終わった", "thank you so much") == ["Work", "Other"]
    assert np.isnan(starter.predict_proba(["qqzzxx", ""])).all()


def test_a_corpus_about_one_aspect_raises_its_share_of_a_doubtful_post(starter):
    musical = fit_model(
        with_sample(["guitar piano", "drum piano"] * 500), None, FitSettings()
    ).model
    before, after = (
        m.predict_proba(["tonight"])[0, LIFE_ASPECTS.index("Hobby")] for m in (starter, musical)
    )
    assert after > 1.3 * before


def test_labels_that_miss_a_life_aspect_do_not_take_it_away():
    words, seen = "guitar lunch boss exam rain tax", "Hobby Eating Work School Weather Other"
    pairs = list(zip(words.split(), seen.split(), strict=True))
    model = fit_model(TOPICS, labels(pairs), FitSettings()).model
    assert model.aspects == list(LIFE_ASPECTS)
    assert tops(model, "earthquake and tsunami damage") == ["Disaster"]


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("cat piano", "piano cat"),
        ("cat 🍣", "cat 🚃"),
        ("cat https://youtu.be/x", "cat https://github.com/x"),
    ],
)
def test_word_order_emoji_and_linked_sites_can_be_learned(yes, no):
    model = fit_model(TOPICS, labels([(yes, "Yes"), (no, "No")] * 5), FitSettings()).model
    assert tops(model, yes, no) == ["Yes", "No"]


def test_a_rare_aspect_is_still_predicted():
    pairs = [("cat", "Common")] * 100 + [
        ("moon", "Common"),
        ("tax cat", "Rare"),
        ("tax cat", "Rare"),
    ]
    assert tops(fit_model(TOPICS, labels(pairs), FitSettings()).model, "tax cat") == ["Rare"]


def test_labels_in_another_language_cover_that_language():
    pairs = [
        ("mi gato duerme en la cocina todo el día", "Mascotas"),
        ("quiero tocar la guitarra en el concierto", "Música"),
    ]
    model = fit_model(TOPICS, labels(pairs), FitSettings()).model
    assert model.languages == ["es"]
    assert tops(model, "los gatos duermen mucho durante el invierno") == ["Mascotas"]


def test_a_topics_size_does_not_raise_its_relevance():
    counts = np.zeros((len(TERMS), 4), np.float32)
    counts[:3, 0], counts[3:6, 1], counts[:, 2], counts[6:, 3] = 50, 50, 5000, 50
    topics = replace(TOPICS, runs=(LdaRun(LdaSpec(4, 0.1, 0.1, 1), sparse.csr_array(counts)),))
    rows = association_table(fit_model(topics, labels(), FitSettings())).to_pylist()
    assert {row["aspect"]: row["topic"] for row in rows if row["rank"] == 1} == {
        "Music": 1,
        "Pets": 0,
    }


def test_a_stored_model_knows_its_labelled_posts(tmp_path):
    table = pd.DataFrame({"text": ["my cat", "guitar"], "aspect": ["Pets", "Music"]})
    result = fit(TOPICS, table, tmp_path / "model")
    assert set(result.model.training_posts.to_pylist()) == set(
        post_hashes(["RT @a: My cat!", "guitar"])
    )
    assert "2 aspects by the calibrated method, from 2 labelled posts" in str(result)
    for name, table in result.tables_written.items():
        assert list(result.to_pandas(name)) == list(table.columns)


POSTS = [
    "cat purr",
    "cat kitten",
    "kitten purr",
    "guitar drum",
    "drum piano",
    *["tax", "moon"] * 4,
] * 20


def test_keywords_take_on_the_terms_of_their_posts_and_leave_the_rest_to_other(tmp_path):
    (tmp_path / "aspects.csv").write_text('aspect,keywords\nPets,"Cats, zebra"\nMusic,guitar\n')
    result = fit(with_sample(POSTS), out=tmp_path / "model", aspects=tmp_path / "aspects.csv")
    assert tops(result.model, "kitten purrs", "drums", "tax", "moon") == [
        "Pets",
        "Music",
        "Other",
        "Other",
    ]
    pets = result.keywords[0]
    assert (pets.posts, set(pets.terms_taken_on), pets.never_found) == (
        40,
        {"kitten", "purr"},
        ["zebra"],
    )
    assert "Not found Pets: zebra" in str(result)


@pytest.mark.parametrize(
    ("own", "settings", "aspects"),
    [
        (None, {"other": False}, {"Pets", "Money"}),
        (None, {"starter": "add"}, {"Pets", "Money", *LIFE_ASPECTS}),
        (labels([("guitar", "Music"), ("drum", "Music")]), {}, {"Pets", "Money", "Music", "Other"}),
    ],
)
def test_keywords_work_alone_beside_the_life_aspects_and_with_labels(own, settings, aspects):
    described = [Aspect("Pets", ("cat",)), Aspect("Money", description="About tax.")]
    model = fit_model(with_sample(POSTS), own, FitSettings(**settings), described=described).model
    assert set(model.aspects) == aspects
    assert tops(model, "kitten purrs", "tax") == ["Pets", "Money"]
    assert not own or tops(model, "guitar and drums") == ["Music"]
    assert "Eating" not in aspects or tops(model, "pizza for lunch") == ["Eating"]


def test_keywords_that_cannot_work_are_refused():
    with pytest.raises(LabelError, match="No keyword occurs"):  # its only term is "tax"
        fit_model(with_sample(POSTS), None, FitSettings(), described=[Aspect("A", ("tax-12345",))])
    with pytest.raises(LabelError, match="No keyword occurs"):
        fit_model(with_sample(POSTS), None, FitSettings(), described=[Aspect("Zoo", ("zebra",))])
    with pytest.raises(LabelError, match="'Zoo' has no keywords"):
        fit(TOPICS, aspects=pd.DataFrame({"aspect": ["Pets", "Zoo"], "keywords": ["cat", None]}))


def test_rows_of_one_aspect_are_merged_however_they_are_spelled():
    table = pd.DataFrame(
        {"Aspect": ["猫", "other", "猫"], "Keywords": ["ねこ、にゃん", "", "ねこ, 子猫"]}
    )
    assert read_aspects(table, Settings()) == [
        Aspect("猫", ("ねこ", "にゃん", "子猫")),
        Aspect("Other"),
    ]
