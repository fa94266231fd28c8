"""Which posts to label next. No Spark."""

from collections.abc import Collection, Sequence

import numpy as np

from hefspark.text.same_post import post_hashes


def new_rows(texts: Sequence[str], seen: Collection[str], *, keep_repeats: bool) -> list[int]:
    """The places of the texts whose hashes are not among those `seen`."""
    seen, rows = set(seen), []
    for row, text_hash in enumerate(post_hashes(texts)):
        if text_hash not in seen:
            rows.append(row)
            if not keep_repeats:
                seen.add(text_hash)
    return rows


def likely_examples(shares: np.ndarray, count: int) -> np.ndarray:
    """Pick `count` rows: each aspect in turn takes its likeliest post, rarest aspect first.

    `shares` is (posts, aspects). The rows come back sorted, so that their order gives no hint.
    """
    queues = [iter(np.argsort(-shares[:, at])) for at in np.argsort(shares.mean(axis=0))]
    picks: set[int] = set()
    for turn in range(min(count, len(shares))):
        picks.add(next(row for row in queues[turn % len(queues)] if row not in picks))
    return np.array(sorted(picks), int)
