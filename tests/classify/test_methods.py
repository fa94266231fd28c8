"""The mathematics, against scikit-learn and without a JVM."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse, special
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer

from hefspark.classify import learners, measures
from hefspark.classify.calibration import Calibration, decide
from hefspark.classify.classifier import probability_columns
from hefspark.classify.examples import Example, Examples
from hefspark.classify.features import Tfidf, count_all
from hefspark.classify.quantities import quantity_terms
from hefspark.classify.scorers import open_scorer
from hefspark.classify.splits import TEST, searched_rows, split
from hefspark.classify.texts import Texts
from hefspark.text.tokenizer import TokenizerSpec


def texts_of(*texts):
    return Texts(pa.array(texts, pa.string()), TokenizerSpec.create())


def test_words_keep_negation_pronouns_and_emoji():
    texts = texts_of("RT @a: I don't like #rain!😢 https://t.co/x", "熱はない。37.5℃", None)
    english, japanese, empty = texts.words.to_pylist()
    assert english == ["i", "do", "not", "like", "rain", "!", "😢"]
    assert japanese[:3] == ["熱", "は", "ない"] and "37.5°c" in japanese
    assert not empty
    assert texts.pairs.to_pylist()[0][:2] == ["i do", "do not"]
    assert texts.terms.to_pylist()[1] == ["熱", "37.5°c", "~37°c", "~°c"]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("37度5分", ["37.5°c", "~37°c", "~°c"]),
        ("37,5 °c", ["37.5°c", "~37°c", "~°c"]),
        ("120cc", ["120ml", "~100ml", "~ml"]),
        ("3,250グラム", ["3250g", "~3000g", "~g"]),
        ("3 girls in 2020", []),
    ],
)
def test_a_quantity_is_the_same_in_every_spelling(text, terms):
    assert quantity_terms(text) == terms


def test_tfidf_equals_scikit_learns_and_learns_nothing_from_held_out_posts():
    posts = ["red red fish", "blue fish", "old red boat", "new blue blue fish"]
    texts = texts_of(*posts)
    tfidf, features = Tfidf.fit(count_all(texts, ["words"]), "words", np.arange(3))
    expected = TfidfVectorizer(sublinear_tf=True).fit(posts[:3]).transform(posts).toarray()
    np.testing.assert_allclose(features.toarray(), expected, atol=1e-6)
    stored = Tfidf.from_arrays(tfidf.to_arrays(), "words")
    np.testing.assert_allclose(stored.transform(texts).toarray(), expected, atol=1e-6)


@pytest.mark.parametrize("multi_label", [False, True])
def test_stored_trees_equal_the_forest(multi_label):
    random = np.random.default_rng(0)
    features = sparse.random_array((200, 30), density=0.2, format="csr", dtype="f4", rng=random)
    answers = random.integers(2, size=(100, 3)) if multi_label else random.integers(3, size=100)
    forest = RandomForestClassifier(5, random_state=0).fit(features[:100].toarray(), answers)
    shares = np.array(forest.predict_proba(features.toarray()))
    scores = open_scorer(learners._nodes(forest.estimators_, multi_label), multi_label)(features)
    if multi_label:
        np.testing.assert_allclose(special.expit(scores) * 1.02 - 0.01, shares[..., 1].T, atol=1e-6)
    else:
        np.testing.assert_allclose(np.exp(scores) - 0.01, shares, atol=1e-6)


@pytest.mark.parametrize("method", learners.LEARNERS)
@pytest.mark.parametrize(("labels", "multi_label"), [(2, False), (3, False), (3, True)])
def test_every_method_finds_planted_labels(method, labels, multi_label):
    random = np.random.default_rng(0)
    targets = np.eye(labels, dtype=bool)[random.integers(labels, size=160)]
    if multi_label:
        targets = random.random(targets.shape) < 0.4
    features = sparse.csr_array(np.c_[targets, random.random((160, 6)) < 0.3].astype("f4"))
    learner = learners.LEARNERS[method]
    problem = learners.Problem(features[:120], targets[:120], multi_label, 0)
    (model,) = learner.fit(problem, learner.values[:1])
    score = open_scorer(model, multi_label)
    calibration = Calibration.fit(score(features[:120]), targets[:120], multi_label)
    predicted = decide(calibration.probabilities(score(features[120:])), multi_label)
    assert (predicted == targets[120:]).mean() > 0.95


def test_calibration_recovers_a_known_scale():
    random = np.random.default_rng(0)
    logits = random.normal(size=(20_000, 3))
    targets = random.multinomial(1, special.softmax(logits, axis=1)).astype(bool)
    assert Calibration.fit(4 * logits, targets, False).scale == pytest.approx(0.25, abs=0.02)
    found = Calibration.fit(logits + 1, random.random(logits.shape) < special.expit(logits), True)
    np.testing.assert_allclose([found.scale, *found.offsets], [1, -1, -1, -1], atol=0.1)


@settings(max_examples=25)
@given(arrays(int, (2, 12), elements=st.integers(0, 3)))
def test_measures_equal_scikit_learns(pair):
    actual, predicted = np.eye(4, dtype=bool)[pair]
    found = measures.overall(actual, predicted)
    expected = metrics.precision_recall_fscore_support(*pair, average="macro", zero_division=0)
    assert [found.macro_precision, found.macro_recall, found.macro_f1] == pytest.approx(
        expected[:3]
    )
    assert found.accuracy == found.micro_f1 == metrics.accuracy_score(*pair)
    matrix = measures.confusion(actual, predicted)
    assert (matrix == metrics.confusion_matrix(*pair, labels=range(5))).all()


def test_with_several_labels_a_missed_one_pairs_with_the_wrong_one_or_none():
    actual, predicted = np.array(
        [[[1, 0], [1, 1], [0, 0], [0, 0]], [[0, 1], [1, 0], [1, 0], [0, 0]]]
    )
    assert measures.confusion(actual > 0, predicted > 0).tolist() == [
        [1, 1, 0],
        [0, 0, 1],
        [1, 0, 1],
    ]


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_a_split_is_stratified_and_keeps_authors_whole(seed):
    sizes = np.random.default_rng(seed).integers(1, 9, 70)
    posts = [
        Example(None, f"post {n} of {author}", ("rare" if author < 10 else "usual",), str(author))
        for author, size in enumerate(sizes)
        for n in range(size)
    ]
    examples = Examples.of(posts, False, 10)
    folds = split(examples, 5, seed)
    assert len({(post.group, fold) for post, fold in zip(posts, folds, strict=True)}) == 70
    assert 0.15 < np.mean(folds == TEST) < 0.25
    assert set(folds[examples.targets[:, 0]]) == {TEST, 0, 1, 2, 3, 4}
    rows = searched_rows(examples.targets, folds, 5, seed)
    assert set(folds[rows][examples.targets[rows, 0]]) == {0, 1, 2, 3, 4}


def test_repeats_count_once_and_stay_in_the_test():
    posts = [Example(None, f"post {n}", ("ab"[n % 2],), is_test=False) for n in range(8)]
    posts += [Example("rt", "RT @x: Post 0! http://t.co/a", ("a",), is_test=True)]
    posts += [Example(None, "post 0", ("b",), is_test=False)]  # a copy with another label
    examples = Examples.of([*posts, Example(None, "@x", ("a",), is_test=False)], False, 4)
    assert examples.dropped == {"without_words": 1, "repeats": 2, "with_a_rare_label": 0}
    assert [post.id for post in examples.posts if "0" in post.text] == ["rt"]


def test_similar_labels_get_columns_of_their_own():
    assert probability_columns(["-1", "1", "C", "C++"]) == ["p_minus_1", "p_1", "p_c", "p_c_"]
