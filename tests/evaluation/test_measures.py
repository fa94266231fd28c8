import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support

from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.errors import LabelError
from hefspark.evaluation import results
from hefspark.evaluation.folds import assign_folds, hold_out
from hefspark.evaluation.measures import js_divergence, paired_t_test
from hefspark.text.same_post import post_numbers

seeds = st.integers(0, 2**31)


def one_label_each(texts, aspects, folds=None):
    folds = folds or [None] * len(texts)
    posts = [LabelledPost(text, None, at + 2, folds[at]) for at, text in enumerate(texts)]
    choices = [[Choice("", aspect)] for aspect in aspects]
    return Labels("labels.csv", tuple(sorted(set(aspects))), posts, choices)


def tables_of(labels, shares):
    predicted = results.Predicted.filled(shares, shares[0])
    return results.evaluation_of(
        labels, [results.Tested.against(labels, "m", None, predicted)]
    ).tables


@given(seeds)
def test_js_divergence_is_scipys_distance_squared_even_with_zeros(seed):
    first, second = np.random.default_rng(seed).multinomial(6, [0.2] * 5, (2, 4)) / 6
    expected = jensenshannon(first, second, axis=1) ** 2
    assert js_divergence(first, second) == pytest.approx(expected)


@given(seeds)
def test_the_t_test_is_scipys_paired_one_sided_test(seed):
    own, rival = np.random.default_rng(seed).random((2, 12))
    expected = stats.ttest_rel(own, rival, alternative="less")
    assert paired_t_test(own, rival)[1:] == pytest.approx((expected.statistic, expected.pvalue))


@pytest.mark.filterwarnings("error")
def test_equal_errors_or_one_post_give_no_p_value():
    assert np.isnan(paired_t_test(np.ones(5), np.ones(5))[1:]).all()
    assert np.isnan(paired_t_test(np.ones(1), np.zeros(1))[1:]).all()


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


def test_with_one_label_each_f1_is_that_of_the_top_aspect():
    actual, guessed = np.random.default_rng(2).integers(0, 3, (2, 50))
    labels = one_label_each(list(map(str, range(50))), ["ABC"[at] for at in actual])
    tables = tables_of(labels, 0.3 + 0.1 * np.eye(3)[guessed] - 0.1 * np.eye(3)[guessed - 1])
    expected = precision_recall_fscore_support(actual, guessed)
    for name, values in zip(("precision", "recall", "f1", "posts"), expected, strict=True):
        assert tables["aspects"][name].to_pylist() == pytest.approx(values)
    assert tables["metrics"]["accuracy"][0].as_py() == pytest.approx(np.mean(actual == guessed))
    assert tables["metrics"]["macro_f1"][0].as_py() == pytest.approx(expected[2].mean())


def test_with_several_labels_a_post_counts_under_each_large_share():
    choices = [[Choice("", "A"), Choice("", "B", 2)], [Choice("", "C")]]
    labels = Labels("", tuple("ABC"), [LabelledPost("x"), LabelledPost("y")], choices)
    tables = tables_of(labels, np.array([[0.5, 0.4, 0.1], [0, 0.4, 0.6]]))
    assert tables["aspects"]["f1"].to_pylist() == pytest.approx([1, 2 / 3, 1])


def test_the_labels_own_shares_have_no_error_as_they_get_the_same_constant():
    tables = tables_of(one_label_each(["a", "b"], "AB"), np.eye(2))
    assert tables["metrics"]["jsd"][0].as_py() == pytest.approx(0)


def test_an_aspect_that_is_never_predicted_has_a_null_precision():
    tables = tables_of(one_label_each(["a", "b"], "AB"), np.eye(2)[[0, 0]])
    assert tables["aspects"]["precision"].to_pylist() == [0.5, None]


@given(seeds)
def test_repeats_of_a_text_share_a_fold_and_folds_are_even(seed):
    texts = [f"post {at}" for at in range(40)]
    texts += [f"RT @bob: POST  {at} https://example.com/{at}" for at in range(10)]
    folds = assign_folds(one_label_each(texts, "AB" * 25), 5, seed)
    assert list(folds[:10]) == list(folds[40:])
    assert list(np.unique(folds, return_counts=True)[1]) == [10] * 5


def test_a_files_own_folds_are_kept_but_no_copy_of_a_test_post_is_trained_on():
    labels = one_label_each(["rain", "bus", "RT @bob: Rain!", "tea"], "ABAB", list("xxyy"))
    folds = assign_folds(labels, 10, 0)
    split = hold_out(folds == "y", post_numbers(labels.texts), None, 0)
    assert (list(split.training), list(split.test)) == ([1], [2, 3])


@pytest.mark.parametrize(
    ("folds", "message"),
    [(["1", None, "2"], "row 3: no fold"), (["1"] * 3, "one fold only"), (None, "too few for 10")],
)
def test_folds_that_cannot_work_are_refused(folds, message):
    with pytest.raises(LabelError, match=message):
        assign_folds(one_label_each(["a", "b", "c"], "ABA", folds), 10, 0)
