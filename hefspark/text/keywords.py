"""The one keyword matcher.

- Case and width do not matter, and links and handles are not searched.
- A word matches whole, in any inflection: rain finds "raining", but not "rainbow" or "train".
- A phrase matches as written, and a hashtag matches only itself.
- A * at the end stands for the rest of a word: rain* finds "rainbow".
- In scripts that put no space around words, a keyword matches anywhere.
"""

import functools
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.errors import InputError
from hefspark.text.mask import as_text_array, unescape, without_links_or_handles
from hefspark.text.normal_form import nfkc

if TYPE_CHECKING:
    from hefspark.text.tokenizer import Tokenizer

# The letters, digits and marks of scripts with spaces, from Latin to Sinhala, then some later ones.
_SPACED = (
    "0-9a-zÀ-ÖØ-öø-\u0588\u0591-\u05f2\u0620-\u0669\u066e-\u06d3\u06d5-\u0963\u0966-\u0dff"
    "\u10a0-\u10ff\u1200-\u135f\u1e00-\u1fff"
)
_SPACED_LETTER = re.compile(f"[{_SPACED}]")
_SPACED_WORD = re.compile(f"[{_SPACED}]+")
_JAPANESE_VERB_OR_ADJECTIVE = re.compile(r"\w+[うくぐすつぬぶむるい]")
_LONGEST_ENDING = 3


class _Rule(NamedTuple):
    written: str
    """The pattern of the keyword as it was written."""
    stem: str
    """A pattern that every text with the keyword has, in any inflection."""
    terms: list[str]
    """A text with the stem matches if it has one of these terms."""
    is_link_or_handle: bool


class Keywords:
    """Finds keywords in batches of texts. It can be pickled."""

    def __init__(self, keywords: Iterable[str]) -> None:
        self.keywords = list(keywords)
        self._rules = [_rule(keyword) for keyword in self.keywords]

    def any_in(self, texts: pa.Array) -> pa.Array:
        """Whether each text has any of the keywords."""
        return pa.array(self.each_in(texts).any(axis=1))

    def each_in(self, texts: pa.Array) -> np.ndarray:
        """(texts, keywords) whether each text has each keyword."""
        found = np.zeros((len(texts), len(self._rules)), bool)
        normal = _folded(texts)
        rows = np.flatnonzero(_has(normal, "|".join(rule.stem for rule in self._rules)))
        whole = normal.take(rows)
        prose = without_links_or_handles(whole)
        unsure = np.zeros((len(rows), len(self._rules)), bool)
        for at, rule in enumerate(self._rules):
            as_written = _has(whole if rule.is_link_or_handle else prose, rule.written)
            found[rows, at] = as_written
            if rule.terms:
                unsure[:, at] = _has(prose, rule.stem) & ~as_written
        # Only the few texts that have a stem without its keyword are tokenized.
        if len(rows := rows[unsure.any(axis=1)]):
            terms = _tokenizer()(texts.take(rows)).terms
            row_of = rows[pc.list_parent_indices(terms).to_numpy()]
            for at in np.flatnonzero(unsure.any(axis=0)).tolist():
                is_term = pc.is_in(terms.flatten(), pa.array(self._rules[at].terms))
                has_term = np.unique(row_of[is_term.to_numpy(zero_copy_only=False)])
                found[has_term[_has(normal.take(has_term), self._rules[at].stem)], at] = True
        return found


def _rule(keyword: str) -> _Rule:
    folded = _folded(as_text_array([keyword]))
    plain = " ".join(folded[0].as_py().split())
    word = plain.removesuffix("*").rstrip()
    if not word:
        raise InputError(f"The keyword {keyword!r} is empty. Give a word, or leave it out.")
    is_prefix, is_hidden = word != plain, not without_links_or_handles(folded).equals(folded)
    literal = r"\s+".join(map(_escaped, word.split()))
    left = f"(?:^|[^{_SPACED}])" if _SPACED_LETTER.match(word[0]) else ""
    right = f"(?:$|[^{_SPACED}])" if _SPACED_LETTER.match(word[-1]) else ""
    if word.startswith(("#", "@")):
        right = r"(?:$|[^\pL\pM\pN_])" if word[0] == "#" else r"(?:$|[^a-z0-9_])"
    written = left + literal + ("" if is_prefix else right)
    if _SPACED_WORD.fullmatch(word) and not is_prefix:
        from hefspark.text.english import inflections

        terms = sorted({word, *_tokenizer()([word]).terms[0].as_py()[:1]})
        stems = {term[: max(3, len(term) - _LONGEST_ENDING)] for term in terms}
        stems.update(form for term in terms for form in inflections(term))
        return _Rule(written, "|".join(map(_escaped, sorted(stems))), terms, is_hidden)
    if _JAPANESE_VERB_OR_ADJECTIVE.fullmatch(plain):
        return _Rule(written, _escaped(word[:-1]), [word], is_hidden)
    return _Rule(written, literal, [], is_hidden)


@functools.cache
def _tokenizer() -> "Tokenizer":
    """Always the same one, so that a keyword finds the same posts in every command."""
    from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer  # slow to import

    return open_tokenizer(TokenizerSpec.create(default_stop_words=False))


def _folded(texts: pa.Array) -> pa.Array:
    return pc.utf8_lower(nfkc(unescape(texts.cast(pa.string()).fill_null(""))))


def _escaped(word: str) -> str:
    return "".join(f"\\x{{{ord(letter):x}}}" for letter in word)


def _has(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
