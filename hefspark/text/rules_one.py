"""The first version of the rules, by which stored corpora and models of format 1 were made."""

import functools
import re

import pyarrow as pa
import pyarrow.compute as pc
import simplemma

from hefspark.text.english import CAMEL_JOINT, plain_spelling
from hefspark.text.japanese import Mecab
from hefspark.text.language import ENGLISH, JAPANESE, by_latin_words, by_script
from hefspark.text.mask import unescape
from hefspark.text.normal_form import nfkc
from hefspark.text.pieces import CACHED_PIECES, each, expand, joined, sentences

_HASHTAG = re.compile(r"(?<![A-Za-z0-9&])#\w*[^\W\d_]\w*")

_REMOVED = (
    r"(?i:https?://|\bwww\.[a-z0-9]|\bpic\.twitter\.com/|\bt\.co/)[!-~]*"
    r"|\B@[A-Za-z0-9_]+(?:[.@-][A-Za-z0-9_]+)*|[\x00-\x09\x0b-\x1f]"
)
_WORD = re.compile(r"[^\W_]+(?:'[^\W\d_]+)*")


class RulesOne:
    """Terms for Japanese and English only. Nothing here may change what a text gives."""

    def __init__(self, mecab: Mecab, stop_words: frozenset[str]) -> None:
        self._mecab, self._stop_words = mecab, stop_words
        self._line_terms = functools.lru_cache(CACHED_PIECES)(self._line_terms_once)
        self._chunk_terms = functools.lru_cache(CACHED_PIECES)(self._chunk_terms_once)

    def clean(self, texts: pa.Array) -> pa.Array:
        normal = nfkc(unescape(texts.cast(pa.string()).fill_null("")))
        return pc.replace_substring_regex(normal, _REMOVED, " ")

    def language_of(self, text: str) -> str:
        return by_script(text) or by_latin_words(text, lambda guess: guess.is_convincing)

    def terms(self, texts: pa.Array, language: str) -> pa.ListArray:
        if language != JAPANESE:
            english = texts if language == ENGLISH else pa.repeat("", len(texts))
            return expand(pc.ascii_split_whitespace(english), each(self._chunk_terms))
        tagged = pc.ascii_split_whitespace(pc.if_else(pc.match_substring(texts, "#"), texts, ""))
        words = expand(sentences(texts), self._sentence_terms)
        return joined(words, expand(tagged, each(self._hashtags)))

    def _sentence_terms(self, texts: list[str]) -> pa.ListArray:
        parsed = pa.array(list(map(self._mecab.parse, texts)), pa.large_string())
        return expand(pc.split_pattern(parsed, "\n"), each(self._line_terms))

    def _line_terms_once(self, line: str) -> list[str]:
        word = self._mecab.content_word(self._mecab.morpheme(line))
        return [word] if word and word not in self._stop_words else []

    def _chunk_terms_once(self, chunk: str) -> list[str]:
        parted = CAMEL_JOINT.sub(" ", chunk) if "#" in chunk else chunk
        written = _WORD.findall(parted.lower().replace("’", "'"))
        words = (plain_spelling(word) for word in written if word not in self._stop_words)
        lemmas = (simplemma.lemmatize(w, ENGLISH).lower() if w.isalpha() else w for w in words)
        terms = [
            lemma
            for lemma in lemmas
            if len(lemma) > 1 and lemma not in self._stop_words and any(map(str.isalpha, lemma))
        ]
        return terms + self._hashtags(chunk)

    def _hashtags(self, chunk: str) -> list[str]:
        tags = _HASHTAG.findall(chunk.lower())
        return [tag for tag in tags if not self._stop_words.intersection((tag, tag[1:]))]
