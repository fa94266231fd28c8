"""Build the shipped mood models from labelled tweets: python benchmarks/mood_model.py FOLDER

For each of ja/ and en/, FOLDER holds two tables with `text` and `user`:

- labelled.parquet: random posts with `moods`, a list, and `part`. Only the part `learn` is read.
- moods.parquet: posts drawn as likely to show a mood, with `moods` and `weak_moods`.

The written posts and hint words in benchmarks/labels/ join them. A model keeps one row of numbers
for each common word, and for each word or pair that three authors used. It holds no post.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

import hefspark.pipeline.mood
from hefspark.aspects.term_vectors import common_terms
from hefspark.model.term_tables import TermTables
from hefspark.pipeline.mood.cues import ENTRY, JOINT, find_cues
from hefspark.pipeline.mood.lexicon import MOODS, seed_lexicon
from hefspark.pipeline.mood.taggers import MoodModel
from hefspark.pipeline.mood.training import Training, cue_features
from hefspark.text.english import inflections
from hefspark.text.japanese import open_mecab
from hefspark.text.mask import MENTION

LABELS = Path(__file__).with_name("labels")
LEAST_AUTHORS, WEAK = 3, 0.6
WEIGHTS = {"random": 0.5, "likely": 1.0, "written": 1.5}
"""The random posts were labelled sparingly, for clear feelings only."""

SPILL = 0.15
"""Readers often take trouble for both sadness and worry, so each counts a little as the other."""

ENTRY_EVIDENCE = {"ja": 1.0, "en": 6.0}
"""Every entry of the lexicon keeps this much evidence, as the labelled posts have few of them."""

THRESHOLDS = {"ja": [0.2, 0.17, 0.2, 0.125], "en": [0.3, 0.13, 0.2, 0.12]}
"""Of `MOODS`, chosen on other posts. docs/methods/mood.md says why some are low."""


def labelled_posts(folder, language):
    """`text`, `user`, `moods`, `weak_moods` and `weight`. Each written post has its own author."""
    random = pd.read_parquet(folder / language / "labelled.parquet").query("part == 'learn'")
    written = pd.read_csv(LABELS / f"mood_posts_{language}.csv", keep_default_na=False)
    parts = {
        "random": random,
        "likely": pd.read_parquet(folder / language / "moods.parquet"),
        "written": written.assign(user=written["text"], moods=written["moods"].str.split()),
    }
    return pd.concat(rows.assign(weight=WEIGHTS[name]) for name, rows in parts.items())


def strengths_of(posts):
    clear, weak = (posts[name].str.join(" ").fillna("") for name in ("moods", "weak_moods"))
    strengths = np.column_stack(
        [clear.str.contains(m) + WEAK * weak.str.contains(m) for m in MOODS]
    )
    pair = [MOODS.index("sadness"), MOODS.index("fear")]
    strengths[:, pair] = np.maximum(strengths[:, pair], SPILL * strengths[:, pair[::-1]])
    return strengths.astype(np.float32)


def vocabulary(posts, cues, language, listed):
    """The cues that may ship. No handle or person's name is among those that the posts gave."""
    seen, authors = cues.distinct(), pd.factorize(posts["user"])[0]
    by_author = sparse.eye_array(authors.max() + 1, format="csr")[authors].T @ cues.present(seen)
    shared = seen.filter(by_author.sign().sum(axis=0) >= LEAST_AUTHORS).to_pylist()
    common = common_terms([language]).to_pylist()
    if language == "en":
        common += [form for word in common for form in inflections(word)]
    handles = {name[1:].lower() for names in posts["text"].str.findall(MENTION) for name in names}
    handles, mecab = handles - set(common), open_mecab("ipadic")

    def is_name(word):
        return word in handles or any("人名" in token.tags for token in mecab.morphemes(word))

    shared = [cue for cue in shared if not any(map(is_name, cue.split(JOINT)))]
    return pa.array(sorted({*shared, *listed, *(word for word in common if not is_name(word))}))


def build(folder, language):
    posts, lexicon = labelled_posts(folder, language), seed_lexicon(language)
    seeds = {ENTRY + term: row for term, row in zip(lexicon.terms, lexicon.table, strict=True)}
    hints = pd.read_csv(LABELS / "mood_hints.csv").query("language == @language")
    hints = {
        mood: set(words.replace("+", JOINT).split(" "))
        for mood, words in hints[["mood", "words"]].values
    }
    cues = find_cues(pa.array(posts["text"], pa.string()), language)
    names = vocabulary(posts, cues, language, set(seeds).union(*hints.values()))
    listed = names.to_pylist()
    is_seed = np.array([seeds.get(cue, [False] * len(MOODS)) for cue in listed])
    is_hint = np.array([[cue in hints.get(mood, ()) for mood in MOODS] for cue in listed])

    present = cues.present(names)
    idf = np.log(len(posts) / (present.sum(axis=0) + 5)).astype(np.float32)
    known = np.hstack([3 * is_seed, 1.5 * is_hint])
    for_none = ((0, 0), (0, 1))
    evidence = np.exp(np.pad(sum(np.hsplit(known, 2)), for_none) - 3)
    tables, thresholds = TermTables.of_evidence(evidence, idf, 1), np.array(THRESHOLDS[language])
    features = cue_features(names, language, known)
    training = Training(present, strengths_of(posts), posts["weight"].to_numpy("f"), features)
    model = training.fit(MoodModel(MOODS, names, tables, thresholds))
    evidence = model.tables.evidence + ENTRY_EVIDENCE[language] * np.pad(is_seed, for_none)
    return replace(model, tables=replace(model.tables, evidence=evidence))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for name in THRESHOLDS:
        file = Path(hefspark.pipeline.mood.__file__).with_name("data") / f"model_{name}.parquet"
        table = build(Path(sys.argv[1]), name).to_table()
        pq.write_table(table, file, compression="zstd", use_dictionary=False)
        print(f"{file}: {len(table):,} cues")
