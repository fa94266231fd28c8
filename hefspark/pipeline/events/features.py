"""The numbers that the detector sees of a snapshot. No Spark."""

import functools
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from hefspark.pipeline.events.aboutness import Ranking, Rarity
from hefspark.pipeline.events.history import surprise
from hefspark.pipeline.events.post_reader import Reading
from hefspark.pipeline.events.word_lists import happenings

# Each with the way in which it may move the probability: up, down, or either.
# A stored detector holds these by name, so a feature that changes needs a new one.
BASIC = {
    "volume": 1, "buzz": 1, "buzz_share": 1, "rise": 1, "over_peak": 1,
    "news_buzz": 1, "reply_share": 0, "retweet_share": 0, "author_share": 1, "template_share": -1,
    "action_share": 1, "past_share": 1, "subject_share": 1, "opinion_share": 0,
    "question_share": 0, "now_share": 1, "names_a_post": -1, "hour_share": 0, "coherence": 1,
    "term_share": 1, "term_lift": 1, "surprise": 1, "crowd": 1, "noun": 0,
    "depth": 0, "season": 1, "happening_share": 1, "link_share": 0, "tag_share": 0,
}  # fmt: skip
ABOUTNESS = {"top_mean": 0, "top_spread": 0, "target_gap": 0, "target_score": 1}
FEATURES = BASIC | ABOUTNESS
_AGAINST = {"buzz": "usual", "buzz_share": "expected", "rise": "yesterday", "over_peak": "peak"}
COUNTED = [
    "volume", *_AGAINST, "news_buzz", "retweet_share",
    "surprise", "crowd", "noun", "depth", "season",
]  # fmt: skip
"""The features that are known before any post is read."""

_NOW = re.compile(
    r"\b(?:today|tonight|yesterday|breaking|just|this (?:morning|afternoon|evening)|last night)\b"
    r"|今日|本日|今朝|今夜|昨日|昨夜|速報|さっき|先ほど|たった今"
)
_SAME_TEMPLATE = 0.75  # the cosine of two posts that differ in a word or a figure
_KEY_TERMS = 30


@dataclass
class Post:
    """A post that was drawn. It may be in several snapshots, so its `traits` are kept."""

    id: str
    text: str
    terms: list[str]
    hour: int | None
    author: str | None
    is_reply: bool
    reading: Reading

    @functools.cached_property
    def traits(self) -> dict[str, int]:
        """What the post adds to each feature that is a mean over posts."""
        reading, said = self.reading, self.reading.statements
        return {
            "reply_share": self.is_reply,
            "action_share": said.has_action_verb,
            "past_share": said.has_past_verb,
            "question_share": "?" in reading.prose,
            "now_share": bool(_NOW.search(reading.prose.lower())),
            "happening_share": not happenings().isdisjoint(self.terms),
            "link_share": "://" in self.text,
            "tag_share": "#" in reading.prose,
            "names_a_post": len(reading.places) - len(reading.nouns),
        }


class Content(NamedTuple):
    """`key_terms` has unit length. `centrality` says how typical each post is."""

    features: dict[str, float]
    key_terms: dict[str, float]
    centrality: np.ndarray


def with_counted_features(rows: pd.DataFrame) -> pd.DataFrame:
    """Add `COUNTED` to rows of `history.snapshots_of` that have their `news_buzz`."""
    return rows.assign(
        volume=np.log(rows["voices"]),
        **{name: buzz(rows, other) for name, other in _AGAINST.items()},
        retweet_share=rows["retweets"] / rows["posts"],
        surprise=np.log1p(surprise(rows)),
        crowd=np.log(rows["authors"]),
        depth=np.log(rows["different"] / rows["voices"]),
        noun=rows["is_noun"].astype(float),
    )


def buzz(rows: pd.DataFrame, against: str) -> pd.Series:
    """The logarithm of how many times the voices exceed another column."""
    return np.log((rows["voices"] + 1) / (rows[against] + 1))


def post_features(entity: str, posts: Sequence[Post]) -> dict[str, float]:
    """Measure the shares of posts of each sort."""
    said = [post.reading.statements for post in posts]
    traits = zip(*(post.traits.values() for post in posts), strict=True)
    totals = {
        **dict(zip(posts[0].traits, map(sum, traits), strict=True)),
        "author_share": len({post.author or post.id for post in posts}),
        "subject_share": sum(entity in [a.entity for a in s.actions] for s in said if s.actions),
        "opinion_share": sum(entity in [o.entity for o in s.opinions] for s in said if s.opinions),
    }
    hours = np.bincount([post.hour for post in posts if post.hour is not None], minlength=24)
    busiest = np.convolve(hours, np.ones(3)).max() / hours.sum() if hours.any() else math.nan
    return {"hour_share": busiest, **{name: total / len(posts) for name, total in totals.items()}}


def aboutness_features(entity: str, ranking: Ranking) -> dict[str, float]:
    top = np.array([*(score for _, score in ranking[:3]), 0, 0, 0][:3])
    own = dict(ranking).get(entity, 0.0)
    values = (top.mean(), top.std(), own - top.mean(), own)
    return dict(zip(ABOUTNESS, map(float, values), strict=True))


def content_of(posts: Sequence[Post], own_terms: set[str], rarity: Rarity) -> Content:
    """Measure whether different authors, in different words, speak of one thing beside the entity.

    The `terms` of a post are distinct.
    """
    used = Counter(chain.from_iterable(post.terms for post in posts))
    idf = dict(zip(used, map(rarity.idf, used), strict=True))
    shared = [term for term, count in used.items() if count > 1 and term not in own_terms]
    columns = {term: at for at, term in enumerate(shared)}
    present, lengths = np.zeros((len(posts), len(shared)), np.float32), np.zeros(len(posts))
    for row, post in enumerate(posts):
        present[row, [columns[term] for term in post.terms if term in columns]] = 1
        lengths[row] = math.hypot(*[idf[term] for term in post.terms if term not in own_terms]) or 1
    weights = np.array([idf[term] for term in shared])
    vectors = present * weights / lengths[:, None]
    cosines = vectors @ vectors.T
    authors = _authors(posts)
    others = ~np.eye(len(posts), dtype=bool)
    alike = (cosines > _SAME_TEMPLATE) & others
    independent = ~alike & (authors[:, None] != authors[None, :])
    # A template counts once, however many posts were stamped from it.
    votes = 1 / (1 + alike.sum(axis=1))
    shares = np.maximum(votes @ present - 1, 0) / votes.sum()
    lifts = np.sort(shares * np.maximum(weights + np.log(np.maximum(shares, 1e-9)), 0))
    centrality = (cosines * independent).sum(axis=1) / np.maximum(independent.sum(axis=1), 1)
    features = {
        "template_share": alike.any(axis=1).mean(),
        "coherence": centrality.mean(),
        "term_share": shares.max(initial=0),
        "term_lift": lifts[-5:].sum() / 5,
    }
    scores = Counter({term: count * idf[term] for term, count in used.items() if count > 1})
    top = scores.most_common(_KEY_TERMS)
    # Roots, or the entity's own name would outweigh what is said of it.
    total = sum(score for _, score in top) or 1
    key_terms = {term: math.sqrt(score / total) for term, score in top}
    return Content({name: float(v) for name, v in features.items()}, key_terms, centrality)


def _authors(posts: Sequence[Post]) -> np.ndarray:
    """Where the author is unknown, each post is taken to have its own."""
    return np.array([post.author or f" {at}" for at, post in enumerate(posts)])
