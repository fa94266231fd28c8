import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support

from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.errors import LabelError
from hefspark.evaluation.folds import assign_folds
from hefspark.evaluation.measures import js_divergence, paired_t_test
from hefspark.evaluation.results import Predicted, Result, summarize

seeds = st.integers(0, 2**31)


def one_label_each(texts, aspects, folds=None):
    folds = folds or [None] * len(texts)
    posts = [LabelledPost(text, None, at + 2, folds[at]) for at, text in enumerate(texts)]
    choices = [[Choice("", aspect)] for aspect in aspects]
    return Labels("labels.csv", tuple(sorted(set(aspects))), posts, choices)


def tables_of(labels, shares):
    predicted = Predicted.filled(shares, shares[0], 0.2)
    return summarize(labels, [Result.measure("m", None, predicted, labels.targets())], None).tables


@given(seeds)
def test_js_divergence_is_scipys_distance_squared_even_with_zeros(seed):
    first, second = np.random.default_rng(seed).multinomial(6, [0.2] * 5, (2, 4)) / 6
    expected = jensenshannon(first, second, axis=1) ** 2
    assert js_divergence(first, second) == pytest.approx(expected)


@given(seeds)
def test_the_t_test_is_scipys_paired_one_sided_test(seed):
    own, rival = np.random.default_rng(seed).random((2, 12))
    expected = stats.ttest_rel(own, rival, alternative="less")
    assert paired_t_test(own, rival) == pytest.approx((expected.statistic, expected.pvalue))


@pytest.mark.filterwarnings("error")
def test_equal_errors_or_one_post_give_no_p_value():
    assert np.isnan(paired_t_test(np.ones(5), np.ones(5))).all()
    assert np.isnan(paired_t_test(np.ones(1), np.zeros(1))).all()


def test_kappa_is_scikit_learns_on_the_first_choices_of_shared_posts():
    random = np.random.default_rng(1)
    first = random.choice(list("ABC"), 40)
    second = np.where(random.random(40) < 0.6, first, random.choice(list("ABC"), 40))
    choices = [[Choice("x", a), Choice("x", "D", 2)] for a in first]
    for at in range(30):
        choices[at].append(Choice("y", second[at]))
    labels = Labels("", tuple("ABCD"), [LabelledPost(str(at)) for at in range(40)], choices)
    tables = tables_of(labels, labels.targets())
    kappa = pytest.approx(cohen_kappa_score(first[:30], second[:30]))
    assert tables["agreement"].to_pylist() == [
        {"first": "x", "second": "y", "posts": 30, "kappa": kappa}
    ]
    assert tables["annotators"]["two_labels"].to_pylist() == [40, 0]


def test_precision_recall_and_f1_are_scikit_learns():
    actual, guessed = np.random.default_rng(2).integers(0, 3, (2, 50))
    labels = one_label_each(list(map(str, range(50))), ["ABC"[at] for at in actual])
    tables = tables_of(labels, np.eye(3)[guessed])
    expected = precision_recall_fscore_support(actual, guessed)
    for name, values in zip(("precision", "recall", "f1", "posts"), expected, strict=True):
        assert tables["aspects"][name].to_pylist() == pytest.approx(values)
    assert tables["metrics"]["accuracy"][0].as_py() == pytest.approx(np.mean(actual == guessed))


def test_an_aspect_that_is_never_predicted_has_a_null_precision():
    tables = tables_of(one_label_each(["a", "b"], "AB"), np.eye(2)[[0, 0]])
    assert tables["aspects"]["precision"].to_pylist() == [0.5, None]


@given(seeds)
def test_repeats_of_a_text_share_a_fold_and_folds_are_even(seed):
    texts = [f"post {at}" for at in range(40)]
    texts += [f"POST  {at} https://example.com/{at}" for at in range(10)]
    folds = assign_folds(one_label_each(texts, "AB" * 25), 5, seed)
    assert list(folds[:10]) == list(folds[40:])
    assert list(np.unique(folds, return_counts=True)[1]) == [10] * 5


def test_a_files_own_folds_are_kept_with_a_warning_where_they_part_repeats(caplog):
    folds = assign_folds(one_label_each(["a", "b", "a"], "ABA", ["x", "x", "y"]), 10, 0)
    assert list(folds) == ["x", "x", "y"]
    assert "row 4" in caplog.text


@pytest.mark.parametrize(
    ("folds", "message"),
    [(["1", None, "2"], "row 3: no fold"), (["1"] * 3, "one fold only"), (None, "too few for 10")],
)
def test_folds_that_cannot_work_are_refused(folds, message):
    with pytest.raises(LabelError, match=message):
        assign_folds(one_label_each(["a", "b", "c"], "ABA", folds), 10, 0)
