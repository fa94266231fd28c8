from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hefspark.pipeline.bursts import indices as burst_indices
from hefspark.pipeline.bursts.evidence import share_chance
from hefspark.pipeline.bursts.settings import BurstSettings


@given(st.lists(st.integers(0, 60), min_size=4, max_size=4).filter(any))
def test_the_burst_path_is_the_cheapest_of_all(counts):
    def cost(levels):
        rates = np.mean(counts) * burst_indices._RATE_STEP ** np.array(levels)
        climbs = np.diff(levels, prepend=0).clip(0).sum()
        return climbs * np.log(4) + (rates - counts * np.log(rates)).sum()

    found = burst_indices.burst_levels(np.array(counts), np.ones(4))
    assert cost(found) == pytest.approx(min(map(cost, product(range(5), repeat=4))))


def test_a_collection_that_grows_is_no_burst():
    totals = np.repeat([1000, 7000], 100)
    assert not burst_indices.burst_levels(totals // 20, burst_indices.usual_volume(totals)).any()


def test_the_equations_on_a_worked_example():
    new, words = np.array([4, 0, 8, 2]), np.array([4, 4, 8, 16])
    assert burst_indices.information(new, words, True) == pytest.approx([2, 0, 2, 10 / 32])
    bits = burst_indices.information(new, words, False)
    assert bits == pytest.approx(new * 5 / 32)
    table = burst_indices.indices(np.array([0, 4, 3, 0]), bits)
    assert list(table["focused"]) == [0, 0, 0.75, 0]
    assert list(table["unfocused"]) == [0.5, 0, 0.25, 0.25]
    assert list(burst_indices.above_stopper(table["unfocused"], 0.5)) == [True, False, False, False]


def test_the_chance_of_a_share_is_fishers_exact_test():
    fisher = stats.fisher_exact([[9, 11], [12, 168]], alternative="greater").pvalue
    assert share_chance(np.array([9, 5, 7]), np.array([20, 80, 100]))[0] == pytest.approx(fisher)


def flags(posts, all_posts, new_words, topics=1):
    counts = pd.DataFrame({"posts": posts, "articles": 0, "new_words": new_words})
    counts = counts.assign(words=10 * posts, post_words=10 * posts)
    table = burst_indices.topic_series(counts, all_posts, BurstSettings(), topics)
    return np.flatnonzero(table["flagged"] | table["flagged_unfocused"]).tolist()


@pytest.mark.parametrize("share", [0.02, 0.3, 1])
def test_chance_flags_under_one_period_in_a_hundred_however_uneven_the_days(share):
    random = np.random.default_rng(0)
    all_posts = np.ceil(random.lognormal(3.5, 1, 2000)).astype(int)
    posts = random.binomial(all_posts, share)
    new_words = np.array([(random.geometric(0.25, count) - 1).sum() for count in posts])
    assert len(flags(posts, all_posts, new_words)) < 20


def test_five_posts_make_no_flag_and_twenty_do():
    posts = np.zeros(200, int)
    posts[[100, 150]] = 5, 20
    assert flags(posts, np.full(200, 40), 8 * posts, topics=15) == [150]
