"""MeCab and its dictionaries: tokens, base forms and readings."""

import csv
import functools
import importlib
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import fugashi

from hefspark.errors import SetupError

_PACKAGES = {"ipadic": "ipadic", "unidic-lite": "unidic_lite", "unidic": "unidic"}
_TOO_SHORT = re.compile(r"[ぁ-ヿa-z]|[ーっッ]+")
# MeCab prints each token itself: three times as fast as node objects, which also leak.
_OUTPUT_FORMAT = ("-O", "", "-F", r"%H\t%m\n", "-U", r"%H\t%m\n", "-E", "")
_CHUNK_CHARACTERS = 250  # MeCab's time and memory blow up on long runs of kana
_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


@dataclass(frozen=True)
class Layout:
    """Where a family of dictionaries keeps base form and reading, and which tokens count."""

    base_form_column: int
    reading_column: int
    content_classes: frozenset[str]
    empty_subclasses: frozenset[str]


IPADIC = Layout(
    6, 7, frozenset({"名詞", "動詞", "形容詞"}), frozenset({"非自立", "代名詞", "数", "特殊"})
)
UNIDIC = Layout(
    10, 6, frozenset({"名詞", "動詞", "形容詞", "形状詞"}), frozenset({"数詞", "助動詞語幹"})
)


class Morpheme(NamedTuple):
    """`tags` runs from the part of speech to its subclasses. An unknown word has no `base`."""

    surface: str
    tags: tuple[str, ...]
    base: str | None


class Mecab:
    """A tagger with its dictionary's layout. It cannot be pickled: use `open_mecab`."""

    def __init__(self, dictionary: str, user_dictionary: str | None) -> None:
        arguments = ["-r", os.devnull, "-d", str(_dictionary_folder(dictionary)), *_OUTPUT_FORMAT]
        if user_dictionary:
            arguments += ["-u", str(_here_or_shipped(user_dictionary))]
        try:
            tagger = fugashi.GenericTagger(shlex.join(arguments))
        except RuntimeError:
            names = " with ".join(filter(None, (dictionary, user_dictionary)))
            raise SetupError(
                f"MeCab cannot open the dictionary {names}. Compile it with mecab-dict-index; "
                "a user dictionary must be compiled against its system dictionary."
            ) from None
        files = tagger.dictionary_info
        if any(file["charset"].lower().replace("-", "") != "utf8" for file in files):
            raise SetupError(f"The dictionary {dictionary} is not UTF-8. Compile it with -t utf8.")
        self._parse = tagger.parse
        self.identity = ", ".join(
            f"{file['size']} entries in {os.path.getsize(file['filename'])} bytes" for file in files
        )
        self._layout = self._find_layout(dictionary)

    def parse(self, text: str) -> str:
        """A line of features and surface for each token. A long text is parsed in chunks."""
        if len(text) <= _CHUNK_CHARACTERS:
            return self._parse(text)
        starts = range(0, len(text), _CHUNK_CHARACTERS)
        return "\n".join(self._parse(text[at : at + _CHUNK_CHARACTERS]) for at in starts)

    def morphemes(self, text: str) -> list[Morpheme]:
        """The tokens of a text."""
        return [self.morpheme(line) for line in self.parse(text).split("\n") if line]

    def reading(self, term: str) -> str:
        """How a term is read, in hiragana, so that 息子, ムスコ and むすこ meet.

        What the dictionary does not know, such as a word in Latin letters, stays as it is.
        """
        tokens = (_split(line) for line in self.parse(term).split("\n") if line)
        column = self._layout.reading_column
        readings = ((features[column:] or ["*"], surface) for features, surface in tokens)
        parts = (surface if found[0] in ("*", "") else found[0] for found, surface in readings)
        reading = "".join(parts).translate(_HIRAGANA)
        return reading.removesuffix("ー") if len(reading) > 3 else reading  # サーバー and サーバ

    def knows(self, word: str) -> bool:
        """Whether the dictionary has this as one word."""
        tokens = self.morphemes(word)
        return len(tokens) == 1 and tokens[0].base is not None

    def content_word(self, morpheme: Morpheme) -> str | None:
        """The base form of a noun, verb or adjective, in lower case."""
        surface, tags, base = morpheme
        if len(tags) < 2 or tags[0] not in self._layout.content_classes:
            return None
        # Suffixes of nouns (駅, 代, 病) carry content; those of verbs (れる) do not.
        is_inflection = tags[1] == "接尾" and tags[0] != "名詞"
        if is_inflection or tags[1] in self._layout.empty_subclasses:
            return None
        word = (surface if base is None else base).lower()
        return word if any(map(str.isalpha, word)) and not _TOO_SHORT.fullmatch(word) else None

    def morpheme(self, token_line: str) -> Morpheme:
        """One line of `parse`'s output, with its tags."""
        features, surface = _split(token_line)
        base = features[self._layout.base_form_column :][:1]
        return Morpheme(surface, tuple(features[:4]), None if base in ([], ["*"]) else base[0])

    def _find_layout(self, dictionary: str) -> Layout:
        features, _ = _split(self.parse("食べた").split("\n")[0])
        for layout in (IPADIC, UNIDIC):
            if features[layout.base_form_column :][:1] == ["食べる"]:
                return layout
        raise SetupError(f"The dictionary {dictionary} has neither IPADIC's nor UniDic's columns.")


@functools.cache
def open_mecab(dictionary: str, user_dictionary: str | None = None) -> Mecab:
    """One tagger for each process, because MeCab never frees one."""
    return Mecab(dictionary, user_dictionary)


def portable_name(dictionary: str) -> str:
    """A dictionary's name as a model stores it: a package's name, or an absolute path."""
    return dictionary if dictionary in _PACKAGES else str(Path(dictionary).expanduser().absolute())


def _split(token_line: str) -> tuple[list[str], str]:
    features, _, surface = token_line.partition("\t")
    return next(csv.reader([features])) if '"' in features else features.split(","), surface


def _dictionary_folder(dictionary: str) -> Path:
    if dictionary not in _PACKAGES:
        folder = _here_or_shipped(dictionary)
    else:
        try:
            folder = Path(importlib.import_module(_PACKAGES[dictionary]).DICDIR)
        except ImportError:
            raise SetupError(f"A dictionary is missing. Run: pip install {dictionary}") from None
    if not (folder / "sys.dic").is_file():
        raise SetupError(f"{folder} has no sys.dic. Set text.dictionary to a compiled dictionary.")
    return folder


def _here_or_shipped(path: str) -> Path:
    """Spark puts the files and archives that it ships in each worker's working folder."""
    for candidate in (Path(path), Path(Path(path).name)):
        if candidate.exists():
            return candidate
    raise SetupError(
        f"There is no dictionary at {path}. Name {', '.join(_PACKAGES)}, "
        "or a path that every executor has or is shipped."
    )
