"""Both methods of `mood` against labelled posts, and the time of `mood` and `bursts`.

`real` reads the part `test` of ja/labelled.parquet and en/labelled.parquet from the folder that
HEFSPARK_TWEETS names. benchmarks/mood_model.py describes those tables.
"""

import os
import shutil
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
from common import CORPORA, DATA, ensure, hefspark, measure, options, print_table
from sklearn.metrics import precision_recall_fscore_support

from hefspark.pipeline.mood.label_file import read_mood_labels
from hefspark.pipeline.mood.lexicon import MOODS, load_lexicon
from hefspark.pipeline.mood.taggers import LearnedTagger, LexiconTagger
from hefspark.pipeline.mood.training import learn_from_labels
from hefspark.settings import Settings
from hefspark.text.tokenizer import TokenizerSpec

LABELS = Path(__file__).with_name("labels")
PLAIN_COUNT = """
import sys
from pyspark.sql import functions as F
from hefspark.spark.session import get_spark
posts = get_spark().read.parquet(sys.argv[1])
terms = posts.select(F.to_date("created_at").alias("day"), F.explode("terms").alias("term"))
terms.groupBy("day", "term").count().write.parquet(sys.argv[2])
"""


def by_lexicon(file=None):
    return LexiconTagger(load_lexicon(file, Settings()), TokenizerSpec.create())


def compare(title, posts, **more):
    """Each mood is a yes-or-no question about each post, as in the daily counts."""
    truth = posts["moods"].fillna("").str.get_dummies(" ")
    moods, rows = [mood for mood in MOODS if mood in truth], []
    for name, tagger in {"Learned": LearnedTagger(), "Lexicon": by_lexicon(), **more}.items():
        shown = tagger(pa.array(posts["text"])).shown(len(posts), len(tagger.moods))
        shown = shown[:, [tagger.moods.index(mood) for mood in moods]]
        scores = precision_recall_fscore_support(truth[moods], shown)[:3]
        cells = [f"{f1:.2f} ({p:.2f}, {r:.2f})" for p, r, f1 in zip(*scores, strict=True)]
        rows.append([name, *cells, f"{scores[2].mean():.3f}"])
    title = f"F1 (precision, recall) on {len(posts):,} {title}"
    print_table(title, ["Method", *moods, "Mean"], rows)


def public(work):
    gold = pd.read_parquet(DATA / "gold" / "en_emotion.parquet").rename(columns={"label": "moods"})
    labels = read_mood_labels(gold[gold["split"] == "train"], Settings())
    more = {
        "WordNet-Affect": by_lexicon(DATA / "gold" / "wordnet_affect.tsv"),
        "Learned, with the training split": learn_from_labels(labels, labels.moods, None)[0],
    }
    compare("English tweets of TweetEval", gold[gold["split"] == "test"], **more)
    tweets = pd.read_csv(DATA / "labels" / "xtopic_ja.csv", dtype=str)[["id", "text"]]
    labelled = pd.read_csv(LABELS / "mood_xtopic_ja.csv", dtype=str).merge(tweets.drop_duplicates())
    compare("Japanese tweets of X-Topic", labelled[labelled["part"] == "test"])
    chat = pd.read_csv(LABELS / "mood_ja.csv").rename(columns={"mood": "moods"})
    compare(
        "Japanese chat turns", chat.merge(pd.read_parquet(CORPORA["ja"], columns=["id", "text"]))
    )


def real(work):
    if "HEFSPARK_TWEETS" not in os.environ:
        print("Skipped `real`: set HEFSPARK_TWEETS.")
        return
    for language in ("ja", "en"):
        posts = pd.read_parquet(Path(os.environ["HEFSPARK_TWEETS"], language, "labelled.parquet"))
        posts = posts[posts["part"] == "test"]
        compare(f"real tweets, {language}", posts.assign(moods=posts["moods"].str.join(" ")))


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
    PARTS = {"public": public, "real": real, "speed": speed}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
