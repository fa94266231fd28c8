import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import gammaln

from hefspark.topics.documents import Documents
from hefspark.topics.likelihood import word_log_likelihood
from hefspark.topics.plan import LdaSpec
from hefspark.topics.shard import Shard


def pack(documents, term_count):
    words = np.array([word for document in documents for word in document], np.int32)
    return Shard.pack(Documents(words, np.cumsum([0, *map(len, documents)])), term_count)


def sweep(shard, topics, lda, sweeps, seed, elsewhere=0):
    words = np.arange(len(shard.word_starts) - 1)
    counts = shard.count_topics(topics, words, lda.topic_count) + elsewhere
    return shard.sample(topics, words, counts, counts.sum(axis=0, dtype=float), lda, sweeps, [seed])


def plain_log_joint(shard, topics, lda):
    """log p(w, z), written straight from its definition."""
    term_count = len(shard.word_starts) - 1
    words = np.repeat(np.arange(term_count), np.diff(shard.word_starts))
    documents = np.unique(shard.document_starts, return_inverse=True)[1]
    by_topic = np.zeros((lda.topic_count, term_count))
    by_document = np.zeros((documents.max() + 1, lda.topic_count))
    np.add.at(by_topic, (topics, words), 1)
    np.add.at(by_document, (documents, topics), 1)

    def dirichlet_multinomial(counts, prior):
        whole = counts.shape[1] * prior
        terms = gammaln(counts + prior) - gammaln(prior)
        return terms.sum() - (gammaln(counts.sum(axis=1) + whole) - gammaln(whole)).sum()

    return dirichlet_multinomial(by_topic, lda.beta) + dirichlet_multinomial(by_document, lda.alpha)


def test_the_chain_visits_states_as_often_as_the_exact_posterior_says():
    shard, lda = pack([[0, 0, 1], [1, 2]], 3), LdaSpec(2, 0.7, 0.3, 1)
    states = list(itertools.product(range(2), repeat=5))
    exact = np.exp([plain_log_joint(shard, np.array(state), lda) for state in states])
    topics, visits = np.zeros(5, np.uint16), Counter()
    for seed in range(8000):
        topics, _ = sweep(shard, topics, lda, 3, seed)
        visits[tuple(topics)] += 1
    found = np.array([visits[state] for state in states]) / 8000
    assert np.abs(found - exact / exact.sum()).sum() / 2 < 0.035


@pytest.mark.parametrize("topic_count", [5, 16, 300, 1100])
def test_one_draw_follows_the_plain_conditional_across_blocks_and_groups(topic_count):
    random, lda = np.random.default_rng(topic_count), LdaSpec(topic_count, 8 / topic_count, 0.2, 1)
    shard, word = pack([[1] * 9 + [0] + [1] * 9], 2), np.array([0])
    topics = random.integers(topic_count, size=19, dtype=np.uint16)
    own = shard.count_topics(topics, word, topic_count)
    elsewhere, totals = random.poisson(0.5, topic_count), random.integers(30, 60, topic_count)
    expected = np.bincount(topics[1:], minlength=topic_count) + lda.alpha
    expected *= (elsewhere + lda.beta) / (totals + 2 * lda.beta)
    view = (
        own + sparse.csr_array(elsewhere[None].astype(np.int32)),
        totals + own.toarray()[0] * 1.0,
    )
    draws = [shard.sample(topics, word, *view, lda, 1, [seed])[0][0] for seed in range(3000)]
    found = np.bincount(draws, minlength=topic_count).cumsum() / len(draws)
    assert np.abs(found - expected.cumsum() / expected.sum()).max() < 0.03


def test_planted_topics_are_recovered():
    random, lda = np.random.default_rng(0), LdaSpec(4, 0.1, 0.05, 100)
    shard = pack([10 * (n % 4) + random.integers(10, size=12) for n in range(400)], 40)
    topics, _ = sweep(shard, shard.first_topics(4, [0, 0], 0), lda, 100, 0)
    planted_by_found = (
        shard.count_topics(topics, np.arange(40), 4).toarray().reshape(4, 10, 4).sum(1)
    )
    assert sorted(planted_by_found.argmax(axis=1)) == [0, 1, 2, 3]
    assert planted_by_found.max(axis=1).sum() > 0.98 * len(topics)


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.integers(0, 6), min_size=1, max_size=255), min_size=1, max_size=5),
    st.integers(2, 70),
)
def test_counts_and_likelihood_agree_with_their_definitions(documents, topic_count):
    shard, lda, words = pack(documents, 8), LdaSpec(topic_count, 0.1, 0.1, 1), np.arange(8)
    before = shard.first_topics(topic_count, [1, 0], 0)
    after, change = sweep(shard, before, lda, 2, 1)
    counts = shard.count_topics(before, words, topic_count) + change
    plain = np.zeros((8, topic_count))
    np.add.at(plain, (np.sort(np.concatenate(documents)), after), 1)
    np.testing.assert_array_equal(counts.toarray(), plain)
    found = word_log_likelihood(counts, lda.beta) + shard.log_likelihood(after, lda)
    assert found == pytest.approx(plain_log_joint(shard, after, lda))
