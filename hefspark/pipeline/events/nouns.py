"""Common nouns and their compounds, which name a happening that has no proper name."""

import functools

import numpy as np
import pyarrow as pa
import simplemma

from hefspark.pipeline.events.morphemes import Word
from hefspark.pipeline.events.names import is_no_name, is_title
from hefspark.pipeline.events.tagger import lexicon
from hefspark.pipeline.events.word_lists import word_set
from hefspark.pipeline.events.words import Spans, Words
from hefspark.text.language import JAPANESE

# These tell when or how something is said, not what happened.
_EMPTY = word_set(
    "today tonight tomorrow yesterday morning afternoon evening night day week weekend month year "
    "time hour minute thing stuff lot way kind sort people person guy folk man thanks "
    "thank congratulation link tweet "
    "http https amp via monday tuesday wednesday thursday friday saturday sunday january february "
    "march april june july august september october november december "
    "人 自分 感じ 気 話 方 時間 日 年 前 後 他 次 最初 最後 感 系 お願い 情報 笑 ツイート"
)
_MAX_LETTERS = 30
_COMPOUND = "f[Nn][Nns]{0,2}|[Nn][Nns]{1,3}"  # of nouns, with a prefix f and suffixes s


def find_nouns(words: Words, names: Spans) -> Spans:
    """Each noun and each compound that is no part of a name, in its dictionary form."""
    if words.language == JAPANESE:
        forms, joint = words.surfaces, ""
        letters = list(map(_japanese_letter, words.morphemes))
    else:
        forms, joint = list(map(_english_noun, words.surfaces)), " "
        letters = ["N" if form else "x" for form in forms]
    stream = np.array(letters, "S1")[words.codes]
    # MeCab cuts an unknown word in katakana into known ones: ナポリ|タン.
    ends_in = words.each(lambda word: "ァ" <= word[-1] <= "ー")
    is_glued = ends_in & np.roll(words.each(lambda word: "ァ" <= word[0] <= "ー"), -1)
    alone = np.flatnonzero((stream == b"N") & ~is_glued & ~np.roll(is_glued, 1))
    single = Spans(alone, alone + 1, pa.array(forms, pa.string()).take(words.codes[alone]))
    compounds = words.spans(stream, _COMPOUND, forms, joint)
    return Spans.joined([single, compounds]).apart_from(names, len(stream))


@functools.lru_cache(1 << 17)
def _english_noun(word: str) -> str:
    """The singular of a word that is mostly a noun, or nothing. A hashtag counts as its word."""
    lower = word.lower().removeprefix("#")
    own = lexicon().get(lower)
    is_countable_gerund = own == "VBG" and lexicon().get(f"{lower}s") == "NNS"
    if len(lower) < 3 or not lower.isalpha() or not (own in ("NN", "NNS") or is_countable_gerund):
        return ""
    singular = simplemma.lemmatize(lower, "en").lower() if own == "NNS" else lower
    singular = singular if lexicon().get(singular) not in ("VB", "VBP", "JJ") else lower  # lives
    is_nationality = lexicon().get(singular.title()) == "JJ" and is_no_name(singular)
    return "" if singular in _EMPTY or is_title(singular) or is_nationality else singular


@functools.lru_cache(1 << 17)
def _japanese_letter(word: Word) -> str:
    """N for a noun, n for one that means little alone, f for a prefix and s for a suffix."""
    surface = word.surface
    if surface.isascii() or len(surface) > _MAX_LETTERS or not surface.isalpha():
        return "x"
    if all("ぁ" <= letter <= "ゖ" or letter == "ー" for letter in surface):
        return "x"  # mostly MeCab's misreading of slang
    if word.kind in "NSPL":
        return "n" if surface in _EMPTY or (len(surface) == 1 and surface < "一") else "N"
    return word.kind if word.kind in "fs" else "x"
