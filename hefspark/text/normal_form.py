"""The one normalisation that training and scoring share."""

import re
import unicodedata
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from hefspark.text.mask import unescape, without_links_or_handles

# R writes what its locale lacks as <U+0001F602>, or as bytes: <ed><U+00A0><U+00BD>.
_R_CHARACTER = re.compile(r"<U\+(000[0-9A-F]|0010)?([0-9A-F]{4})>")
_R_BYTES = r"<(?:e[0-9a-f]|f0)>(?:<U\+00[89AB][0-9A-F]>|<[89ab][0-9a-f]>)+"
_REPAIRED_IN_PYTHON = r"<U\+|[゛゜]"
_COMBINING_MARKS = str.maketrans("゛゜", "\u3099\u309a")
_REPLACEMENTS = (
    (r"[\x{3099}\x{309a}\x{00ad}\x{200b}\x{2060}\x{feff}]", ""),  # lone marks and invisible signs
    (r"[\x00-\x09\x0b-\x1f]", " "),
    (r"([ァ-ヺ])(?:ー*[-‐‑‒–—―−─━]|ーー)[-‐‑‒–—―−─━ー]*", r"\1ー"),  # dashes for the long vowel
    (r"([ァ-ヺ])[~〜]+([ァ-ヺ])", r"\1ー\2"),
)


def nfkc_text(text: str) -> str:
    """One text in Unicode's form NFKC."""
    return unicodedata.normalize("NFKC", text)


def nfkc(texts: pa.Array) -> pa.Array:
    """Texts in Unicode's form NFKC."""
    wide = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    if pa.cpp_version_info.major < 26:  # it leaves voicing marks apart (apache/arrow#51225)
        return change_where(texts, wide, nfkc_text)
    return pc.replace_with_mask(texts, wide, pc.utf8_normalize(texts.filter(wide), "NFKC"))


def clean(texts: pa.Array) -> pa.Array:
    """NFKC text with no escapes, links, handles or control characters; null becomes empty.

    What feeds a stored model goes through `Tokenizer.clean`, which follows that model's rules.
    """
    texts = unescape(texts.cast(pa.string()).fill_null(""))
    texts = nfkc(change_where(texts, pc.match_substring_regex(texts, _REPAIRED_IN_PYTHON), _repair))
    for pattern, replacement in _REPLACEMENTS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return without_links_or_handles(texts)


def change_where(texts: pa.Array, chosen: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """`texts` with `change` applied to the chosen ones, so that Python sees no others."""
    chosen = chosen.fill_null(False)
    changed = pa.array(map(change, texts.filter(chosen).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, chosen, changed)


def _repair(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = int("".join(escape.groups("")), 16)
        return " " if 0xD800 <= code <= 0xDFFF else chr(code)

    return _R_CHARACTER.sub(character, re.sub(_R_BYTES, " ", text)).translate(_COMBINING_MARKS)
