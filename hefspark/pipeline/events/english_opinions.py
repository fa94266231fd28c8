"""Opinions in English: the paper's two patterns, and a verdict that stands right at a name.

The patterns are written over the letters of `english_post`, one for each word.
"""

import re
from collections.abc import Iterator

from hefspark.pipeline.events.english_post import NOUN_PHRASE, EnglishPost
from hefspark.pipeline.events.polarity import Polarity
from hefspark.pipeline.events.statements import Opinion, surest
from hefspark.pipeline.events.word_lists import word_set

VERDICT_VERBS = {"rocks": 1, **dict.fromkeys(("sucks", "sucked", "suck", "sux", "stinks"), -1)}
_NEGATIONS = word_set(
    "not n't never no least less hardly nothing without neither nor dont doesnt didnt cant "
    "cannot isnt wasnt arent aint wont"
)
_WISHES = word_set("wish wishes wishing hope hoping have has deserve deserves for")
# These say how the subject feels or fares, not what the writer thinks of it.
_NO_VERDICTS = word_set(
    "happy proud glad excited grateful sad afraid angry worried tired sick upset pleased lucky "
    "strongest better"
)
_DEEDS = word_set("win fail failed lie ruin ruined hurt struggle")
_SUPPOSING = word_set("hope wish if when whether unless until sure ensure thought even")
_GRAVE = word_set("loss sacrifice pain grief sorrow sadness risk cost need")
_PAUSE = ".,&x"  # the letters that can end a phrase

_IS = re.compile(
    rf"""
    E R*                            # Mira really
    (?: h [Rn]* (?=b) )?            # has always
    [bl]+                           # been, looks
    (?P<phrase>
      [Rn]*                         # not quite
      (?: (?<=l) I | w (?=J) )?     # looks like, is as
      (?: {NOUN_PHRASE}             # my hero
        | D R* J (?=[.x])           # the very best.
        | R* J+                     # very brave
          (?: [,&] R* J+ (?![NPE]) )*   # and kind
        | R* [KG] (?=[{_PAUSE}])    # so overrated.
      )
    )
    """,
    re.VERBOSE,
)
_IMPRESSION = re.compile("ER*l[RnJ]+[.&w]")
_I_FEEL = re.compile(
    r"""
    i                               # I, we
    (?P<phrase>
      [RnMdhbJx]{0,4}               # really do not, am so
      [VZBGKJNI]                    # love, proud
      (?: [IfT] | IN[If] | [BZ] )?  # of, in love with
    )
    [Dw]? [JP]{0,2} E               # the new Orbix
    """,
    re.VERBOSE,
)
_GOES_ON = re.compile("E(?:[PEsf&]|R*[VZGbhdM])")  # into a longer phrase, or a clause of its own
_VERDICT_VERB = re.compile(
    rf"""
    E (?: s? N (?= R* [ZV] ) )?     # Orbix, or Orbix's support
    R* [ZVBN] (?=[{_PAUSE}IRw])     # really sucks
    """,
    re.VERBOSE,
)
_VERDICT_ADJECTIVE = re.compile(
    rf"""
    R? J E                          # truly beautiful Scotland
    (?=[{_PAUSE}IT])                # and not "beautiful Scotland photos"
    """,
    re.VERBOSE,
)


def english_opinions(post: EnglishPost, polarity: Polarity) -> list[Opinion]:
    """Find the surest opinion on each entity of a post."""
    patterns = (_is, _i_feel, _verdict_verb, _verdict_adjective)
    return surest(opinion for pattern in patterns for opinion in pattern(post, polarity))


def _is(post: EnglishPost, polarity: Polarity) -> Iterator[Opinion]:
    """`Mira looks absolutely stunning`."""
    for at, entity in post.entities.items():
        found = _IS.match(post.kinds, at)
        if not found or not post.is_subject(at) or not _is_asserted(post, at):
            continue
        end = found.end()
        sign, last = _sign(post, polarity, at + 1, end), post.words[end - 1].lower()
        # With no polar word, "looks different" is still an impression, but "is open" is a fact.
        is_impression = _IMPRESSION.fullmatch(post.kinds, at, end + 1)
        if (sign or is_impression) and last not in _NO_VERDICTS:
            yield Opinion(entity, post.text(at + 1, end), sign, "is")


def _i_feel(post: EnglishPost, polarity: Polarity) -> Iterator[Opinion]:
    """`I hate Mira`. With no polar word this is a deed of the writer's, not a view."""
    for found in _I_FEEL.finditer(post.kinds):
        (start, end), at = found.span("phrase"), found.end() - 1
        said = [word.lower() for word in post.words[start:end]]
        sign, is_negated = _sign(post, polarity, start, end), not _NEGATIONS.isdisjoint(said)
        compares = "feel" in said or re.search("[bGl]", found["phrase"])  # "I am like Mira"
        if said[-1] in ("like", "liked", "dig") and not compares:
            sign = -1 if is_negated else 1
        elif said[-1] == "stand" and is_negated:
            sign = -1
        opens_clause = post.kinds[end] == "w" and post.words[end].lower() != "that"
        is_trailing_tag = post.words[at][0] == "#" and post.kinds[at - 1] in "NP"
        # "I am proud to present" and "I failed" tell what the writer does.
        is_deed = re.search("[JK][TBZ]$", found["phrase"]) and "grateful" not in said
        is_deed = is_deed or said[-1] in _DEEDS
        is_object = not (
            opens_clause or is_trailing_tag or is_deed or _GOES_ON.match(post.kinds, at)
        )
        # "I welcome House passage" and "I worry about Peru" judge something else.
        is_modifier = post.kinds[at + 1] == "N" and not any(map(polarity.is_plain, said))
        is_elsewhere = is_modifier or ("about" in said and sign < 0) or "for" in said[:-1]
        if sign and is_object and not is_elsewhere and _is_asserted(post, found.start()):
            yield Opinion(post.entities[at], post.text(found.start(), at + 1), sign, "i")


def _verdict_verb(post: EnglishPost, polarity: Polarity) -> Iterator[Opinion]:
    """`Orbix sucks`."""
    for found in _VERDICT_VERB.finditer(post.kinds):
        at, end = found.span()
        sign = VERDICT_VERBS.get(post.words[end - 1].lower(), 0)
        if sign and not post.is_question(at):
            yield Opinion(post.entities[at], post.text(at, end), sign, "near")


def _verdict_adjective(post: EnglishPost, polarity: Polarity) -> Iterator[Opinion]:
    """`beautiful Scotland`. A hashtag trails a post whatever that says, so it is not judged."""
    for found in _VERDICT_ADJECTIVE.finditer(post.kinds):
        start, at = found.start(), found.end() - 1
        is_wished = not _WISHES.isdisjoint(map(str.lower, post.words[max(0, start - 5) : start]))
        adjective = post.words[at - 1].lower()
        # "An incredible loss" and "great pride" say how much.
        is_degree = polarity.sign(post.words[at]) or post.words[at].lower() in _GRAVE
        is_verdict = polarity.is_plain(adjective) and not (
            is_degree and polarity.sign(adjective) > 0
        )
        if post.words[at][0] in "#$" or is_wished or not is_verdict:
            continue
        if (sign := _sign(post, polarity, start, at)) and not post.is_question(at):
            yield Opinion(post.entities[at], post.text(start, at + 1), sign, "near")


def _is_asserted(post: EnglishPost, at: int) -> bool:
    """Whether the clause here is no question, and follows no "I hope" or "when"."""
    clause = max(post.kinds.rfind(mark, 0, at) for mark in ".,?") + 1
    before = map(str.lower, post.words[max(clause, at - 6) : at])
    return _SUPPOSING.isdisjoint(before) and not post.is_question(at)


def _sign(post: EnglishPost, polarity: Polarity, start: int, end: int) -> int:
    """That of the last polar word, which is the head: `a perfect disaster`."""
    sign, negated = 0, False
    for at in range(start, end):
        word = post.words[at].lower()
        if word in _NEGATIONS:
            negated = post.words[at + 1 : at + 2] not in (["only"], ["just"])
        elif word == "right" and post.kinds[at + 1] in "RI":  # right now, right around
            continue
        elif post.kinds[at] == "f" and sign:
            break
        elif post.kinds[at] not in "RPE" or (word == "pretty" and at == end - 1):
            sign = polarity.sign(word) or sign
    return -sign if negated else sign
