"""A post's text as words, in either language."""

import functools
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from hefspark.pipeline.events.gazetteer import WORD_JOINT, Uses
from hefspark.pipeline.events.morphemes import JapaneseTagger
from hefspark.pipeline.events.names import TITLES, english_names, japanese_names, key_of
from hefspark.pipeline.events.tagger import split_words
from hefspark.text.language import JAPANESE
from hefspark.text.normal_form import LINK, clean
from hefspark.text.tokenizer import TokenizerSpec

MAX_CHARACTERS = 2000
"""How much of a post is read."""

_HIDDEN_AT = "\ue000"


def prose_of(texts: pa.Array) -> pa.Array:
    """Cleaned text that keeps its handles, which stand for nouns. A link ends a sentence."""
    unlinked = pc.replace_substring_regex(texts, LINK, "\n")
    cleaned = clean(pc.replace_substring_regex(unlinked, "[@＠]", _HIDDEN_AT))
    hearted = pc.replace_substring_regex(cleaned, r"< ?3+\b", "♥")
    return pc.replace_substring(hearted, _HIDDEN_AT, "@")


class Splitter:
    def __init__(self, spec: TokenizerSpec) -> None:
        self.japanese = JapaneseTagger(spec.dictionary, spec.user_dictionary)

    def surfaces(self, text: str, language: str) -> list[str]:
        if language == JAPANESE:
            return [word.surface for word in self.japanese(text)]
        return split_words(text)


@functools.lru_cache(4)
def open_splitter(spec: TokenizerSpec) -> Splitter:
    return Splitter(spec)


def count_spellings(texts: list[str], languages: list[str], splitter: Splitter) -> Uses:
    uses = Uses(Counter(), Counter(), Counter())
    plain: Counter[str] = Counter()
    for text, language in zip(texts, languages, strict=True):
        if language == JAPANESE:
            tagged = splitter.japanese(text)
            words, spans = [word.surface for word in tagged], japanese_names(tagged)
            plain.update([word.surface for word in tagged if word.kind in "NSRA"])
        else:
            words = split_words(text)
            spans = english_names(words)
            plain.update(words)
        for start, end in spans:
            uses.names[WORD_JOINT.join(words[start:end])] += 1
            if start and end - start == 1 and key_of(words[start - 1]) in TITLES:
                uses.titled[key_of(words[start])] += 1
    for word, count in plain.items():
        if word[0].isalpha() and word == word.lower():
            uses.ordinary[key_of(word)] += count
    return uses
