"""Burst, information and the indices of Tanaka et al. (2013), equations 1 to 7. No Spark."""

import numpy as np
import pandas as pd

from hefspark.pipeline.bursts.evidence import novelty_chance, share_chance
from hefspark.pipeline.bursts.settings import BurstSettings

COUNTS = ["posts", "articles", "words", "post_words", "new_words"]
_RATE_STEP = 2.0  # Kleinberg's s
_LEVEL_COST = 1.0  # Kleinberg's γ
_VOLUME_PERIODS = 61
_LOOSEST_LEVEL = 0.05


def usual_volume(posts: np.ndarray) -> np.ndarray:
    """The median of the periods around each: it follows the collection's size, not its events."""
    return pd.Series(posts).rolling(_VOLUME_PERIODS, center=True, min_periods=1).median().to_numpy()


def burst_levels(counts: np.ndarray, volume: np.ndarray) -> np.ndarray:
    """The cheapest path through Kleinberg's automaton, for Poisson counts.

    Level i expects `_RATE_STEP` ** i times the topic's mean share of `volume`. Going up a level
    costs γ · ln(periods), and coming down is free.
    """
    if not counts.any():
        return np.zeros(len(counts), int)
    expected = volume * counts.sum() / volume.sum()
    levels = np.arange(2 + max(0, int(np.log((counts / expected).max()) / np.log(_RATE_STEP))))
    rates = expected[:, None] * _RATE_STEP**levels
    costs = rates - counts[:, None] * np.log(rates)
    moves = _LEVEL_COST * np.log(len(counts)) * np.maximum(levels - levels[:, None], 0)
    best, came_from = moves[0] + costs[0], []
    for cost in costs[1:]:
        reached = best[:, None] + moves
        came_from.append(reached.argmin(axis=0))
        best = reached.min(axis=0) + cost
    path = [best.argmin()]
    for origins in reversed(came_from):
        path.append(origins[path[-1]])
    return np.array(path[::-1])


def information(new_words: np.ndarray, words: np.ndarray, so_far: bool) -> np.ndarray:
    """Equations 1 to 3: each new word adds −P·log₂P, where P is 1 over the topic's word count."""
    total = np.maximum(np.cumsum(words) if so_far else words.sum(), 2)
    return new_words * np.log2(total) / total


def scaled(values: np.ndarray) -> np.ndarray:
    """Scale values to run from 0 to 1: equation 4."""
    return (values - values.min()) / (np.ptp(values) or 1)


def above_stopper(index: np.ndarray, alpha: float) -> np.ndarray:
    """Mark the periods above a share of the highest index: equation 7."""
    return index > alpha * index.max()


def indices(levels: np.ndarray, bits: np.ndarray) -> pd.DataFrame:
    """Give `burst`, `information`, and the `focused` and `unfocused` indices: equations 4 to 6."""
    burst, news = scaled(levels), scaled(bits)
    focused, unfocused = burst * news, (1 - burst) * news
    return pd.DataFrame(
        {"burst": burst, "information": news, "focused": focused, "unfocused": unfocused}
    )


def topic_series(
    counts: pd.DataFrame, all_posts: np.ndarray, own: BurstSettings, topics: int = 1
) -> pd.DataFrame:
    """Give one topic's indices, their `chance`, and its flags.

    `counts` has `posts`, `articles`, `words`, `post_words` and `new_words` for each period.
    """
    posts, articles, words, post_words, new = (counts[name].to_numpy() for name in COUNTS)
    levels = burst_levels(posts, usual_volume(all_posts))
    table = indices(levels, information(new, words, own.word_count == "so_far"))
    # Until a window has passed, words are new only because the posts begin there.
    has_memory = np.arange(len(levels)) >= min(own.window, len(levels) // 2)
    is_enough = posts >= own.min_posts
    by_share = np.where(is_enough, share_chance(posts, all_posts), 1)
    by_novelty = novelty_chance(new, post_words)
    by_novelty = np.where(has_memory & (is_enough | (articles > 0)), by_novelty, 1)
    level = own.false_alarms / (3 * topics)  # each topic has three tests
    # A focused flag needs a burst, so fewer periods share the false alarms of its new words.
    level_in_bursts = min(
        level * len(levels) / (int(np.count_nonzero(levels)) or 1), _LOOSEST_LEVEL
    )
    has_evidence = (by_share <= level) | (by_novelty <= max(level, level_in_bursts))
    is_unfocused = above_stopper(table["unfocused"].to_numpy() * has_memory, own.unfocused_alpha)
    return table.assign(
        chance=np.minimum(by_share, by_novelty),
        flagged=above_stopper(table["focused"].to_numpy(), own.alpha) & has_evidence,
        flagged_unfocused=is_unfocused & (by_novelty <= level),
    )
