"""An English post as one letter a word, so that patterns are regular expressions.

E entity, P other proper noun, N noun, J adjective, R adverb, D determiner, C number, s possessive,
V past verb, Z present verb, B base verb, G gerund, K participle, b be, l look or seem, h have,
d do or will, M other modal, n negation, T to, I preposition, f of, U particle, i I or we,
O other pronoun, w start of a clause, q if, & conjunction, x other, and `,`, `.` and `?`.
"""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass

from hefspark.pipeline.events.statements import Mention
from hefspark.pipeline.events.tagger import tag
from hefspark.pipeline.events.word_lists import by_word, word_set

_BY_TAG = by_word(
    P="NNP NNPS", N="NN NNS FW", J="JJ JJR JJS", R="RB RBR RBS", D="DT PRP$ PDT", C="CD", s="POS",
    V="VBD", Z="VBZ VBP", B="VB", G="VBG", K="VBN", M="MD", T="TO", I="IN", U="RP", O="PRP EX",
    w="WDT WP WP$ WRB",
) | {"CC": "&", ",": ",", ".": "."}  # fmt: skip
_BY_WORD = by_word(
    b="is are was were be been being am 'm 're isnt wasnt arent aint",
    h="has have had 've", d="do does did will 'll wo dont doesnt didnt wont",
    n="not n't never hardly", i="i we im ive", f="of", q="if unless whether", U="up down out off",
    w="that because while when although though since as but cause cuz",
    N="ago",
    R="just now still also such fucking fuckin freaking freakin friggin effing kinda hella",
) | {"?": "?"}  # fmt: skip
_LINKING = word_set("look looks looked looking seem seems seemed sounds sounded")
_BEFORE_NO_SUBJECT = re.compile(
    r"""
    (?: [IfTGqMdbhBK] | w[VZ] )     # of, if, must, or "that hit"
    D? [JPNECs]*                    # the people's
    (?: & D? [JPNE]* )? $           # and their
    | [bM] n $                      # is not
    """,
    re.VERBOSE,
)
_QUESTION = re.compile(r"[^.x]{0,12}\?")

_NOUNS = r"""(?:
    D{0,2}                          # all the
    (?: [CJ] | R(?=J)               # two, very big
      | (?<=[DJs]) [KG]             # stolen
      | (?<=J) [,&] (?=J)           # big and bold
    )*
    [NPEC]+                         # court rulings
)"""
NOUN_PHRASE = rf"(?: {_NOUNS} (?: s {_NOUNS} )? (?: f {_NOUNS} (?: s {_NOUNS} )? )? )"
"""A verbose pattern for "the mayor's plan of action"."""


@dataclass(frozen=True)
class EnglishPost:
    """A name is one word, however many it has. `kinds` ends with a stop that has no word."""

    words: list[str]
    kinds: str
    entities: dict[int, str]

    @classmethod
    def of(cls, words: list[str], mentions: list[Mention]) -> EnglishPost:
        entities: dict[int, str] = {}
        joined: list[str] = []
        end = 0
        for mention in mentions:
            joined += words[end : mention.start]
            entities[len(joined)] = mention.entity
            joined.append(" ".join(words[mention.start : mention.end]))
            end = mention.end
        joined += words[end:]
        letters = list(map(_letter, joined, tag(joined, frozenset(entities))))
        for at in entities:
            letters[at] = "E"
        return cls(joined, "".join(letters) + ".", entities)

    def is_subject(self, at: int) -> bool:
        """Not so in `the people of Ukraine need` or `if Congress fails`."""
        return not _BEFORE_NO_SUBJECT.search(self.kinds, max(0, at - 8), at)

    def is_question(self, at: int) -> bool:
        return bool(_QUESTION.match(self.kinds, at))

    def text(self, start: int, end: int) -> str:
        return re.sub(r" (?=n't\b|'\w|,)", "", " ".join(self.words[start:end]))


@functools.lru_cache(1 << 17)
def _letter(word: str, penn_tag: str) -> str:
    lower = word.lower()
    if lower == "'s":
        return "s" if penn_tag == "POS" else "b"
    if lower in _LINKING and penn_tag.startswith("VB"):
        return "l"
    return _BY_WORD.get(lower) or _BY_TAG.get(penn_tag, "x")
