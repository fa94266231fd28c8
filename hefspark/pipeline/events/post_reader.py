"""Reading one post: its entities, actions and opinions."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

from hefspark.pipeline.events.english import english_statements
from hefspark.pipeline.events.gazetteer import Gazetteer
from hefspark.pipeline.events.japanese import japanese_statements
from hefspark.pipeline.events.polarity import Polarity
from hefspark.pipeline.events.statements import Statements
from hefspark.pipeline.events.tagger import split_words
from hefspark.pipeline.events.words import open_splitter
from hefspark.text.language import JAPANESE
from hefspark.text.tokenizer import TokenizerSpec

_REMEMBERED_POSTS = 1 << 15


class Reading(NamedTuple):
    """`places` says where each entity is first named, from 0 at the start to 1 at the end."""

    places: dict[str, float]
    mentions: list[str]
    statements: Statements


class Reader:
    """A post is in the snapshot of each entity that it names, so recent readings are kept."""

    def __init__(
        self, gazetteer: Gazetteer, spec: TokenizerSpec, own_words: Mapping[str, int] | None = None
    ) -> None:
        self._gazetteer, self._polarity = gazetteer, Polarity(own_words)
        self._japanese = open_splitter(spec).japanese
        self.read = functools.lru_cache(_REMEMBERED_POSTS)(self._read)

    def _read(self, prose: str, language: str) -> Reading:
        if language == JAPANESE:
            tagged = self._japanese(prose)
            words = [word.surface for word in tagged]
            mentions = self._gazetteer.find(words)
            statements = japanese_statements(tagged, mentions, self._polarity)
        else:
            words = split_words(prose)
            mentions = self._gazetteer.find(words)
            statements = english_statements(words, mentions, self._polarity)
        places = {mention.entity: mention.start / len(words) for mention in reversed(mentions)}
        return Reading(places, [mention.entity for mention in mentions], statements)
