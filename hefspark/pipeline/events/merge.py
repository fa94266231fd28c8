"""Snapshots of the same happening become one event, and events are ranked. No Spark."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

_LEAST_COSINE = 0.5
_SAME_CAST_COSINE = 0.35  # on the same day, with a main entity in common
_SHARED_POSTS = 0.5
_LONGEST_GAP = 2  # days
_ABOUT_A_YEAR = range(351, 380)  # days; some feasts move
_LEAST_SHARE_LEFT = 0.1


class Snapshot(NamedTuple):
    """The columns of a scored snapshot that the driver needs. `descriptions` has their types."""

    entity: str
    period: date
    strength: float
    key_terms: Sequence[str]
    term_weights: Sequence[float]
    drawn: Sequence[str]
    main_entities: Sequence[str]
    probability: float = 1.0
    posts: int = 1
    voices: int = 1
    noun: float = 0.0
    speakers: Sequence[str] = ()
    actions: Sequence[tuple[str, str, str, str]] = ()
    opinions: Sequence[tuple[str, str, str, int, str]] = ()
    examples: Sequence[tuple[str, str]] = ()

    @property
    def key(self) -> tuple[str, date]:
        return self.entity, self.period

    @property
    def terms(self) -> dict[str, float]:
        return dict(zip(self.key_terms, self.term_weights, strict=True))

    def without_terms(self, hidden: set[str]) -> Snapshot:
        kept = {term: weight for term, weight in self.terms.items() if term not in hidden}
        return self._replace(key_terms=list(kept), term_weights=list(kept.values()))


@dataclass
class _Cluster:
    """`members[0]` is the strongest snapshot. Others are set against its `terms`."""

    members: list[Snapshot]
    terms: dict[str, float]
    drawn: dict[date, set[str]] = field(default_factory=lambda: defaultdict(set))

    def fit(self, snapshot: Snapshot, terms: dict[str, float]) -> float:
        """1 or more if the snapshot belongs here."""
        cosine = sum(terms[term] * self.terms[term] for term in terms.keys() & self.terms.keys())
        if snapshot.period not in self.drawn:
            return cosine / _LEAST_COSINE
        shared = len(self.drawn[snapshot.period].intersection(snapshot.drawn))
        same_cast = set(snapshot.main_entities).intersection(self.members[0].main_entities)
        least = _SAME_CAST_COSINE if same_cast else _LEAST_COSINE
        return max(cosine / least, shared / len(snapshot.drawn) / _SHARED_POSTS)


def merge(snapshots: Iterable[Snapshot], is_sparse: bool = False) -> list[list[Snapshot]]:
    """Group snapshots into events, each with its strongest snapshot first."""
    clusters: list[_Cluster] = []
    # Only events that share a term or a post can fit, and a busy day has thousands.
    index: dict[tuple[date, str], set[int]] = defaultdict(set)
    for snapshot in sorted(snapshots, key=_strongest_first):
        day, terms = snapshot.period, snapshot.terms
        near = [day + timedelta(gap) for gap in range(-_LONGEST_GAP, _LONGEST_GAP + 1)]
        keys = [(d, t) for d in near for t in terms] + [(day, post) for post in snapshot.drawn]
        rivals = sorted(set().union(*(index[key] for key in keys if key in index)))
        fits = {number: clusters[number].fit(snapshot, terms) for number in rivals}
        number = max(fits, key=fits.__getitem__, default=-1)
        if number < 0 or fits[number] < 1:
            number = len(clusters)
            clusters.append(_Cluster([], terms))
        cluster = clusters[number]
        cluster.members.append(snapshot)
        cluster.drawn[day].update(snapshot.drawn)
        for key in (*cluster.terms, *snapshot.drawn):
            index[day, key].add(number)
    events = [cluster.members for cluster in clusters]
    return _coinciding_as_one(events) if is_sparse else events


def _strongest_first(snapshot: Snapshot) -> tuple[float, date, str]:
    return -snapshot.strength, snapshot.period, snapshot.entity


def _coinciding_as_one(events: list[list[Snapshot]]) -> list[list[Snapshot]]:
    """Join the events of common nouns that an author speaks of on one day or the next.

    A sparse corpus has such a burst on few days, so two together are seldom a coincidence,
    while its handful of posts need not share a word: "aftershock", "evacuate", "taxi".
    """
    joined: list[list[Snapshot]] = []
    spoken_of: dict[tuple[date, str], int] = {}
    for members in events:
        nouns = members if members[0].noun else []
        keys = [(one.period, speaker) for one in nouns for speaker in one.speakers]
        near = [(day + timedelta(gap), speaker) for day, speaker in keys for gap in (-1, 0, 1)]
        number = min((spoken_of[key] for key in near if key in spoken_of), default=len(joined))
        if number == len(joined):
            joined.append([])
        joined[number] = sorted(joined[number] + members, key=_strongest_first)
        for key in keys:
            spoken_of.setdefault(key, number)
    return joined


def ranked(
    events: Sequence[list[Snapshot]], own_posts: Mapping[tuple[str, date], int]
) -> list[tuple[float, list[Snapshot]]]:
    """Give each event with its strength, the strongest first.

    A snapshot adds its strength for the share of its posts that are its `own_posts`, in no stronger
    snapshot of the event. What the entity had a year before is taken off: a feast is no news.
    """
    totals = [
        sum(one.strength * own_posts.get(one.key, 0) / one.posts for one in members)
        for members in events
    ]
    by_entity: dict[str, list[tuple[date, float]]] = defaultdict(list)
    for members, total in zip(events, totals, strict=True):
        by_entity[members[0].entity].append((members[0].period, total))

    def strength(leader: Snapshot, total: float) -> float:
        earlier = by_entity[leader.entity]
        then = (s for day, s in earlier if (leader.period - day).days in _ABOUT_A_YEAR)
        return max(total - max(then, default=0), _LEAST_SHARE_LEFT * total)

    pairs = [(strength(m[0], total), m) for m, total in zip(events, totals, strict=True)]
    return sorted(pairs, key=lambda pair: -pair[0])
