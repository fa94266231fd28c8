"""Labelled posts, less what cannot teach or test a classifier."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hefspark.errors import LabelError
from hefspark.text.same_post import wordings

MAX_POSTS, MAX_LABELS = 200_000, 100


class Example(NamedTuple):
    id: str | None
    text: str
    labels: tuple[str, ...]
    group: str | None = None  # such as the author: never on both sides of a split
    is_test: bool | None = None  # None where the test posts are to be drawn


@dataclass(frozen=True)
class Examples:
    posts: list[Example]
    labels: list[str]
    multi_label: bool
    targets: np.ndarray  # (posts, labels) of bool
    groups: np.ndarray  # (posts,) numbers that join a group's posts, and a text's repeats
    dropped: dict[str, int]  # posts, by reason
    rare_labels: dict[str, int]  # left out, with their counts of groups

    @classmethod
    def of(cls, given: Sequence[Example], multi_label: bool, least: int) -> Examples:
        """Drop repeats, posts without words, and labels that fewer than `least` groups have."""
        given = sorted(given, key=lambda post: not post.is_test)  # a repeat stays in the test
        worded = list(zip(wordings(post.text for post in given).to_pylist(), given, strict=True))
        tested = {wording for wording, post in worded if post.is_test}
        firsts: dict[tuple[str, tuple[str, ...]], Example] = {}
        for wording, post in worded:
            if wording and (post.is_test or wording not in tested):
                firsts.setdefault((wording, post.labels), post)
        posts, wordless = list(firsts.values()), sum(not wording for wording, _ in worded)
        groups = _joined([wording for wording, _ in firsts], [post.group for post in posts])
        pairs = {(g, label) for g, post in zip(groups, posts, strict=True) for label in post.labels}
        counts = Counter(label for _, label in pairs)
        labels = [label for label in in_order(counts) if counts[label] >= least]
        if len(labels) < 2:
            unit = "authors or groups" if any(post.group for post in posts) else "different posts"
            folds = sorted([0, 0, *counts.values()])[-2] // 2
            lower = f", or set classify.folds={folds}" if folds >= 2 else ""
            raise LabelError(
                f"Too few examples: two labels need {least} {unit} each, and the counts are "
                f"{listed(counts) or 'all 0'}. Label more posts{lower}."
            )
        if len(labels) > MAX_LABELS:
            raise LabelError(
                f"{len(labels):,} labels are over the limit of {MAX_LABELS}. Merge some."
            )
        targets = np.array([[label in post.labels for label in labels] for post in posts])
        kept = np.flatnonzero(targets.any(axis=1) | multi_label)
        dropped = {
            "without_words": wordless,
            "repeats": len(given) - wordless - len(posts),
            "with_a_rare_label": len(posts) - len(kept),
        }
        rare = {label: counts[label] for label in in_order(counts) if counts[label] < least}
        posts = [posts[at] for at in kept]
        return cls(posts, labels, multi_label, targets[kept], groups[kept], dropped, rare)


def in_order(labels: Iterable[str]) -> list[str]:
    """Alphabetical, with 2 before 10."""
    return sorted(labels, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name.lower()))


def listed(counts: Mapping[str, int], most: int = 12) -> str:
    shown = in_order(sorted(in_order(counts), key=lambda name: -counts[name])[:most])
    more = f" and {len(counts) - most:,} more" if len(counts) > most else ""
    return ", ".join(f"{name[:40]!r}: {counts[name]:,}" for name in shown) + more


def even_weights(targets: np.ndarray, multi_label: bool) -> np.ndarray:
    """(posts,) with mean 1. With one label a post, every class weighs the same in all."""
    if multi_label:
        return np.ones(len(targets))
    return targets @ (1 / targets.mean(axis=0)) / targets.shape[1]


def _joined(texts: Sequence[str], groups: Sequence[str | None]) -> np.ndarray:
    """One number for posts that a chain of shared texts or groups links."""
    from scipy.sparse import coo_array, csgraph

    first: dict[object, int] = {}
    links = [
        (at, first.setdefault((kind, key), at))
        for at, keys in enumerate(zip(texts, groups, strict=True))
        for kind, key in enumerate(keys)
        if key is not None
    ]
    ends = tuple(np.array(links, np.int32).reshape(-1, 2).T)
    graph = coo_array((np.ones(len(links)), ends), shape=(len(groups), len(groups)))
    return csgraph.connected_components(graph, directed=False)[1]
