"""How easily chance alone would give a topic's counts in a period. No Spark.

Chance means the same posts with their times shuffled, which keeps each period's number of posts.
"""

import numpy as np
import pandas as pd
from scipy import stats

_NEIGHBOURS = 31  # periods
_MOST_NEW = 0.4  # of the words, for the least variance
_MARGIN = 2.0  # on the variance, as one long post can bring more new words than the quantile shows


def share_chance(posts: np.ndarray, all_posts: np.ndarray) -> np.ndarray:
    """Give the chance that a period has this many posts on the topic, or more: Fisher's test."""
    return stats.hypergeom.sf(posts - 1, all_posts.sum(), posts.sum(), all_posts)


def novelty_chance(new_words: np.ndarray, post_words: np.ndarray) -> np.ndarray:
    """Give the chance that the words of a period's posts include this many new ones, or more.

    The usual share of new words is the median of the periods around. A post brings several at once,
    so the count is negative binomial, with the spread that the topic's own periods show.
    """
    has_words = post_words > 0
    if not has_words.any():
        return np.where(new_words > 0, 0.0, 1.0)
    shares = pd.Series(new_words[has_words] / post_words[has_words])
    usual = shares.rolling(_NEIGHBOURS, center=True, min_periods=1).median()
    expected = np.ones(len(new_words))
    expected[has_words] += post_words[has_words] * usual.to_numpy()
    residuals = ((new_words - expected) / np.sqrt(expected))[has_words]
    # A quantile, so that the real news does not set the spread of chance.
    spread = np.quantile(residuals, 0.7) / stats.norm.ppf(0.7)
    binomial = 1 - min(usual.median(), _MOST_NEW)
    dispersion = _MARGIN * max(max(spread, 0) ** 2, binomial)
    return stats.nbinom.sf(new_words - 1, expected / (dispersion - 1), 1 / dispersion)
