"""The numbers that the detector sees of a snapshot. No Spark."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hefspark.pipeline.events.aboutness import Ranking, Rarity
from hefspark.pipeline.events.post_reader import Reading

# Each with the way in which it may move the probability: up, down, or either.
BASIC = {
    "volume": 1, "buzz": 1, "buzz_share": 1, "rise": 1, "over_peak": 1,
    "news_buzz": 1, "reply_share": 0, "retweet_share": 0, "author_share": 1, "template_share": -1,
    "action_share": 1, "past_share": 1, "subject_share": 1, "opinion_share": 0,
    "question_share": 0, "now_share": 1, "names_a_post": -1, "hour_share": 0, "coherence": 1,
    "term_share": 1, "term_lift": 1,
}  # fmt: skip
ABOUTNESS = {"top_mean": 0, "top_spread": 0, "target_gap": 0, "target_score": 1}
FEATURES = BASIC | ABOUTNESS

_NOW = re.compile(
    r"\b(?:today|tonight|yesterday|breaking|just|this (?:morning|afternoon|evening)|last night)\b"
    r"|今日|本日|今朝|今夜|昨日|昨夜|速報|さっき|先ほど|たった今",
    re.IGNORECASE,
)
_SAME_TEMPLATE = 0.75  # the cosine of two posts that differ in a word or a figure
_KEY_TERMS = 30


class Content(NamedTuple):
    """`key_terms` has unit length. `centrality` says how typical each post is."""

    features: dict[str, float]
    key_terms: dict[str, float]
    centrality: np.ndarray


def volume_features(counts: Mapping[str, Any]) -> dict[str, float]:
    """From a row of `snapshots.with_history` and `with_news`."""
    voices = counts["voices"]
    against = {"buzz": "usual", "buzz_share": "expected", "rise": "yesterday", "over_peak": "peak"}
    return {
        "volume": math.log(voices),
        **{name: math.log((voices + 1) / (counts[other] + 1)) for name, other in against.items()},
        "news_buzz": math.nan if counts["news_buzz"] is None else counts["news_buzz"],
        "retweet_share": counts["retweets"] / counts["posts"],
    }


def post_features(
    entity: str, posts: Sequence[Mapping[str, Any]], readings: Sequence[Reading]
) -> dict[str, float]:
    said = [reading.statements for reading in readings]
    hours = np.bincount([post["hour"] for post in posts], minlength=24)
    totals = {
        "reply_share": sum(post["is_reply"] for post in posts),
        "author_share": len(set(_authors(posts))),
        "action_share": sum(one.has_action_verb for one in said),
        "past_share": sum(one.has_past_verb for one in said),
        "subject_share": sum(any(a.entity == entity for a in one.actions) for one in said),
        "opinion_share": sum(any(o.entity == entity for o in one.opinions) for one in said),
        "question_share": sum("?" in post["prose"] for post in posts),
        "now_share": sum(bool(_NOW.search(post["prose"])) for post in posts),
        "names_a_post": sum(len(reading.places) for reading in readings),
        "hour_share": np.convolve(hours, np.ones(3)).max(),
    }
    return {name: float(total / len(posts)) for name, total in totals.items()}


def aboutness_features(entity: str, ranking: Ranking) -> dict[str, float]:
    top = np.array([*(score for _, score in ranking[:3]), 0, 0, 0][:3])
    own = dict(ranking).get(entity, 0.0)
    values = (top.mean(), top.std(), own - top.mean(), own)
    return dict(zip(ABOUTNESS, map(float, values), strict=True))


def content_of(posts: Sequence[Mapping[str, Any]], own_terms: set[str], rarity: Rarity) -> Content:
    """Whether different authors, in different words, speak of one thing besides the entity."""
    used = Counter(term for post in posts for term in dict.fromkeys(post["terms"]))
    idf = {term: rarity.idf(term) for term in used}
    shared = [term for term, count in used.items() if count > 1 and term not in own_terms]
    columns = {term: at for at, term in enumerate(shared)}
    present, lengths = np.zeros((len(posts), len(shared)), np.float32), np.zeros(len(posts))
    for row, post in enumerate(posts):
        terms = [term for term in dict.fromkeys(post["terms"]) if term not in own_terms]
        present[row, [columns[term] for term in terms if term in columns]] = 1
        lengths[row] = math.sqrt(sum(idf[term] ** 2 for term in terms)) or 1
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


def _authors(posts: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """Where the author is unknown, each post is taken to have its own."""
    return np.array([post["author"] or f" {at}" for at, post in enumerate(posts)])
