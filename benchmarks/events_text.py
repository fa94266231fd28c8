"""The parts of `benchmarks/events.py` that measure the reading of single posts. No Spark."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
from common import DATA, print_table

from hefspark.pipeline.events.gazetteer import Uses, build_gazetteer
from hefspark.pipeline.events.names import spot_names
from hefspark.pipeline.events.post_reader import Reader
from hefspark.pipeline.events.tagger import tag
from hefspark.pipeline.events.words import Words
from hefspark.text.tokenizer import TokenizerSpec

GOLD_CLASSES = {"NOUN": "NN", "PROPN": "NN", "VERB": "VB", "AUX": "VB", "ADJ": "JJ", "ADV": "RB"}
SIGNS = {"positive": 1, "neutral": 0, "negative": -1}


def gold(name, split):
    return pd.read_parquet(DATA / "gold" / f"{name}.parquet").query("split == @split")


def coarse(penn_tag):
    start = "VB" if penn_tag == "MD" else penn_tag[:2]
    return start if start in GOLD_CLASSES.values() else "other"


def tagging_accuracy(posts, tagger):
    pairs = [
        (coarse(ours), GOLD_CLASSES.get(theirs, "other"))
        for post in posts.itertuples()
        for word, ours, theirs in zip(
            post.tokens, tagger(list(post.tokens)), post.upos, strict=True
        )
        if not word.startswith(("@USER", "URL"))  # placeholders of the data set
    ]
    return sum(ours == theirs for ours, theirs in pairs) / len(pairs)


def tagger(work):
    from textblob.en import parser

    # The others are from older sets, which TextBlob's lexicon took words from.
    posts = gold("en_pos", "test").query("id.str.startswith('feb_jul')")
    taggers = {"hefspark": tag, "TextBlob": lambda words: [t for _, t in parser.find_tags(words)]}
    rows = [(name, f"{tagging_accuracy(posts, one):.3f}") for name, one in taggers.items()]
    print_table(f"Five word classes, {len(posts):,} posts", ["Tagger", "Accuracy"], rows)


def entity_spans(post):
    """Words and gold spans. The set splits `#` and `@` off their words."""
    words, spans = [], []
    for word, label in zip(post.tokens, post.tags, strict=True):
        if words and words[-1] in ("@", "#"):
            words[-1] += word
            if label != "O" and not (spans and spans[-1][1] == len(words)):
                spans.append([len(words) - 1, len(words)])
            continue
        words.append("\n" if not word or word.startswith("http") else word)  # as `prose_of` does
        if label[0] == "I" and spans and spans[-1][1] == len(words) - 1:
            spans[-1][1] += 1
        elif label != "O":
            spans.append([len(words) - 1, len(words)])
    return words, set(map(tuple, spans))


def spotted(words):
    """The spans of names among words that are already split."""
    stream = [*words, "\n"]
    batch = Words("en", stream, [], np.arange(len(stream)), np.array([0, len(stream)]))
    return list(zip(*spot_names(batch)[:2], strict=True))


def spotting_scores(posts, left_out):
    counts = Counter()
    for words, wanted in map(entity_spans, posts.itertuples()):
        found, wanted = (
            {(start, end) for start, end in spans if words[start][0] not in left_out}
            for spans in (spotted(words), wanted)
        )
        counts.update(found=len(found), wanted=len(wanted), exact=len(found & wanted))
        counts["touching"] += sum(any(a < d and c < b for c, d in wanted) for a, b in found)
        counts["touched"] += sum(any(a < d and c < b for c, d in found) for a, b in wanted)
    for match, hits in {"exact": ("exact", "exact"), "overlap": ("touching", "touched")}.items():
        precision, recall = counts[hits[0]] / counts["found"], counts[hits[1]] / counts["wanted"]
        f1 = 2 * precision * recall / (precision + recall)
        yield match, *(f"{value:.3f}" for value in (precision, recall, f1))


def entities(work):
    posts = gold("en_entities", "test")
    scopes = {"All": "", "No handles": "@", "No handles or hashtags": "@#"}
    rows = [(name, *row) for name, out in scopes.items() for row in spotting_scores(posts, out)]
    header = ["Entities", "Match", "Precision", "Recall", "F1"]
    print_table(f"Entity spotting, {len(posts):,} posts", header, rows)


def found_opinions(posts):
    """The posts with the `found` sign, `pattern` and `phrase` of the opinion on their target."""
    spec, parts = TokenizerSpec.create(), []
    for target, part in posts.groupby("target"):
        reader = Reader(build_gazetteer({target: target}, Uses.none()), spec)
        readings = reader.read(pa.array(part.text), pa.array(["en"] * len(part)), [()] * len(part))
        for at, reading in zip(part.index, readings, strict=True):
            parts += [(at, o.sign, o.pattern, o.phrase) for o in reading.statements.opinions]
    found = pd.DataFrame(parts, columns=["at", "found", "pattern", "phrase"]).set_index("at")
    return posts.assign(sign=posts.label.map(SIGNS)).join(found).fillna({"found": 0})


def opinion_scores(posts):
    for name, patterns in {"All": ["is", "i", "near"], "The paper's two": ["is", "i"]}.items():
        found = posts[(posts.found != 0) & posts.pattern.isin(patterns)]
        polar = found[found.sign != 0]
        coverage = len(polar) / (posts.sign != 0).sum()
        shares = (coverage, (polar.found == polar.sign).mean(), (found.found == found.sign).mean())
        yield name, len(polar), *(f"{share:.3f}" for share in shares)


def opinions(work):
    header = ["Patterns", "Found", "Coverage", "Accuracy", "With neutral posts as errors"]
    for split in ("test", "train"):
        posts = found_opinions(gold("en_opinions", split))
        title = f"Opinions, {split} part, {(posts.sign != 0).sum():,} polar posts"
        print_table(title, header, opinion_scores(posts))
