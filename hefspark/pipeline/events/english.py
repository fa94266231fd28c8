"""Actions in English: an entity, a verb, and the noun phrases that follow."""

import functools
import re
from collections.abc import Iterator

import simplemma

from hefspark.pipeline.events.english_opinions import VERDICT_VERBS, english_opinions
from hefspark.pipeline.events.english_post import NOUN_PHRASE, EnglishPost
from hefspark.pipeline.events.polarity import Polarity
from hefspark.pipeline.events.statements import Action, Mention, Statements
from hefspark.pipeline.events.word_lists import word_set

# States and reports of speech, which tell of no deed.
_NO_DEEDS = word_set(
    "be have do need want know think believe deserve mean means remind seem look love hate like "
    "say remain include belong hope wish feel suck thank get go live"
)
_SUBJECT_PRONOUNS = frozenset({"they", "he", "she", "there"})
_ACTION = re.compile(
    rf"""
    E (?P<verb> [Rn]*               # Orbix just
      (?: [dhb] [Rnbh]* [GK]        # has launched, is launching
        | d [Rn]* [BZ]              # did not launch
        | [VZK]                     # launched, launches
      ) U?                          # showed up
    )
    (?P<object>
      (?: TBU? )?                   # to buy
      [IT]? (?: {NOUN_PHRASE} | O ) # a rocket, it
      (?: [IT] {NOUN_PHRASE} ){{0,2}}   # from the cape
    )?
    """,
    re.VERBOSE,
)


def english_statements(words: list[str], mentions: list[Mention], polarity: Polarity) -> Statements:
    """Read the actions of a post's entities, and the opinions on them."""
    post = EnglishPost.of(words, mentions)
    verbs = [found.start() for found in re.finditer("[VZGK]", post.kinds)]
    deeds = [at for at in verbs if _is_deed(post.words[at])]
    is_past = any(post.kinds[at] in "VK" for at in deeds)
    return Statements(list(_actions(post)), english_opinions(post, polarity), bool(deeds), is_past)


@functools.lru_cache(1 << 16)
def _is_deed(verb: str) -> bool:
    lower = verb.lower()
    return lower not in VERDICT_VERBS and simplemma.lemmatize(lower, "en") not in _NO_DEEDS


def _actions(post: EnglishPost) -> Iterator[Action]:
    for at, entity in post.entities.items():
        found = _ACTION.match(post.kinds, at)
        if not found or entity[0] == "#" or not post.is_subject(at) or post.is_question(at):
            continue
        (start, end), last = found.span("verb"), found.end()
        head = end - 1 - (post.kinds[end - 1] == "U")
        if found["object"]:
            # A verb after the object shows that it was the subject of another clause.
            is_subject = post.words[last - 1].lower() in _SUBJECT_PRONOUNS
            is_whole = post.kinds[last] not in "VZbhdMnsJ" and not is_subject
        else:
            is_whole = post.kinds[last] in ".,&" and post.kinds[head] in "VK"
        # "a joyful Christmas filled with love"
        describes = (
            end == start + 1 and post.kinds[at - 1] in "JD" and post.words[end:last][:1] == ["with"]
        )
        is_wish = post.words[start].lower() == "be" or post.words[at - 1].lower() == "your"
        if is_whole and not (describes or is_wish) and _is_deed(post.words[head]):
            yield Action(entity, post.text(start, end), post.text(end, last))
