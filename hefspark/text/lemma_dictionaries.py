"""simplemma's dictionaries, searched as they are packed.

Stray posts bring dozens of languages into any corpus. simplemma takes up to a second to index
each one in Python, in every worker, so the same index is built here by a compiled loop.
"""

import numpy as np
from simplemma.strategies.dictionaries import frontcode
from simplemma.strategies.dictionaries.dictionary_factory import (
    SUPPORTED_LANGUAGES,
    CachingDictionaryFactory,
    _read_decompressed,
)
from simplemma.strategies.dictionaries.stream_dictionary_factory import StreamMap

from hefspark.text.compiled import compiled

_BLOCK_RECORDS, _KEY_BYTES = 48, 48
_SAME_LEMMA = frontcode._SAME_AS_PREV


class PackedDictionary(StreamMap):
    """Equals simplemma's `StreamMap`."""

    def __init__(self, language: str) -> None:
        self._data = _read_decompressed(language)
        self._rev, self._count, self._pos = frontcode._read_header(self._data)
        starts, keys = _blocks(np.frombuffer(self._data, np.uint8), self._pos, self._count)
        self._firsts = keys.view(f"S{_KEY_BYTES}").ravel().tolist()
        # A record shares the same start with its own key as with the key before it.
        self._blocks = [
            (at, key, b"") for at, key in zip(starts.tolist(), self._firsts, strict=True)
        ]


class PackedDictionaries(CachingDictionaryFactory):
    """Opens each language once."""

    def __init__(self) -> None:
        super().__init__(len(SUPPORTED_LANGUAGES))

    def _get_dictionary_uncached(self, lang: str) -> PackedDictionary:
        return PackedDictionary(lang)


@compiled
def _varint(data: np.ndarray, at: int) -> tuple[int, int]:
    """A number under 16,384, and the place after it."""
    if data[at] < 128:
        return int(data[at]), at + 1
    return int(data[at]) - 128 + 128 * int(data[at + 1]), at + 2


@compiled
def _blocks(data: np.ndarray, at: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The places and keys of the records from which a search can start: one in about 48.

    A record holds the length that its key shares with the last, the rest of the key, and its
    lemma, unless that is the last one's too.
    """
    starts = np.zeros(count // _BLOCK_RECORDS + 1, np.int64)
    keys, key = np.zeros((len(starts), _KEY_BYTES), np.uint8), np.zeros(1 << 15, np.uint8)
    found, since = 0, _BLOCK_RECORDS
    for _ in range(count):
        start = at
        shared, at = _varint(data, at)
        rest, at = _varint(data, at)
        for step in range(rest):
            key[shared + step] = data[at + step]
        at += rest + 1
        if data[at - 1] != _SAME_LEMMA:
            length, at = _varint(data, at)
            at += length
            if since >= _BLOCK_RECORDS and shared + rest <= _KEY_BYTES:
                starts[found] = start
                for step in range(shared + rest):
                    keys[found, step] = key[step]
                found, since = found + 1, 0
        since += 1
    return starts[:found], keys[:found]
