"""Opinions in English: the paper's two patterns, and verdicts that stand near a name."""

import re
from collections.abc import Iterator

from hefspark.pipeline.events.english_post import NOUN_PHRASE, EnglishPost
from hefspark.pipeline.events.polarity import Polarity
from hefspark.pipeline.events.statements import Opinion, surest
from hefspark.pipeline.events.word_lists import word_set

VERDICT_VERBS = {"rocks": 1, "sucks": -1, "sucked": -1, "suck": -1}
VERDICT_VERBS |= {"sux": -1, "stinks": -1, "blows": -1}
_NEGATIONS = word_set(
    "not n't never no least less hardly nothing without neither nor dont doesnt didnt cant "
    "cannot isnt wasnt arent aint wont"
)
_PEOPLE = word_set("he hes she shes")
_PRONOUNS = _PEOPLE | word_set("it its her him they them this that")
_NEAR = 7  # words from a verdict to its entity

_IS = re.compile(
    r"ER*(?:h[Rn]*(?=b))?[bl]+(?P<phrase>[Rn]*(?:(?<=l)I|w(?=J))?"
    rf"(?:{NOUN_PHRASE}|D?R*J+(?:[,&]R*J+(?![NPE]))*|R*[KG](?=[.,&x])))"
)
_DESCRIPTION = re.compile(r"[Rn]*(?:I.*|D?R*J[^C]*)")
_I_FEEL = re.compile(
    r"(?:i|(?<![^.,])(?P<unsaid>))"  # posts drop the pronoun: "so proud of Biden"
    r"(?P<phrase>(?(unsaid)R*(?:Z|[JK][If])"
    r"|[RnMdhbJx]{0,4}[VZBGKJNI](?:[IfT]|IN[If]|[BZ])?))[Dw]?[JP]{0,2}E"
)
# What may stand between a verdict and its entity. A preposition would turn it on something else.
_VERDICT_BEFORE = re.compile(r"(?:[,.]|O,?|D?[JR]{0,2}|Nb|[PN]{1,2}&|D[JN]{1,2}f)")
_VERDICT_AFTER = re.compile(
    r"(?:s?[JC]?[NPC]{0,2}[,.]?)(?:(?:[Oi]|DN?)?R?[bl]+[Rn]*D?[RJ]*|i[Rdn]*|[ZV]O|R*)"
)
_LINKS_VERDICT = re.compile(
    r"(?:congrat\w+|kudos|shame|addicted|obsessed|love) (?:to|on|with)|\w+ (?:\w+ ){0,3}by"
)
_BY_PRONOUN = re.compile(
    r"(?P<subject>[ODw])(?:N?R*[bl]+|(?<=D))[Rn]*D?[RJ]*[JN](?![TNwEP])"
    r"|i?[Rdn]*[VZB](?P<object>O|[Dw]N?(?=[.,x&R]))(?![wOiVZbM])"
)
_YOU = re.compile(r"O(?![EP])|\.")
_DOES = re.compile(r"E(?:s?N(?=R*[ZV]))?R*[ZVBN](?=[.,&xIRw])")
_HAS = re.compile(r"E[Rd]*(?P<adjectives>n?hD?R*J+)N+(?![If])")
_OWN_THING_IS = re.compile(r"Es?J?[NPC]{1,2}R?[bl]+[Rn]*D?[RJ]*[JN]")


def english_opinions(post: EnglishPost, polarity: Polarity) -> list[Opinion]:
    patterns = (_is, _i_feel, _does_or_has, _verdicts, _by_pronoun)
    return surest(opinion for pattern in patterns for opinion in pattern(post, polarity))


def _is(post: EnglishPost, polarity: Polarity) -> Iterator[Opinion]:
    """`Mira looks absolutely stunning`."""
    for at, entity in post.entities.items():
        found = _IS.match(post.kinds, at)
        if found and post.is_subject(at) and not post.is_question(at):
            end = found.end()
            sign = _sign(post, polarity, at + 1, end)
            # With no polar word and no adjective of its own, it states a fact: "is home to".
            if sign or (_DESCRIPTION.fullmatch(found["phrase"]) and post.kinds[end] in ".,&xw"):
                yield Opinion(entity, post.text(at + 1, end), sign, "is")


def _i_feel(post: EnglishPost, polarity: Polarity) -> Iterator[Opinion]:
    """`I hate Mira`. With no polar word this is a deed of the writer's, not a view."""
    for found in _I_FEEL.finditer(post.kinds):
        (start, end), at = found.span("phrase"), found.end() - 1
        said = [word.lower() for word in post.words[start:end]]
        sign, is_negated = _sign(post, polarity, start, end), not _NEGATIONS.isdisjoint(said)
        compares = "feel" in said or re.search("[bGl]", found["phrase"])
        if said[-1] in ("like", "liked", "dig") and not compares:
            sign = -1 if is_negated else 1
        elif said[-1] == "stand" and is_negated:
            sign = -1
        opens_clause = post.kinds[end] == "w" and post.words[end].lower() != "that"
        is_trailing_tag = post.words[at][0] == "#" and post.kinds[at - 1] == "N"
        is_object = not (opens_clause or is_trailing_tag or post.kinds[at + 1] in "PVZbhdM")
        # "I welcome House passage" and "I worry about Peru" judge something else.
        is_modifier = post.kinds[at + 1] == "N" and not any(map(polarity.is_plain, said))
        is_elsewhere = is_modifier or (said[-1] == "about" and sign < 0)
        if sign and is_object and not is_elsewhere and not post.is_question(start):
            pattern = "i" if found["unsaid"] is None else "near"
            yield Opinion(post.entities[at], post.text(found.start(), at + 1), sign, pattern)


def _does_or_has(post: EnglishPost, polarity: Polarity) -> Iterator[Opinion]:
    """`Orbix sucks`, `Mira has a great voice`."""
    for at, entity in post.entities.items():
        found, sign = _HAS.match(post.kinds, at), 0
        if found and post.is_subject(at):
            sign = _sign(post, polarity, *found.span("adjectives"))
        elif found := _DOES.match(post.kinds, at):
            sign = VERDICT_VERBS.get(post.words[found.end() - 1].lower(), 0)
        if found and sign and not post.is_question(at):
            yield Opinion(entity, post.text(at, found.end()), sign, "near")


def _verdicts(post: EnglishPost, polarity: Polarity) -> Iterator[Opinion]:
    """`beautiful Scotland`, `Mira's new song is awful`."""
    polar = [at for at, word in enumerate(post.words) if polarity.sign(word)]
    for at, entity in post.entities.items():
        if post.words[at][0] in "#$":  # these trail a post, whatever it says
            continue
        for distance, place in sorted((abs(place - at), place) for place in polar):
            if distance > _NEAR or post.is_question(at):
                break
            is_verdict = polarity.is_plain(post.words[place]) or _leaves_no_doubt(post, place, at)
            if post.kinds[place] == "E" or not is_verdict or not _bears_on(post, place, at):
                continue
            first = place
            while first > max(0, place - 3) and post.kinds[first - 1] in "RndMbD":
                first -= 1
            if sign := _sign(post, polarity, first, place + 1):
                yield Opinion(entity, post.text(min(first, at), max(place, at) + 1), sign, "near")
                break


def _leaves_no_doubt(post: EnglishPost, place: int, at: int) -> bool:
    """The few places where any polar word is a verdict."""
    if place > at:
        return bool(_OWN_THING_IS.fullmatch(post.kinds, at, place + 1))
    is_greeting = post.words[place].lower() in ("happy", "blessed", "safe", "healthy", "good")
    return post.kinds[place:at] == "J" and not is_greeting and post.kinds[at + 1] not in "NPs"


def _bears_on(post: EnglishPost, verdict: int, at: int) -> bool:
    kinds = post.kinds
    if verdict < at:
        if _LINKS_VERDICT.fullmatch(post.text(verdict, at).lower()):
            return True
        if not post.words[verdict][0].isalnum():
            return kinds[verdict - 1 : at] == "i."  # I ♥ Paris
        is_anothers = kinds[verdict] in "VZ" and kinds[verdict - 1] in "NPE"  # Tom loves Paris
        return not is_anothers and bool(_VERDICT_BEFORE.fullmatch(kinds, verdict + 1, at))
    between = kinds[at + 1 : verdict]
    if not _VERDICT_AFTER.fullmatch(between) or kinds[at - 1] == "f":
        return False
    if not post.words[verdict][0].isalnum():  # a heart
        return len(between) <= 1
    if "i" in between or kinds[verdict] in "VZBG":  # Paris, I love you
        return between[-1:] in ",.iRn" and between != "" and bool(_YOU.match(kinds, verdict + 1))
    return "b" in between or kinds[verdict + 1] in ".,&x"


def _by_pronoun(post: EnglishPost, polarity: Polarity) -> Iterator[Opinion]:
    """`Saw Avatar. I loved it`, in a post that names nothing else."""
    named = {at: entity for at, entity in post.entities.items() if post.words[at][0] not in "#$"}
    if len(set(named.values())) != 1 or "P" in post.kinds[max(named) + 1 :]:
        return
    at, entity = min(named.items())
    for found in _BY_PRONOUN.finditer(post.kinds, at + 1):
        start, end = found.span()
        pronoun = post.words[found.start("subject" if found["subject"] else "object")].lower()
        # "He is wrong" judges a person; "it is wrong" may judge anything.
        is_verdict = pronoun in _PEOPLE or any(map(polarity.is_plain, post.words[start:end]))
        sign = _sign(post, polarity, start, end)
        has_verb = pronoun == "its" or re.search("[blVZB]", found[0])
        if (
            sign
            and is_verdict
            and has_verb
            and pronoun in _PRONOUNS
            and not post.is_question(start)
        ):
            yield Opinion(entity, post.text(start, end), sign, "near")


def _sign(post: EnglishPost, polarity: Polarity, start: int, end: int) -> int:
    """That of the last polar word, which is the head: `a perfect disaster`."""
    sign, negated = 0, False
    for at in range(start, end):
        word = post.words[at].lower()
        if word in _NEGATIONS:
            negated = post.words[at + 1 : at + 2] not in (["only"], ["just"])
        elif word == "right" and post.kinds[at + 1] == "R":  # right now
            continue
        elif post.kinds[at] == "f" and sign:
            break
        elif post.kinds[at] not in "RPE" or (word == "pretty" and at == end - 1):
            sign = polarity.sign(word) or sign
    return -sign if negated else sign
