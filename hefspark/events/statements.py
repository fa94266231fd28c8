"""What is read out of one post."""

from typing import NamedTuple


class Action(NamedTuple):
    entity: str
    verb: str
    object: str


class Opinion(NamedTuple):
    """`sign` is 1, -1 or 0, and `pattern` names the rule that found it."""

    entity: str
    phrase: str
    sign: int
    pattern: str


class Statements(NamedTuple):
    actions: list[Action]
    opinions: list[Opinion]
    has_action_verb: bool
    has_past_verb: bool
