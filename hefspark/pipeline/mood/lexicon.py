"""Mood lexicons: the shipped one, or a user's table."""

from __future__ import annotations

import functools
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import resources

import numpy as np

from hefspark.errors import InputError
from hefspark.pipeline.mood.settings import MoodSettings
from hefspark.settings import Settings
from hefspark.tables import Table, TableInput, plain_name, read_table
from hefspark.text.language import SUPPORTED

MOODS = ("joy", "sadness", "anger", "fear")
NO_MOOD = "none"

MAX_MOODS = 12
_TERM_COLUMNS = ("term", "word", "words", "phrase", "entry", "lemma", "token", "単語", "語", "表現")
_MOOD_COLUMNS = ("mood", "emotion", "category", "affect", "label", "感情", "気分")
_WEIGHT_COLUMNS = ("association", "weight", "score", "intensity", "value", "flag")
_NOT_SET = ("", "false", "no", "-")
# What WordNet-Affect calls them: it files anger under dislike.
_NEAR_MOODS = {"dislike": "anger", "anxiety": "fear", "despair": "sadness", "happiness": "joy"}


@dataclass(frozen=True)
class Lexicon:
    """`term_moods` holds the moods of each term: none for a phrase that only hides a word."""

    moods: tuple[str, ...]
    terms: tuple[str, ...]
    term_moods: tuple[tuple[str, ...], ...]
    left_out: tuple[str, ...] = ()  # moods of the file that are not used

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]], chosen: Sequence[str] = ()) -> Lexicon:
        """From (term, mood). Of a lexicon with very many moods, the usual four are kept."""
        pairs = [(plain_name(term), plain_name(mood).rstrip(".")) for term, mood in pairs]
        pairs = [pair for pair in pairs if all(pair)]
        held = list(dict.fromkeys(mood for _, mood in pairs if mood != NO_MOOD))
        moods = list(dict.fromkeys(map(plain_name, chosen)))
        if not moods and len(held) > MAX_MOODS:
            pairs = [(term, _NEAR_MOODS.get(mood, mood)) for term, mood in pairs]
            held = list(dict.fromkeys(mood for _, mood in pairs if mood != NO_MOOD))
            moods = [mood for mood in MOODS if mood in held]
        else:
            moods = moods or sorted(held, key=[*MOODS, *held].index)
        if not 0 < len(moods) <= MAX_MOODS or set(moods) - set(held):
            raise InputError(
                f"The lexicon has the moods {', '.join(held[:40]) or '(none)'}. Choose 1 to "
                f"{MAX_MOODS} of them with --set mood.moods=A,B."
            )
        by_term: dict[str, set[str]] = {}
        for term, mood in pairs:
            if mood in moods or mood == NO_MOOD:
                by_term.setdefault(term, set()).add(mood)
        term_moods = tuple(tuple(m for m in moods if m in found) for found in by_term.values())
        left_out = tuple(mood for mood in held if mood not in moods)
        return cls(tuple(moods), tuple(by_term), term_moods, left_out)

    @functools.cached_property
    def table(self) -> np.ndarray:
        """(terms, moods) whether each term shows each mood."""
        return np.array([[mood in own for mood in self.moods] for own in self.term_moods], bool)


def load_lexicon(given: TableInput | None, settings: Settings) -> Lexicon:
    """Read a user's lexicon, or else the shipped ones of both languages."""
    if given is None:
        pairs = [pair for language in SUPPORTED for pair in _shipped_pairs(language)]
    else:
        expected = {*_TERM_COLUMNS, *_MOOD_COLUMNS, *MOODS}
        table = read_table(given, settings, expect=expected, what="lexicon")
        pairs = [(_as_phrase(term), mood) for term, mood in _pairs(table)]
    return Lexicon.of(pairs, MoodSettings.of(settings).moods)


@functools.cache
def seed_lexicon(language: str) -> Lexicon:
    """One language's shipped entries, and the faces and emoji of all.

    English slang is left out of Japanese, where the same letters are mostly an acronym.
    """
    pairs = [(name, *pair) for name in SUPPORTED for pair in _shipped_pairs(name)]
    return Lexicon.of(
        (t, mood) for name, t, mood in pairs if name == language or not t[0].isalnum()
    )


def grammar() -> dict[str, list[str]]:
    return {role: words.split() for role, words in _shipped("grammar").items()}


def _shipped_pairs(language: str) -> list[tuple[str, str]]:
    lists = _shipped(language).items()
    return [(" ".join(term.split()), mood) for mood, terms in lists for term in terms.split(",")]


def _shipped(name: str) -> dict[str, str]:
    file = resources.files("hefspark.pipeline.mood") / "data" / f"{name}.toml"
    return tomllib.loads(file.read_text("utf-8"))


def _as_phrase(term: str) -> str:
    """WordNet joins the words of a phrase with underscores."""
    term = " ".join(term.split())
    return term.replace("_", " ") if len(term) > 3 and term.replace("_", "").isalpha() else term


def _pairs(table: Table) -> list[tuple[str, str]]:
    """A row is a term and its mood, perhaps with a weight; or a term, and a column a mood."""
    names, rows = list(map(plain_name, table.columns)), [cells for _, cells in table.rows]
    if len(names) < 2 or not rows:
        raise InputError(f"{table.source} is no lexicon. Give it the columns term and mood.")
    term = next((names.index(name) for name in _TERM_COLUMNS if name in names), None)
    named = [names.index(name) for name in _MOOD_COLUMNS if name in names]
    others = [at for at in range(len(names)) if at != (term or 0)]
    flags = [at for at in others if all(_is_flag(row[at]) for row in rows)]
    if not named and flags == others:
        return [(row[term or 0], names[at]) for row in rows for at in flags if _is_set(row[at])]
    if term is None and not named:  # no header, as in the NRC files
        rows, weights = [table.columns, *rows], flags[:1]
    else:
        weights = [at for at in flags if names[at] in _WEIGHT_COLUMNS]
    candidates = named or [at for at in others if at not in flags]
    mood = max(candidates, key=lambda at: sum(plain_name(row[at]) in MOODS for row in rows))
    term = int(mood == 0) if term is None else term
    return [(row[term], row[mood]) for row in rows if all(_is_set(row[at]) for at in weights)]


def _is_flag(cell: str) -> bool:
    digits = cell.strip("-+").replace(".", "").replace(",", "")
    return digits.isdecimal() or cell.lower() in (*_NOT_SET, "true", "yes", "x")


def _is_set(cell: str) -> bool:
    return cell.lower() not in _NOT_SET and bool(cell.strip("0.,"))
