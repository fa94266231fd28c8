from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse
from scipy.spatial.distance import jensenshannon

from hefspark.aspects.calibration import Examples, Objective, TermFeatures
from hefspark.aspects.fit import association_table, fit_model
from hefspark.aspects.labels import USUAL_SMOOTHING, Choice, LabelledPost, Labels
from hefspark.errors import LabelError
from hefspark.model import aspect_model
from hefspark.model.aspect_model import is_about, smooth
from hefspark.model.term_tables import TermTables
from hefspark.pipeline.fit import check_overlap
from hefspark.settings.model import FitSettings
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


@pytest.fixture
def objective():
    random = np.random.default_rng(0)

    def some(*shape):
        return random.normal(size=shape).astype(np.float32)

    present = sparse.csr_array(np.eye(6, 5, dtype=np.float32) + np.eye(6, 5, -1, dtype=np.float32))
    language, shares = np.eye(2, dtype=np.float32)[[0, 1] * 3], random.dirichlet(np.ones(3), 6)
    examples = Examples(present, language, some(6, 2) / 4, shares, some(6) ** 2)
    features = TermFeatures(some(5, 2), sparse.csr_array(some(5, 3)))
    return Objective(examples, features, some(5, 3), 1 + some(5) ** 2)


def test_the_gradient_is_that_of_the_loss(objective):
    point = np.random.default_rng(1).normal(0, 0.2, objective.size)
    steps = np.eye(objective.size) * 1e-2
    numeric = [(objective(point + step)[0] - objective(point - step)[0]) / 2e-2 for step in steps]
    np.testing.assert_allclose(objective(point)[1], numeric, atol=1e-3)


def test_the_loss_is_scipys_divergence_of_what_the_model_predicts(objective):
    present, language, _, shares, weights = objective.examples
    plain = TermTables(
        objective.idf, np.exp(objective.base), np.zeros((5, 3)), *[np.ones((2, 3))] * 2
    )
    predicted = replace(plain, bias=np.zeros((2, 3))).shares(present, language.argmax(axis=1))
    pair = (smooth(rows, USUAL_SMOOTHING) for rows in (predicted, shares))
    expected = weights @ jensenshannon(*pair, axis=1) ** 2
    assert objective(np.zeros(objective.size))[0] == pytest.approx(expected, rel=1e-4)
