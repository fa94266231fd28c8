"""The entities of a corpus with their spellings, and finding them among a post's words."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from hefspark.pipeline.events.names import is_no_name, key_of
from hefspark.pipeline.events.tagger import is_common, lexicon
from hefspark.text.english import is_english_word

WORD_JOINT = "\x1f"
"""Between the words of a spotted spelling, as Japanese has no space there."""

_LEAST_CAPITALISED = 0.3  # of an ordinary word's uses, for it to count as a name
_LEAST_TITLED = 0.15
_LEAST_VARIANT_LENGTH = 7
_JOINERS = frozenset("-・=&")
_LISTED_JOINERS = _JOINERS | frozenset(".!:/,'☆")


class Uses(NamedTuple):
    """Counts in a corpus: of spellings that look like names, and of keys otherwise used."""

    names: Counter[str]
    ordinary: Counter[str]  # in lower case, or as a Japanese common noun
    titled: Counter[str]  # alone after a title, as in "President Biden"


class Mention(NamedTuple):
    start: int
    end: int
    entity: str


class Entry(NamedTuple):
    """`needs` is what tells the name from ordinary words: "tag", "upper", a capital on the "first"
    or "last" word, or nothing.
    """

    entity: str
    needs: str
    length: int  # in words

    def fits(self, words: list[str]) -> bool:
        if len(words) > self.length and words[-1].islower():  # "is a" is not Isa
            return False
        if not self.needs or words[0][0] in "#$":
            return True
        if self.needs == "upper":
            return words[-1].isupper()
        marked = words[0 if self.needs == "first" else -1]
        return self.needs != "tag" and not marked.islower()


@dataclass
class Index:
    entries: dict[str, Entry] = field(default_factory=dict)
    prefixes: set[str] = field(default_factory=set)

    def find(self, words: list[str], keys: list[str], joiners: frozenset[str]) -> Iterator[Mention]:
        """The longest matches, from the left."""
        entries, prefixes, free = self.entries, self.prefixes, 0
        for start in [at for at, key in enumerate(keys) if key in entries or key in prefixes]:
            if start < free:
                continue
            key, best = "", None
            for at in range(start, len(words)):
                if not keys[at]:
                    if words[at] in joiners:
                        continue
                    break
                if words[at][0] == "'" and "'" not in joiners:  # America's is not Americas
                    break
                key += keys[at]
                if key in entries and entries[key].fits(words[start : at + 1]):
                    best = Mention(start, at + 1, entries[key].entity)
                if key not in prefixes:
                    break
            if best:
                free = best.end
                yield best


@dataclass(frozen=True)
class Gazetteer:
    listed: Index
    discovered: Index

    def find(self, words: list[str]) -> list[Mention]:
        """In order of place. A listed entity wins over a discovered one that overlaps it."""
        keys = list(map(key_of, words))
        found = list(self.discovered.find(words, keys, _JOINERS))
        if not self.listed.entries:
            return found
        listed = list(self.listed.find(words, keys, _LISTED_JOINERS))
        taken = {at for start, end, _ in listed for at in range(start, end)}
        return sorted(listed + [m for m in found if taken.isdisjoint(range(m.start, m.end))])

    def resolve(self, spelling: str) -> str | None:
        key = spelling_key(spelling)
        entry = self.listed.entries.get(key) or self.discovered.entries.get(key)
        return entry.entity if entry else None


def spelling_key(spelling: str) -> str:
    return "".join(map(key_of, re.split(f"[ ・{WORD_JOINT}]", spelling)))


def build_gazetteer(aliases: Mapping[str, str], uses: Uses) -> Gazetteer:
    """`aliases` gives the entity of each listed spelling."""
    listed = Index()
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
        if len(key) > 1 and not is_no_name(key) and _is_name(key, found, uses.ordinary[key])
    }
    commonest_first = sorted(forms, key=lambda key: (-counts[key], key))
    same_as = _misspellings([*listed.entries, *commonest_first], forms, listed.entries)
    same_as |= _full_names(forms, counts, uses.titled, listed.entries)
    discovered = Index()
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
        return "tag" if words[0].isascii() else ""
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
