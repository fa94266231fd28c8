"""Rebuild hefspark/aspects/data/vectors_*.parquet.

Besides hefspark it needs `pip install spacy sudachipy sudachidict_core`, and the folders of the
spaCy pipelines ja_ginza and en_core_web_lg, whose word vectors it cuts down.
"""

import argparse
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import sudachipy
from real_tweets import SHIPPED, seed_words
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from spacy.vocab import Vocab

from hefspark.aspects.starter import starter_labels
from hefspark.aspects.term_vectors import DIMENSIONS
from hefspark.text.english import is_english_word
from hefspark.text.japanese import open_mecab
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

TOKENIZER = open_tokenizer(TokenizerSpec.create())
WORD_DIMENSIONS = 300
POSTS_AN_AUTHOR = 30_000
SEVERAL_AUTHORS, PUBLIC_SHARE_OF_AUTHORS = 3, 0.5
FREQUENT_JAPANESE_WORDS, COMMON_JAPANESE_WORDS = 180_000, 20_000
NAME_KINDS = (
    "john michael david kevin brian steve greg jeff",
    "sarah jennifer emily laura megan katie lisa rachel",
    "johnson williams thompson anderson sullivan murphy cohen garcia",
)
OTHER_KINDS = (
    "monday friday april november",
    "wow hi yep lol",
    "american british europe chicago",
    "girl dude lady god",
    "facebook yahoo bbc nike",
)
NAME_LIKENESS = 0.4


def count_authors(posts, language):
    """For each term, the number of authors who use it, commonest first."""
    used = []
    for _, texts in posts.groupby("user")["text"]:
        some = texts.sample(min(POSTS_AN_AUTHOR, len(texts)), random_state=0)
        used.append(TOKENIZER(some, [language]).terms.flatten().unique().to_pandas())
    return pd.concat(used).value_counts()


def handles_in(posts):
    return set(posts["text"].str.findall(r"@(\w+)", flags=re.ASCII).explode().dropna().str.lower())


class Japanese:
    """chiVe's words are Sudachi's normal forms, in the order of their frequency."""

    def __init__(self, vocabulary):
        self.matrix, self.rows = vocabulary.vectors.data, {}
        for key, row in vocabulary.vectors.key2row.items():
            if key in vocabulary.strings:
                self.rows.setdefault(vocabulary.strings[key].lower(), row)
        self.sudachi = sudachipy.Dictionary().tokenizer()
        words = list(self.rows)[:FREQUENT_JAPANESE_WORDS]
        for word in words:  # some normal forms have changed since
            if len(tokens := self.sudachi.tokenize(word)) == 1:
                self.rows.setdefault(tokens[0].normalized_form().lower(), self.rows[word])
        terms = TOKENIZER([f"{word}、の" for word in words]).terms.to_pylist()
        whole = [w for w, found in zip(words, terms, strict=True) if w in found and not w.isascii()]
        self.common = whole[:COMMON_JAPANESE_WORDS]
        self.frequent = whole

    def vector(self, term):
        if term in self.rows:
            return self.matrix[self.rows[term]]
        parts = [token.normalized_form().lower() for token in self.sudachi.tokenize(term)]
        is_known = len(parts) == 1 or bool(re.search("[一-鿿ァ-ヺ]{2}", term))
        rows = [self.rows.get(part) for part in parts]
        return self.matrix[rows].mean(axis=0) if is_known and None not in rows else None

    def is_name(self, term):
        tags = [token.tags for token in open_mecab("ipadic").morphemes(term)]
        tags += [token.part_of_speech() for token in self.sudachi.tokenize(term)]
        return any("人名" in each for each in tags)

    def is_word(self, term):
        return False


class English:
    frequent = common = ()

    def __init__(self, vocabulary):
        self.vocabulary = vocabulary
        self.kinds = normalize(
            [
                np.mean([*map(self.vector, kind.split())], axis=0)
                for kind in NAME_KINDS + OTHER_KINDS
            ]
        )

    def vector(self, term):
        forms = (form for form in (term, term.title()) if self.vocabulary.has_vector(form))
        return next(map(self.vocabulary.get_vector, forms), None)

    def is_name(self, term):
        if (vector := self.vector(term)) is None:
            return False
        likeness = self.kinds @ vector / np.linalg.norm(vector)
        return likeness.argmax() < len(NAME_KINDS) and likeness.max() > NAME_LIKENESS

    def is_word(self, term):
        return term.isalpha() and is_english_word(term)


def build(language, source, posts, handles):
    """No term is a person's name, or a handle unless it is also a word that many authors use."""
    authors = count_authors(posts, language)
    seeds = set(TOKENIZER(seed_words(language)["word"]).terms.flatten().to_pylist())
    written = dict.fromkeys(
        TOKENIZER(starter_labels((language,)).texts).terms.flatten().to_pylist()
    )
    several = authors.index[authors >= SEVERAL_AUTHORS]
    public = set(authors.index[authors >= PUBLIC_SHARE_OF_AUTHORS * posts["user"].nunique()])
    common = dict.fromkeys([*several, *sorted(seeds), *written, *source.common])
    vectors = {}
    for term in dict.fromkeys([*common, *filter(source.is_word, authors.index), *source.frequent]):
        bare = term.lstrip("#")
        if bare in handles and not (bare in seeds or bare in public or bare in written):
            continue
        if not bare or (source.is_name(bare) and bare not in seeds):
            continue
        if (vector := source.vector(bare)) is not None:
            vectors[term] = vector
        elif term in public or term in seeds or term in written:
            vectors[term] = np.zeros(WORD_DIMENSIONS)
    terms, matrix = list(vectors), normalize(list(vectors.values()))
    is_common = np.array([term in common for term in terms])
    cut = normalize(PCA(DIMENSIONS, random_state=0).fit(matrix[is_common]).transform(matrix))
    # Five bits a value lose next to nothing, and compress well.
    values = np.round(15 * cut / np.abs(cut).max(axis=1, keepdims=True)).astype(np.int8)
    values[~matrix.any(axis=1)] = 0
    readings = pa.array(TOKENIZER.readings(terms))
    table = pa.table(
        {
            "term": terms,
            "common": is_common,
            "reading": pc.if_else(is_common & (language == "ja"), readings, None),
            "vector": pa.array([row.tobytes() for row in values]).dictionary_encode(),
        }
    )
    file = SHIPPED / f"vectors_{language}.parquet"
    pq.write_table(table, file, compression="zstd", dictionary_pagesize_limit=1 << 26)
    print(f"{file.name}: {len(terms):,} terms, {is_common.sum():,} of them common")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="real tweets, as real_tweets.py describes them")
    parser.add_argument("ja_ginza", type=Path)
    parser.add_argument("en_core_web_lg", type=Path)
    options = parser.parse_args()
    sources = {"ja": (Japanese, options.ja_ginza), "en": (English, options.en_core_web_lg)}
    tweets = {name: pd.read_parquet(options.folder / name / "posts.parquet") for name in sources}
    mentioned = set().union(*map(handles_in, tweets.values()))
    for name, (kind, pipeline) in sources.items():
        build(name, kind(Vocab().from_disk(pipeline / "vocab")), tweets[name], mentioned)
