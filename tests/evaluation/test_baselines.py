import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC

from hefspark.evaluation.baselines import BASELINES, TrainingPosts, predict_baseline
from hefspark.evaluation.labeled_lda import term_distributions
from hefspark.evaluation.svm import couple, svm_probabilities

ON_TERMS = [name for name in BASELINES if name not in ("uniform", "prior", "encoder_logistic")]


def planted(posts, classes):
    random = np.random.default_rng(0)
    terms, labels = random.dirichlet([1.0] * 30, classes), np.arange(posts) % classes
    return sparse.csr_array(random.multinomial(6, terms[labels]).astype(float)), labels


def training_of(counts, weights):
    targets = (weights + 0.1) / (weights + 0.1).sum(axis=1, keepdims=True)
    return TrainingPosts(counts, weights, targets, 0.2, np.arange(len(weights)), 0)


@given(st.integers(0, 2**31), st.integers(2, 8))
def test_coupling_recovers_the_distribution_behind_the_pairs(seed, classes):
    p = np.random.default_rng(seed).dirichlet([2.0] * classes, 3)
    assert couple(p[:, :, None] / (p[:, :, None] + p[:, None, :])) == pytest.approx(p)


@pytest.mark.skipif("probability" not in SVC().get_params(), reason="LIBSVM's own are gone")
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("classes", [2, 4])
def test_svm_probabilities_are_libsvms_up_to_the_draw_of_its_folds(classes):
    counts, labels = planted(500, classes)
    train, test = counts[:400], counts[400:]
    libsvm = SVC(kernel="linear", probability=True, random_state=0).fit(train, labels[:400])
    found = svm_probabilities(train, labels[:400], np.ones(400), test, 0)
    assert np.abs(found - libsvm.predict_proba(test)).mean() < 0.02


def test_naive_bayes_takes_a_post_with_two_labels_as_two_examples():
    counts = sparse.csr_array([[2.0, 0], [1, 1], [0, 3]])
    training = training_of(counts, np.array([[1.0, 0], [1, 1], [0, 1]]))
    expected = MultinomialNB().fit(counts[[0, 1, 1, 2]], [0, 0, 1, 1]).predict_proba(counts)
    assert predict_baseline("naive_bayes", training, counts) == pytest.approx(expected)


def test_labeled_lda_counts_terms_where_posts_have_one_label():
    counts, labels = planted(30, 3)
    expected = counts.T @ np.eye(3)[labels] + 0.1
    found = term_distributions(counts, np.eye(3, dtype=bool)[labels])
    assert found == pytest.approx(expected / expected.sum(axis=0))


def test_labeled_lda_is_near_the_mean_of_a_plain_gibbs_sampler():
    random, allowed = np.random.default_rng(0), np.array([[1, 0], [0, 1], [1, 1]] * 6)
    truth = np.array([[0.6, 0.3, 0.1, 0], [0, 0.1, 0.3, 0.6]])
    counts = random.multinomial(10, allowed @ truth / allowed.sum(axis=1, keepdims=True))
    tokens = [pair for pair in np.ndindex(counts.shape) for _ in range(counts[pair])]
    in_post, in_term, mean, topics = np.zeros((18, 2)), np.zeros((4, 2)), np.zeros((4, 2)), {}
    for _ in range(150):
        for at, (post, term) in enumerate(tokens):
            in_post[post] -= topics.get(at, 0)
            in_term[term] -= topics.get(at, 0)
            fit = (in_term[term] + 0.1) / (in_term.sum(axis=0) + 0.4)
            odds = allowed[post] * (in_post[post] + 0.1) * fit
            topics[at] = np.eye(2)[int(random.random() * odds.sum() >= odds[0])]
            in_post[post] += topics[at]
            in_term[term] += topics[at]
        mean += (in_term + 0.1) / (in_term + 0.1).sum(axis=0) / 150
    found = term_distributions(sparse.csr_array(counts.astype(float)), allowed > 0)
    assert found == pytest.approx(mean, abs=0.02)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ON_TERMS)
def test_baselines_learn_despite_an_aspect_with_one_post_and_one_with_none(name):
    counts, labels = planted(200, 2)
    weights = np.eye(4)[[2, *labels[1:100]]]
    test = sparse.vstack([counts[100:], sparse.csr_array((1, 30))], format="csr")
    shares = predict_baseline(name, training_of(counts[:100], weights), test)
    assert np.mean(shares[:-1].argmax(axis=1) == labels[100:]) > 0.75
    assert shares[:-1].sum(axis=1) == pytest.approx(1)
    assert np.isnan(shares[-1]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ON_TERMS)
@pytest.mark.parametrize("labels", [[0], [0, 0], [0, 1]])
def test_baselines_give_distributions_from_one_or_two_posts(name, labels):
    counts = sparse.csr_array(np.eye(len(labels)))
    shares = predict_baseline(name, training_of(counts, np.eye(3)[labels]), counts)
    assert shares.sum(axis=1) == pytest.approx(1)
