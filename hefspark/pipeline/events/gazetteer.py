"""The entities of a corpus with their spellings, and finding them in a batch of posts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA

from hefspark.pipeline.events.name_index import Entry, NameIndex
from hefspark.pipeline.events.names import WORD_JOINT, is_no_name, is_title, key_of, spot_names
from hefspark.pipeline.events.tagger import is_common, lexicon
from hefspark.pipeline.events.words import Spans, Words
from hefspark.text.english import is_english_word

_LEAST_CAPITALISED = 0.3  # of an ordinary word's uses, for it to count as a name
_LEAST_TITLED = 0.15
_LEAST_VARIANT_LENGTH = 7
_JOINERS = frozenset("-・=&")
_LISTED_JOINERS = _JOINERS | frozenset(".!:/,'☆")


class Uses(NamedTuple):
    """Counts in a corpus: of spellings that look like names, and of keys otherwise used."""

    names: Counter[str]
    ordinary: Counter[str]  # in lower case, or in Japanese as anything but a proper noun
    titled: Counter[str]  # alone after a title, as in "President Biden"

    @classmethod
    def none(cls) -> Uses:
        return cls(Counter(), Counter(), Counter())

    def add(self, words: Words) -> None:
        """Count the uses in one more batch."""
        spotted = spot_names(words)
        self.names.update(_counts(spotted.name))
        is_titled = words.each(is_title)[spotted.start - 1] & (spotted.end - spotted.start == 1)
        for spelling, count in _counts(spotted.name.filter(is_titled)).items():
            self.titled[key_of(spelling)] += count
        proper = {at for at, word in enumerate(words.morphemes) if word.kind in "PL"}
        counts = np.bincount(words.codes, minlength=len(words.surfaces)).tolist()
        for at, word in enumerate(words.surfaces):
            if word[0].isalpha() and word == word.lower() and at not in proper:
                self.ordinary[key_of(word)] += counts[at]


def _counts(spellings: pa.Array) -> dict[str, int]:
    values, counts = (part.to_pylist() for part in pc.value_counts(spellings).flatten())
    return dict(zip(values, counts, strict=True))


@dataclass(frozen=True)
class Gazetteer:
    listed: NameIndex
    discovered: NameIndex

    @property
    def listed_handles(self) -> list[str]:
        return [key for key in self.listed.entries if key[0] == "@" and key[1:].isalnum()]

    def find(self, words: Words) -> Spans:
        """The mentions of entities, in order. A listed one wins over one that overlaps it."""
        found = self.discovered.find(words, _JOINERS)
        if not self.listed.entries:
            return found
        listed = self.listed.find(words, _LISTED_JOINERS)
        return Spans.joined([listed, found.apart_from(listed, len(words.codes))])

    def resolve(self, spelling: str) -> str | None:
        """The entity that a spelling stands for."""
        key = spelling_key(spelling)
        entry = self.listed.entries.get(key) or self.discovered.entries.get(key)
        return entry.entity if entry else None


def spelling_key(spelling: str) -> str:
    return "".join(map(key_of, re.split(f"[ ・{WORD_JOINT}]", spelling)))


def build_gazetteer(aliases: Mapping[str, str], uses: Uses) -> Gazetteer:
    """Settle which spellings are names, and whose. `aliases` has the entity of each listed one."""
    listed = NameIndex()
    for alias, entity in aliases.items():
        key, words = spelling_key(alias), alias.split()
        needs = _needs(words) if len(words) == 1 and alias[0] != "#" else ""
        listed.entries[key] = Entry(entity, needs, len(re.findall(r"\w+|\S", alias)))
        listed.prefixes.update(key[:length] for length in range(1, len(key)))
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling, count in sorted(uses.names.items()):
        spellings[spelling_key(spelling)][spelling] += count
    counts = {key: found.total() for key, found in spellings.items()}
    forms = {
        key: _usual_words(found)
        for key, found in spellings.items()
        if len(key) > 1 and _is_name(key, found, uses.ordinary[key])
    }
    commonest_first = sorted(forms, key=lambda key: (-counts[key], key))
    same_as = _misspellings([*listed.entries, *commonest_first], forms, listed.entries)
    same_as |= _full_names(forms, counts, uses.titled, listed.entries)
    discovered = NameIndex()
    for key in commonest_first:
        head = same_as.get(key, key)
        head = same_as.get(head, head)
        is_listed = head in listed.entries
        entity = listed.entries[head].entity if is_listed else _shown(forms[head])
        if key not in listed.entries:
            discovered.entries[key] = Entry(entity, _needs(forms[key]), len(forms[key]))
        for spelling in spellings[key]:
            discovered.prefixes.update(accumulate(map(key_of, spelling.split(WORD_JOINT)[:-1])))
    return Gazetteer(listed, discovered)


def _is_name(key: str, spellings: Counter[str], ordinary_uses: int) -> bool:
    as_name = sum(count for spelling, count in spellings.items() if spelling[0] != "#")
    usual = spellings.most_common(1)[0][0]
    if (WORD_JOINT not in usual and is_no_name(key)) or not key.strip("w"):  # www is laughter
        return False
    if usual.isupper() and len(usual) <= 4 and usual[0] != "#":  # US is no use of "us"
        return True
    if not as_name:
        return not is_common(key) and ordinary_uses <= spellings.total()
    least = _LEAST_CAPITALISED * (0.5 if key.isascii() and not is_common(key) else 1)
    return as_name >= least * (as_name + ordinary_uses)


def _usual_words(spellings: Counter[str]) -> list[str]:
    """Plain words are preferred to a hashtag, unless they are far rarer."""
    usual = max(spellings, key=lambda s: spellings[s] * (0.1 if s[0] == "#" else 1))
    return usual.split(WORD_JOINT)


def _shown(words: list[str]) -> str:
    return (" " if all(word[0] < "\u3000" for word in words) else "").join(words)


def _needs(words: list[str]) -> str:
    if words[0][0] == "#":
        return "tag"
    if "of" in words:  # "the people of Ukraine" names Ukraine
        return "first"
    is_initials = words[0].isupper() and len(words) == 1 and len(key_of(words[0])) <= 2
    if words[0].islower() or not (is_initials or is_common(key_of(words[-1]))):
        return ""
    return "upper" if words[-1].isupper() else "last"


def _misspellings(
    keys: Iterable[str], forms: Mapping[str, list[str]], listed: Mapping[str, Entry]
) -> dict[str, str]:
    """Long keys that are one edit from an earlier key, unless they are words in their own right."""
    heads: dict[str, list[str]] = defaultdict(list)
    same_as = {}
    for key in keys:
        if len(key) < _LEAST_VARIANT_LENGTH or not (key.isascii() and key.isalpha()):
            continue
        rivals = heads[key[:2]]
        near = process.extractOne(key, rivals, scorer=OSA.distance, score_cutoff=1)
        # YouTuber is not YouTube, but Zelenskyy is Zelensky.
        is_derived = near and near[0] == key[:-1] and key[-1] not in ("s", key[-2])
        if near and not is_derived and key not in listed and not all(map(_is_word, forms[key])):
            same_as[key] = near[0]
        else:
            rivals.append(key)
    return same_as


def _is_word(word: str) -> bool:
    return word.title() in lexicon() or is_english_word(word) or is_common(word)


def _full_names(
    forms: Mapping[str, list[str]],
    counts: Mapping[str, int],
    titled: Counter[str],
    listed: Mapping[str, Entry],
) -> dict[str, str]:
    """`Joe Biden` is `Biden`, if that is a surname and nearly always his."""
    by_last: dict[str, Counter[str]] = defaultdict(Counter)
    same_as = {}
    for key, words in forms.items():
        last = key_of(words[-1])
        if len(words) != 2 or key in listed or last not in forms or not key.isascii():
            continue
        if key_of(words[0]) == "us":
            same_as[key] = last
        elif words[0].istitle() and not is_common(words[0]):
            by_last[last][key] = counts[key]
    for last, longer in by_last.items():
        key, count = longer.most_common(1)[0]
        first, second = forms[key]
        is_rare = not second.isupper() and not _is_word(second)
        is_surname = is_rare or titled[last] >= _LEAST_TITLED * counts[last]
        is_given_name = counts.get(key_of(first), 0) <= count
        if is_surname and is_given_name and count >= 0.75 * longer.total():
            rarer, commoner = (
                (key, last) if count <= counts[last] or last in listed else (last, key)
            )
            same_as[rarer] = commoner
    return same_as
