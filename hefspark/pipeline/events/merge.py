"""Snapshots of the same happening become one event, with one description. No Spark."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from hefspark.pipeline.events.polarity import POLARITIES

Snapshot = dict[str, Any]
"""A row of `describing.DESCRIBED`, with its `probability` and `strength`."""

_LEAST_COSINE = 0.5
_SAME_CAST_COSINE = 0.35  # on the same day, with a main entity in common
_SHARED_POSTS = 0.5
_LONGEST_GAP = 2  # days
_ABOUT_A_YEAR = range(351, 380)  # days; some feasts move
_LEAST_SHARE_LEFT = 0.1
_NEARLY_AS_STRONG = 0.7
_LEAST_MAIN_WEIGHT = 0.05  # of the heaviest
_MAX_MAIN = 6
_MAX_STATEMENTS = 20
_EXAMPLES = 3


@dataclass
class Event:
    """`members[0]` is the strongest snapshot. Others are set against its `terms`."""

    members: list[Snapshot]
    terms: dict[str, float]
    drawn: dict[date, set[int]] = field(default_factory=lambda: defaultdict(set))

    def fit(self, snapshot: Snapshot, terms: dict[str, float]) -> float:
        """1 or more if the snapshot belongs here."""
        cosine = sum(terms[term] * self.terms[term] for term in terms.keys() & self.terms.keys())
        if snapshot["period"] not in self.drawn:
            return cosine / _LEAST_COSINE
        shared = len(self.drawn[snapshot["period"]].intersection(snapshot["drawn"]))
        same_cast = set(snapshot["main_entities"]).intersection(self.members[0]["main_entities"])
        least = _SAME_CAST_COSINE if same_cast else _LEAST_COSINE
        return max(cosine / least, shared / len(snapshot["drawn"]) / _SHARED_POSTS)


def merge(snapshots: Iterable[Snapshot]) -> list[list[Snapshot]]:
    """The snapshots of each event, the strongest first."""
    events: list[Event] = []
    # Only events that share a term or a post can fit, and a busy day has thousands.
    index: dict[tuple[date, str | int], set[int]] = defaultdict(set)
    for snapshot in sorted(snapshots, key=lambda s: (-s["strength"], s["period"], s["entity"])):
        day, terms = snapshot["period"], {t["term"]: t["weight"] for t in snapshot["key_terms"]}
        near = [day + timedelta(gap) for gap in range(-_LONGEST_GAP, _LONGEST_GAP + 1)]
        keys = [(d, t) for d in near for t in terms] + [(day, v) for v in snapshot["drawn"]]
        rivals = sorted(set().union(*(index[key] for key in keys if key in index)))
        fits = {number: events[number].fit(snapshot, terms) for number in rivals}
        number = max(fits, key=fits.__getitem__, default=-1)
        if number < 0 or fits[number] < 1:
            number = len(events)
            events.append(Event([], terms))
        event = events[number]
        event.members.append(snapshot)
        event.drawn[day].update(snapshot["drawn"])
        for key in (*event.terms, *snapshot["drawn"]):
            index[day, key].add(number)
    return [event.members for event in events]


def ranked(events: Sequence[list[Snapshot]]) -> list[tuple[float, list[Snapshot]]]:
    """Each event with its strength, the strongest first.

    That is the sum of each day's strongest snapshot, less what the entity had a year before:
    a feast or an anniversary is no news.
    """
    totals = []
    by_entity: dict[str, list[tuple[date, float]]] = defaultdict(list)
    for members in events:
        totals.append(sum({s["period"]: s["strength"] for s in reversed(members)}.values()))
        by_entity[members[0]["entity"]].append((members[0]["period"], totals[-1]))

    def strength(leader: Snapshot, total: float) -> float:
        earlier = by_entity[leader["entity"]]
        then = (s for day, s in earlier if (leader["period"] - day).days in _ABOUT_A_YEAR)
        return max(total - max(then, default=0), _LEAST_SHARE_LEFT * total)

    pairs = [(strength(m[0], total), m) for m, total in zip(events, totals, strict=True)]
    return sorted(pairs, key=lambda pair: -pair[0])


def description(members: Sequence[Snapshot]) -> dict[str, Any]:
    """Who, did what, and what the audience thought. A post in two snapshots counts once."""
    first = members[0]
    rivals = (
        s
        for s in members
        if s["period"] == first["period"] and s["strength"] >= _NEARLY_AS_STRONG * first["strength"]
    )
    leader = min(rivals, key=lambda s: s["entity"][0] == "#")  # a name tells more than a tag
    weights: Counter[str] = Counter()
    for member in members:
        for rank, entity in enumerate(member["main_entities"], 1):
            weights[entity] += member["voices"] / rank
    least = _LEAST_MAIN_WEIGHT * max(weights.values())
    others = [e for e, weight in weights.most_common() if e != leader["entity"] and weight >= least]
    main = [leader["entity"], *others][:_MAX_MAIN]
    actions, opinions = (_distinct(members, kind, main) for kind in ("actions", "opinions"))
    signs = Counter(opinion["sign"] for opinion in opinions)
    for opinion in opinions:
        opinion["polarity"] = POLARITIES[opinion["sign"]]
    terms = {term["term"]: term["weight"] for term in leader["key_terms"]}
    return {
        **{name: leader[name] for name in ("entity", "period", "probability")},
        "first_day": min(member["period"] for member in members),
        "last_day": max(member["period"] for member in members),
        "main_entities": main,
        "actions": list(_commonest(actions, ("verb", "object"), terms)),
        "opinions": list(_commonest(opinions, ("phrase",), terms)),
        **{name: signs[sign] for sign, name in POLARITIES.items()},
        "terms": list(terms)[:10],
        "examples": leader["examples"][:_EXAMPLES],
        "snapshots": len(members),
    }


def _distinct(members: Sequence[Snapshot], kind: str, main: list[str]) -> list[dict[str, Any]]:
    """The statements on main entities. Those of the strongest day come first."""
    found = {
        tuple(said.values()): {**said, "on_peak": member["period"] == members[0]["period"]}
        for member in members
        for said in member[kind]
        if said["entity"] in main
    }
    return list(found.values())


def _commonest(
    statements: list[dict[str, Any]], parts: Sequence[str], terms: dict[str, float]
) -> Iterator[dict[str, Any]]:
    """Equal statements as one, by how many make them and how much they use the event's terms."""
    groups = defaultdict(list)
    for said in statements:
        groups[said["entity"], " ".join(said[part] for part in parts).lower()].append(said)

    def merit(key: tuple[str, str]) -> tuple[Any, ...]:
        group = groups[key]
        fit = sum(weight for term, weight in terms.items() if term in key[1])
        is_polar, on_peak = bool(group[0].get("sign")), any(said["on_peak"] for said in group)
        is_sure = group[0].get("pattern") != "near"
        return is_polar, is_sure, on_peak, len(group) ** 0.5 * (0.2 + fit)

    for key in sorted(groups, key=merit, reverse=True)[:_MAX_STATEMENTS]:
        yield {**groups[key][0], "posts": len(groups[key])}
