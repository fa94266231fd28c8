"""Ranking the entities of a snapshot by how much it is about them."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hefspark.pipeline.events.post_reader import Reading

Ranking = list[tuple[str, float]]

_MAX_MAIN = 5
_LEAST_SHARE_OF_TOP = 0.2
_NAMES_IN_PROSE = 4  # a post with more is a list
_UNNAMED_WEIGHT = 0.5  # of a hashtag or a common noun


class Rarity(NamedTuple):
    """In how many of `posts` posts each term or entity occurs."""

    counts: Mapping[str, int]
    posts: int

    def idf(self, name: str) -> float:
        return math.log((self.posts + 1) / self.counts.get(name, 1))


def by_tfidf(readings: Sequence[Reading], rarity: Rarity) -> Ranking:
    uses = Counter(entity for reading in readings for entity in reading.mentions)
    return _ranked({entity: n * rarity.idf(entity) / len(readings) for entity, n in uses.items()})


def by_aboutness(readings: Sequence[Reading], rarity: Rarity) -> Ranking:
    """Scores in 0..1: the share of posts that name the entity, where a post counts for more if
    the entity comes early, acts or is judged, and for less if it only lists names.
    """
    weights: dict[str, float] = defaultdict(float)
    nouns: set[str] = set()
    for places, _, said, own_nouns, _ in readings:
        nouns |= own_nouns
        subjects = {one.entity for one in said.actions} | {one.entity for one in said.opinions}
        focus = min(1.0, _NAMES_IN_PROSE / max(len(places) - len(own_nouns), 1))
        for entity, place in places.items():
            weights[entity] += focus * (3 - place + (entity in subjects)) / 4
    rarest = math.log(rarity.posts + 1)

    def score(entity: str) -> float:
        kind = _UNNAMED_WEIGHT if entity[0] == "#" or entity in nouns else 1
        return kind * weights[entity] / len(readings) * (1 + rarity.idf(entity) / rarest) / 2

    return _ranked({entity: score(entity) for entity in weights})


def main_entities(ranking: Ranking, target: str) -> list[str]:
    """The leaders of the ranking. The snapshot's own entity is always one."""
    least = _LEAST_SHARE_OF_TOP * ranking[0][1] if ranking else 0
    leaders = [entity for entity, score in ranking[:_MAX_MAIN] if score >= least]
    return leaders if target in leaders else [*leaders[: _MAX_MAIN - 1], target]


def _ranked(scores: Mapping[str, float]) -> Ranking:
    return sorted(scores.items(), key=lambda item: (-item[1], item[0]))
