"""What is read out of one post."""

from collections.abc import Collection, Iterable
from typing import NamedTuple


class Mention(NamedTuple):
    """An entity, from the word at `start` to the one before `end`."""

    start: int
    end: int
    entity: str


class Action(NamedTuple):
    entity: str
    verb: str
    object: str

    @property
    def wording(self) -> str:
        return f"{self.verb} {self.object}".lower().strip()

    def involves(self, entities: Collection[str]) -> bool:
        """Whether one of the entities acts, is acted on, or is the deed."""
        return any(entity in part for entity in entities for part in self)

    @property
    def sign(self) -> int:
        return 0


class Opinion(NamedTuple):
    """`sign` is 1, -1 or 0, and `pattern` names the rule that found it."""

    entity: str
    phrase: str
    sign: int
    pattern: str

    @property
    def wording(self) -> str:
        """What is said, without the name."""
        return self.phrase.lower().replace(self.entity.lower(), "")


class Statements(NamedTuple):
    actions: list[Action]
    opinions: list[Opinion]
    has_action_verb: bool
    has_past_verb: bool


def surest(opinions: Iterable[Opinion]) -> list[Opinion]:
    """One for each entity: the first polar one, else the first."""
    best: dict[str, Opinion] = {}
    for opinion in opinions:
        if opinion.entity not in best or (opinion.sign and not best[opinion.entity].sign):
            best[opinion.entity] = opinion
    return list(best.values())
