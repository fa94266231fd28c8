"""The ages that a text gives for its children now, and the text without any age."""

import re
from typing import Literal, NamedTuple

from hefspark.pipeline.child_age import cues
from hefspark.pipeline.child_age.phrases import OLDER, Kind, Phrase, find_phrases

_GROWN_UP = 19
_UNSURE = (Kind.NUMBER, Kind.BARE)
_CONTEXT_CHARACTERS = 60
_SENTENCE_END = re.compile(r"[。!?\n|]|\.(?: |$)")
_PET, _CHILD = re.compile(cues.PET), re.compile(cues.CHILD)
_CAPITALS = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ’", "abcdefghijklmnopqrstuvwxyz'")

Owner = Literal["child", "other"] | None


class Reading(NamedTuple):
    ages: list[int]  # distinct and ascending, with OLDER for every age past 6
    masked: str
    is_about_others: bool  # its ages are those of pets or things, and it names no child


def read_ages(text: str) -> Reading:
    """Read and mask the ages in a text, which is in form NFKC and about parenting."""
    lowered = text.translate(_CAPITALS)  # str.lower can change the length
    phrases, has_pet = find_phrases(lowered), bool(_PET.search(lowered))
    ages: dict[Kind, set[int]] = {kind: set() for kind in Kind}
    owners: list[Owner] = []
    for at, phrase in enumerate(phrases):
        before = _SENTENCE_END.split(lowered[: phrase.start][-_CONTEXT_CHARACTERS:])[-1]
        after = lowered[phrase.end : phrase.end + _CONTEXT_CHARACTERS]
        follows_child = owners[-1:] == ["child"] and _are_listed(lowered, phrases[at - 1], phrase)
        # "4-year-olds need sleep" is about no child in particular.
        is_general = cues.IS_PLURAL.match(lowered, phrase.end - 4) and not cues.IS_OWNED.search(
            before
        )
        owners.append(None if is_general else _owner(phrase, before, after, has_pet, follows_child))
        if owners[-1] == "child":
            ages[phrase.kind].update(_ages_now(phrase, before, after))
    stated = {age for kind, own in ages.items() if kind != Kind.GRADE for age in own}
    # 年長 and 6歳 are one child.
    stated |= {age for age in ages[Kind.GRADE] if age + 1 not in stated}
    hidden = [
        phrase
        for phrase, owner in zip(phrases, owners, strict=True)
        if owner
        or phrase.kind not in _UNSURE
        or (phrase.kind == Kind.NUMBER and int(phrase.years[0]) in stated)  # said once more
    ]
    starts, ends = [0, *(p.end for p in hidden)], [*(p.start for p in hidden), len(text)]
    masked = " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    is_about_others = "other" in owners and "child" not in owners and not _CHILD.search(lowered)
    return Reading(sorted(stated), masked, is_about_others)


def _are_listed(text: str, first: Phrase, second: Phrase) -> bool:
    between = text[first.end : second.start]
    return bool(re.fullmatch(r"[\W_]{0,4}|と| and (?:an? )?", between))


def _owner(phrase: Phrase, before: str, after: str, has_pet: bool, follows_child: bool) -> Owner:
    """None where it is no age, or an adult's."""
    if phrase.kind == Kind.RANGE or cues.NO_AGE_BEFORE.search(before):
        return None
    if cues.NO_AGE_AFTER.match(after):
        return None
    gap = cues.BEFORE_ITS_NOUN.match(after)
    named = cues.NOUN.match(after, gap.end() if gap else 0)
    if named and named[0] in ("he", "she"):
        named = None
    nouns = [n for n in cues.NOUN.finditer(before) if not cues.IS_OBJECT.match(before, n.end())]
    subject = nouns[-1] if nouns else None
    if phrase.kind in _UNSURE:
        return _owner_of_number(phrase, before, after, named, subject, has_pet, follows_child)
    if min(phrase.years) >= _GROWN_UP:
        return "child" if named and named.lastgroup == "child" else None
    if named and (named.lastgroup != "either" or not has_pet):
        return _owner_named(named, has_pet)
    if cues.IS_ADULT.search(before):
        return None
    if cues.IS_OWNED.search(before) and not named:
        return "child"
    if subject and (subject.lastgroup != "thing" or cues.LINK.fullmatch(before, subject.end())):
        return _owner_named(subject, has_pet)
    return "other" if has_pet and phrase.kind == Kind.AGE else "child"


def _owner_named(noun: re.Match[str], has_pet: bool) -> Owner:
    is_child = noun.lastgroup == "child" or (noun.lastgroup == "either" and not has_pet)
    return "child" if is_child else "other"


def _owner_of_number(
    phrase: Phrase,
    before: str,
    after: str,
    named: re.Match[str] | None,
    subject: re.Match[str] | None,
    has_pet: bool,
    follows_child: bool,
) -> Owner:
    is_bare = phrase.kind == Kind.BARE
    if max(phrase.years) >= _GROWN_UP:
        return None
    if named and not is_bare:
        return _owner_named(named, has_pet)
    if cues.IS_DURATION.match(after):
        return None
    if (follows_child and not is_bare) or cues.IS_HOUSEHOLD.search(before):
        return "child"
    if not is_bare and (cues.IS_CHECKUP.match(after) or before.endswith(("my ", "our "))):
        return "other" if has_pet else "child"
    if not subject or not cues.LINK.fullmatch(before, subject.end()):
        return None
    # "son (3)" and "son is 3" give an age; "kids 3" and "she has 3" do not.
    if is_bare and (cues.IS_BARE_LINK.fullmatch(before, subject.end()) or before.endswith("has ")):
        return None
    return _owner_named(subject, has_pet)


def _ages_now(phrase: Phrase, before: str, after: str) -> list[int]:
    """None for an age in the past or the far future. One about to be reached counts as one less."""
    is_plainly_now = after.startswith("で") and cues.NOW_BEFORE.search(before)
    if not is_plainly_now and (cues.THEN_BEFORE.search(before) or cues.THEN_AFTER.match(after)):
        return []
    is_soon = cues.SOON_BEFORE.search(before) and not cues.TODAY_AFTER.match(after)
    short_of = 0.001 if is_soon or cues.SOON_AFTER.match(after) else 0
    return [min(int(years - short_of), OLDER) for years in phrase.years]
