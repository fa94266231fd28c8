"""The editable list of terms that makes a post or a profile one about parenting."""

from __future__ import annotations

import re
from dataclasses import dataclass
from importlib import resources

import pyarrow as pa
import pyarrow.compute as pc

from hefspark.errors import InputError
from hefspark.pipeline.child_age import numerals
from hefspark.settings import Settings
from hefspark.tables import TableInput, plain_name, read_lists

_HEADERS = ("term", "terms", "word", "words", "keyword", "keywords", "用語", "単語", "キーワード")
_EXCEPTIONS = ("except", "除外")
_NUMBER = "{n}"
_MAX_TERMS = 5000


@dataclass(frozen=True)
class Terms:
    """Patterns for Arrow. What `exceptions` matches is out of sight when `wanted` is looked for."""

    wanted: str
    exceptions: str

    @classmethod
    def read(cls, given: TableInput | None, settings: Settings) -> Terms:
        """Read a user's list, or else the shipped one."""
        if given is None:
            shipped = resources.files("hefspark.pipeline.child_age") / "data/parenting_terms.csv"
            with resources.as_file(shipped) as path:
                return cls.read(path, Settings())  # not in the input's encoding
        lists = read_lists(given, settings, [_HEADERS, _EXCEPTIONS], "list of terms")
        wanted, exceptions = (sorted(set(map(plain_name, terms))) for terms in lists)
        if not wanted or len(wanted) + len(exceptions) > _MAX_TERMS:
            count = len(wanted) and len(wanted) + len(exceptions)
            raise InputError(f"The list has {count:,} terms. Give 1 to {_MAX_TERMS:,}, one a row.")
        return cls(_pattern(wanted), _pattern(exceptions))

    def found_in(self, cleaned: pa.Array) -> pa.Array:
        lowered = pc.utf8_lower(cleaned)
        found = pc.match_substring_regex(lowered, self.wanted)
        if not self.exceptions:
            return found
        rest = pc.replace_substring_regex(lowered.filter(found), self.exceptions, "\n")
        return pc.replace_with_mask(found, found, pc.match_substring_regex(rest, self.wanted))


def _pattern(terms: list[str]) -> str:
    """A Latin term is whole words, or their plural: "son" is in "sons" and not in "song"."""

    def spelled(part: str) -> str:
        signs = {" ": "[ -]?", "-": "[ -]?", "'": "['’]"}
        return "".join(signs.get(letter, f"\\x{{{ord(letter):x}}}") for letter in part)

    patterns = []
    for term in sorted(terms, key=len, reverse=True):
        number = numerals.ENGLISH if term.isascii() else numerals.JAPANESE
        start = r"\b" if re.match("[a-z0-9]", term) else ""
        end = r"s?\b" if re.search("[a-z]$", term) else ""
        patterns.append(start + number.join(map(spelled, term.split(_NUMBER))) + end)
    return "|".join(patterns)
