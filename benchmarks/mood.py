"""The mood lexicons against labelled posts, and the time of `mood` and `bursts`."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from common import CORPORA, DATA, ensure, hefspark, measure, options, print_table
from sklearn.metrics import precision_recall_fscore_support

from hefspark.pipeline.mood.lexicon import MOODS, load_lexicon
from hefspark.pipeline.mood.matcher import Matcher
from hefspark.settings import Settings
from hefspark.store.locations import locate
from hefspark.text.tokenizer import TokenizerSpec

PLAIN_COUNT = """
import sys
from pyspark.sql import functions as F
from hefspark.spark.session import get_spark
posts = get_spark().read.parquet(sys.argv[1])
terms = posts.select(F.to_date("created_at").alias("day"), F.explode("terms").alias("term"))
terms.groupBy("day", "term").count().write.parquet(sys.argv[2])
"""


def rows_for(name, lexicon, posts, with_negation=True):
    """Each mood is a yes-or-no question about each post, as in the daily counts."""
    found = Matcher(lexicon, TokenizerSpec.create())(pa.array(posts["text"]))
    kept = ~found.negated | (not with_negation)
    moods, scores = [mood for mood in MOODS if mood in set(posts["mood"])], []
    for mood in moods:
        is_mood = np.array([mood in own for own in lexicon.term_moods])[found.entry]
        shown = np.isin(np.arange(len(posts)), found.post[kept & is_mood])
        is_true = posts["mood"] == mood
        scores.append(precision_recall_fscore_support(is_true, shown, average="binary")[:3])
    cells = [f"{f1:.2f} ({precision:.2f}, {recall:.2f})" for precision, recall, f1 in scores]
    return [name, *cells, f"{np.mean(scores, axis=0)[2]:.3f}"]


def lexicons(work):
    shipped = load_lexicon(None, Settings())
    wordnet = load_lexicon(locate(DATA / "gold" / "wordnet_affect.tsv"), Settings())
    gold = pd.read_parquet(DATA / "gold" / "en_emotion.parquet").rename(columns={"label": "mood"})
    gold = gold[gold["split"] == "test"]
    rows = [
        rows_for("Shipped", shipped, gold),
        rows_for("Shipped, ignoring negation", shipped, gold, with_negation=False),
        rows_for("WordNet-Affect", wordnet, gold),
    ]
    title = "F1 (precision, recall) on"
    print_table(f"{title} {len(gold):,} English tweets", ["Lexicon", *MOODS[:3], "Mean"], rows)
    labels = pd.read_csv(Path(__file__).with_name("labels") / "mood_ja.csv")
    chat = labels.merge(pd.read_parquet(CORPORA["ja"], columns=["id", "text"]))
    rows = [
        rows_for("Shipped", shipped, chat),
        rows_for("Shipped, ignoring negation", shipped, chat, with_negation=False),
    ]
    print_table(f"{title} {len(chat)} Japanese posts", ["Lexicon", *MOODS, "Mean"], rows)


def speed(work):
    rows, out = [], work / "timed"
    sets = {"congress": ("en_congress", "Ukraine"), "ja": ("ja_chat", "台風")}
    for folder, (name, keyword) in sets.items():
        corpus = ensure(work / folder / "corpus", "prepare", DATA / "corpus" / f"{name}.parquet")
        shutil.rmtree(out, ignore_errors=True)
        plain = measure(sys.executable, "-c", PLAIN_COUNT, corpus / "posts", out / "plain").seconds
        mood = hefspark("mood", corpus, "--out", out / "mood").seconds
        bursts = hefspark("bursts", corpus, "--keyword", keyword, "--out", out / "bursts").seconds
        rows.append(
            [name, f"{plain:.1f}", *(f"{s:.1f} ({s / plain:.1f}×)" for s in (mood, bursts))]
        )
    print_table("Seconds", ["Corpus", "Plain count of terms by day", "mood", "bursts"], rows)


if __name__ == "__main__":
    PARTS = {"lexicons": lexicons, "speed": speed}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
