import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from hefspark.aspects.associations import (
    TermTopics,
    associate,
    best_cuts,
    cut_t_values,
    term_scores,
)
from hefspark.model.term_tables import TermTables, count_terms

# Three terms by four topics. With β = 1 each column sums to 10, so p(w | t) is (n + 1) / 10:
#   rain .8 .5 .1 .2     train .1 .4 .7 .2     cake .1 .1 .2 .6
COUNTS = sparse.csr_array(np.array([[7.0, 4, 0, 1], [0, 3, 6, 1], [0, 0, 1, 5]]))
WEATHER_AND_TRAFFIC = np.array([[3.0, 1, 0], [0, 1, 1]])


def test_equations_1_to_8_on_a_worked_example():
    term_topics = TermTopics.word_given_topic(COUNTS, beta=1)
    found = associate(WEATHER_AND_TRAFFIC, term_topics, on_logarithms=False, min_group_share=0.5)

    # Equations 1 and 2: .75 rain + .25 train, and .5 train + .5 cake.
    relevance = [[0.625, 0.475, 0.25, 0.2], [0.1, 0.25, 0.45, 0.4]]
    np.testing.assert_allclose(found.relevance, relevance)
    # Equations 3 to 6 for Weather: means .55 and .225, deviations .075 and .025.
    assert found.t_value[0, 1] == pytest.approx(0.325 / np.sqrt(0.075 / 2 + 0.025 / 2))
    assert found.kept.tolist() == [[True, True, False, False], [False, False, True, True]]
    # Equation 7.
    np.testing.assert_allclose(found.within_aspect[0], [0.625 / 1.1, 0.475 / 1.1, 0, 0])
    np.testing.assert_allclose(
        found.within_topic[1], [0.1 / 0.725, 0.25 / 0.725, 0.45 / 0.7, 0.4 / 0.6]
    )

    # Equation 8 for "rain train rain": its set of terms has .9, .9, .8 and .4 in the topics.
    weather = 0.9 * 0.625**2 / 1.1 / 0.725 + 0.9 * 0.475**2 / 1.1 / 0.725
    traffic = 0.8 * 0.45**2 / 0.85 / 0.7 + 0.4 * 0.4**2 / 0.85 / 0.6
    zeros = np.zeros((1, 2))
    tables = TermTables(np.ones(3), term_scores(found, term_topics), np.zeros((3, 2)), zeros, zeros)
    post = count_terms(pa.array([["rain", "train", "rain"]]), pa.array(["rain", "train", "cake"]))
    expected = np.array([[weather, traffic]]) / (weather + traffic)
    np.testing.assert_allclose(tables.shares(post.sign(), np.array([0])), expected)


@given(st.integers(0, 1000), st.integers(4, 40))
def test_every_cut_has_scipys_welch_t(seed, topic_count):
    values = np.sort(np.random.default_rng(seed).normal(-9, 2, topic_count))[::-1]
    cuts = range(2, topic_count - 1)
    expected = [stats.ttest_ind(values[:n], values[n:], equal_var=False).statistic for n in cuts]
    np.testing.assert_allclose(cut_t_values(values[None], welch=True)[0, 1:-1], expected, rtol=1e-6)


def test_the_least_group_size_keeps_the_cut_off_the_ends():
    values = np.r_[100, np.linspace(2.2, 2, 39), np.linspace(1.2, 1, 60)][None]
    t_values = cut_t_values(values, welch=False)
    assert best_cuts(t_values, 0)[0] == 1
    assert 5 <= best_cuts(t_values, 0.05)[0] <= 95


@pytest.mark.parametrize(("selection", "size"), [("top", 1), ("top ten", 4), ("all", 4)])
def test_the_papers_simple_selections_keep_the_most_relevant_topics(selection, size):
    term_topics = TermTopics.topic_given_word(COUNTS)
    options = {"on_logarithms": True, "min_group_share": 0.05, "selection": selection}
    found = associate(WEATHER_AND_TRAFFIC, term_topics, **options)
    assert found.kept.sum(axis=1).tolist() == [size, size]
    assert found.kept[0, 0]
