"""One event as its table row and card give it: who, did what, and what people thought. No Spark."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple, TypeVar

from rapidfuzz import fuzz

from hefspark.pipeline.events.merge import Snapshot
from hefspark.pipeline.events.polarity import POLARITIES
from hefspark.pipeline.events.statements import Action, Opinion

_NEARLY_AS_STRONG = 0.7
_LEAST_MAIN_WEIGHT = 0.05  # of the heaviest
_MAX_MAIN = 6
_MAX_STATEMENTS = 20
_MAX_TERMS = 10
_NEAR_REPEAT = 80  # of 100: how well the shorter wording must match a part of the longer

Statement = TypeVar("Statement", Action, Opinion)


class CountedAction(NamedTuple):
    entity: str
    verb: str
    object: str
    posts: int


class CountedOpinion(NamedTuple):
    entity: str
    phrase: str
    polarity: str
    pattern: str
    posts: int


@dataclass
class Totals:
    """Sums over some posts, each of which counts once."""

    posts: int = 0
    scored: int = 0  # those that have aspect shares
    moods: Counter[str] = field(default_factory=Counter)
    aspects: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, parts: Iterable[Totals]) -> Totals:
        """Add up totals over different posts."""
        whole = cls()
        for part in parts:
            whole.posts += part.posts
            whole.scored += part.scored
            whole.moods.update(part.moods)
            whole.aspects.update(part.aspects)
        return whole

    @property
    def mood_shares(self) -> dict[str, float]:
        return {mood: count / self.posts for mood, count in self.moods.items()}


class Event(NamedTuple):
    """A row of the table `events`."""

    event: int
    entity: str
    period: date
    probability: float
    main_entities: list[str]
    actions: list[CountedAction]
    opinions: list[CountedOpinion]
    positive: int
    negative: int
    neutral: int
    posts: int
    snapshots: int
    strength: float
    first_day: date
    last_day: date
    terms: list[str]
    examples: list[tuple[str, str | None]]
    aspect: str | None
    aspect_shares: list[tuple[str, float]] | None
    mood: str | None
    mood_shares: list[tuple[str, float]]


def describe_event(
    rank: int, strength: float, members: Sequence[Snapshot], totals: Totals, usual: Totals
) -> Event:
    """Describe an event from its snapshots, the strongest first. `usual` is of the whole corpus."""
    leader = _leader(members)
    main, terms = _main_entities(members, leader.entity), _terms(members, leader)
    on_peak = {post for one in members if one.period == leader.period for post in one.drawn}
    # A post in two snapshots counts once.
    actions = {(row[0], Action(*row[1:])) for one in members for row in one.actions}
    opinions = {(row[0], Opinion(*row[1:])) for one in members for row in one.opinions}

    def merit(said: Action | Opinion, posts: set[str]) -> tuple[bool, bool, float]:
        fit = sum(weight for term, weight in terms.items() if term in said.wording)
        is_on_peak = not on_peak.isdisjoint(posts)
        return is_on_peak, said.entity in main, len(posts) ** 0.5 * (0.2 + fit)

    deeds = _commonest(actions, merit)
    views = _commonest((pair for pair in opinions if pair[1].entity in main), merit)
    signs = Counter(opinion.sign for _, opinion in opinions if opinion.entity in main)
    aspects = [(name, total / totals.scored) for name, total in totals.aspects.most_common()]
    return Event(
        event=rank,
        entity=leader.entity,
        period=leader.period,
        probability=leader.probability,
        main_entities=main,
        actions=[CountedAction(*action, posts) for action, posts in deeds[:_MAX_STATEMENTS]],
        opinions=_in_proportion(views, signs)[:_MAX_STATEMENTS],
        positive=signs[1],
        negative=signs[-1],
        neutral=signs[0],
        posts=totals.posts,
        snapshots=len(members),
        strength=strength,
        first_day=min(one.period for one in members),
        last_day=max(one.period for one in members),
        terms=list(terms)[:_MAX_TERMS],
        examples=[(post, text) for post, text in leader.examples],
        aspect=aspects[0][0] if aspects else None,
        aspect_shares=aspects or None,
        mood=_marked_mood(totals, usual),
        mood_shares=list(totals.mood_shares.items()),
    )


def _leader(members: Sequence[Snapshot]) -> Snapshot:
    """The snapshot that stands for the event, on the first day nearly as strong as any."""
    days: dict[date, float] = defaultdict(float)
    for member in members:
        days[member.period] += member.strength
    peak = min(day for day in days if days[day] >= _NEARLY_AS_STRONG * max(days.values()))
    own = [member for member in members if member.period == peak]
    rivals = (one for one in own if one.strength >= _NEARLY_AS_STRONG * own[0].strength)
    # A name tells more than a tag, and a tag more than a common noun.
    return min(rivals, key=lambda one: (one.noun, one.entity[0] == "#"))


def _main_entities(members: Sequence[Snapshot], leader: str) -> list[str]:
    weights: Counter[str] = Counter()
    for member in members:
        for rank, entity in enumerate(member.main_entities, 1):
            weights[entity] += member.voices / rank  # type: ignore[assignment]
    least = _LEAST_MAIN_WEIGHT * max(weights.values())
    others = [e for e, weight in weights.most_common() if e != leader and weight >= least]
    nouns = {member.entity for member in members if member.noun}
    later = set() if leader in nouns else nouns  # after the names, if a name leads
    return [leader, *sorted(others[: _MAX_MAIN - 1], key=later.__contains__)]


def _terms(members: Sequence[Snapshot], leader: Snapshot) -> dict[str, float]:
    """The leader's terms, then those of the other snapshots, as a small leader has few."""
    terms = leader.terms
    for member in members:
        if len(terms) < _MAX_TERMS:
            terms |= {term: w for term, w in member.terms.items() if term not in terms}
    return terms


def _marked_mood(totals: Totals, usual: Totals) -> str | None:
    """The mood furthest above its usual share, if by two standard errors and in several posts."""
    scores = {}
    for mood, count in totals.moods.items():
        share = (usual.moods[mood] + 1) / (usual.posts + 2)
        if count >= 3:
            scores[mood] = (count - share * totals.posts) / (
                totals.posts * share * (1 - share)
            ) ** 0.5
    return max((mood for mood in scores if scores[mood] >= 2), key=scores.__getitem__, default=None)


def _commonest(
    found: Iterable[tuple[str, Statement]],
    merit: Callable[[Statement, set[str]], tuple[bool, bool, float]],
) -> list[tuple[Statement, int]]:
    """Join near-repeats under their commonest wording, and give each with its number of posts."""
    posts: dict[Statement, set[str]] = defaultdict(set)
    for post, statement in found:
        posts[statement].add(post)
    heads: dict[tuple[str, int], list[Statement]] = defaultdict(list)
    for statement in sorted(posts, key=lambda one: (-len(posts[one]), -len(one.wording), one)):
        rivals = heads[statement.entity, statement.sign]
        alike = (
            one
            for one in rivals
            if fuzz.partial_ratio(one.wording, statement.wording) >= _NEAR_REPEAT
        )
        if head := next(alike, None):
            posts[head] |= posts[statement]
        else:
            rivals.append(statement)
    kept = [one for rivals in heads.values() for one in rivals]
    kept.sort(key=lambda one: merit(one, posts[one]), reverse=True)
    return [(one, len(posts[one])) for one in kept]


def _in_proportion(
    opinions: Sequence[tuple[Opinion, int]], signs: Mapping[int, int]
) -> list[CountedOpinion]:
    """Order opinions so that any first few have each sign as often as all do (Sainte-Laguë)."""
    taken: Counter[int] = Counter()
    seats = []
    for (entity, phrase, sign, pattern), posts in opinions:
        quotient = signs[sign] / (2 * taken[sign] + 1)
        taken[sign] += 1
        seats.append((quotient, CountedOpinion(entity, phrase, POLARITIES[sign], pattern, posts)))
    return [opinion for _, opinion in sorted(seats, key=lambda seat: -seat[0])]
