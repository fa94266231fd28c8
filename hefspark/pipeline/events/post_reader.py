"""Reading a batch of posts: the entities, actions and opinions of each."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hefspark.pipeline.events.english import english_statements
from hefspark.pipeline.events.gazetteer import Gazetteer
from hefspark.pipeline.events.japanese import japanese_statements
from hefspark.pipeline.events.nouns import find_nouns
from hefspark.pipeline.events.polarity import Polarity
from hefspark.pipeline.events.statements import Mention, Statements
from hefspark.pipeline.events.words import Spans, Words, by_language, prose_of
from hefspark.text.language import JAPANESE
from hefspark.text.tokenizer import TokenizerSpec


class Reading(NamedTuple):
    """`places` says where each entity is first named, from 0 at the start to 1 at the end."""

    places: dict[str, float]
    mentions: list[str]
    statements: Statements
    nouns: frozenset[str] = frozenset()  # the entities that are common nouns
    prose: str = ""


class Reader:
    def __init__(
        self, gazetteer: Gazetteer, spec: TokenizerSpec, own_words: Mapping[str, int] | None = None
    ) -> None:
        self._gazetteer, self._spec, self._polarity = gazetteer, spec, Polarity(own_words)

    def read(
        self, texts: pa.Array, languages: pa.Array, nouns: Sequence[Collection[str]]
    ) -> list[Reading]:
        """Read each text. Its `nouns` are the common nouns that count as entities in it."""
        prose = prose_of(texts, self._gazetteer.listed_handles)
        prose_list, readings = prose.to_pylist(), {}
        for rows, words in by_language(prose, languages, self._spec):
            names = self._gazetteer.find(words)
            distinct = words.morphemes or words.surfaces
            stream = [distinct[code] for code in words.codes.tolist()]
            for row, (first, past), named, common in zip(
                rows.tolist(),
                pairwise(words.offsets.tolist()),
                _mentions(words, names),
                _mentions(words, find_nouns(words, names)),
                strict=True,
            ):
                chosen = [mention for mention in common if mention.entity in nouns[row]]
                mentions = sorted(named + chosen, key=lambda one: (one.start, -one.end))
                readings[row] = Reading(
                    {one.entity: one.start / (past - first - 1) for one in reversed(mentions)},
                    [one.entity for one in mentions],
                    self._statements(words.language, stream[first : past - 1], mentions),
                    frozenset(one.entity for one in chosen),
                    prose_list[row],
                )
        return [readings[row] for row in range(len(texts))]

    def _statements(self, language: str, words: list, mentions: list[Mention]) -> Statements:
        outermost: list[Mention] = []
        for mention in mentions:
            if not outermost or mention.start >= outermost[-1].end:
                outermost.append(mention)
        parse = japanese_statements if language == JAPANESE else english_statements
        return parse(words, outermost, self._polarity)


def _mentions(words: Words, spans: Spans) -> Iterator[list[Mention]]:
    """Yield the spans of each post, counted from its own first word."""
    first = words.offsets[words.post_of(spans.start)]
    places = ((spans.start - first).tolist(), (spans.end - first).tolist())
    mentions = list(map(Mention, *places, spans.name.to_pylist()))
    for low, high in pairwise(np.searchsorted(spans.start, words.offsets).tolist()):
        yield mentions[low:high]
