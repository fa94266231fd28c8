"""A folder of real tweets, which is not public: how it is laid out, and topics learned from it.

FOLDER/ja and FOLDER/en each hold posts.parquet (id, user, text, created_at) and labelled.parquet
(user, text, aspect1 to aspect3, and `part`: learn, validation or test, by author).
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import jensenshannon

from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.aspects.starter import LIFE_ASPECTS
from hefspark.model.columns import smooth
from hefspark.pipeline.prepare import prepare
from hefspark.pipeline.topics import topics
from hefspark.settings import Settings
from hefspark.store.locations import locate
from hefspark.topics.model import TopicModel

HERE = Path(__file__).parent
SHIPPED = HERE.parent / "hefspark" / "aspects" / "data"
RANKED = ["aspect1", "aspect2", "aspect3"]


def seed_words(language):
    """A row for each model-written `word` that suggests a life `aspect`."""
    rows = pd.read_csv(HERE / "labels" / f"seeds_{language}.csv")
    return rows.assign(word=rows["words"].str.split()).explode("word")[["aspect", "word"]]


def labelled(folder, language, parts):
    rows = pd.read_parquet(folder / language / "labelled.parquet")
    return rows[rows["part"].isin(parts)].reset_index(drop=True)


def as_labels(rows, annotators=1):
    """Ranked labels of the life aspects, as if so many annotators had agreed on each."""
    choices = [
        [Choice("", aspect, rank) for rank, aspect in enumerate(ranked, 1) if pd.notna(aspect)]
        * annotators
        for ranked in rows.reindex(columns=RANKED).itertuples(index=False)
    ]
    return Labels("real tweets", LIFE_ASPECTS, list(map(LabelledPost, rows["text"])), choices)


def errors(shares, labels):
    """How far shares are from the labels. A post that is not scored counts with the mean."""
    scored, truth = ~np.isnan(shares[:, 0]), labels.training_weights("ranked")
    shares = np.where(scored[:, None], shares, shares[scored].mean(axis=0))
    distances = jensenshannon(smooth(shares, labels.smoothing()), labels.targets(), axis=1)
    return {
        "JSD": np.mean(distances**2),
        "Top aspect right": np.mean(shares.argmax(axis=1) == truth.argmax(axis=1)),
        "Worst error in a share": np.abs(shares.mean(axis=0) - truth.mean(axis=0)).max(),
        "Posts scored": scored.mean(),
    }


def topics_of(folder, language, parts, work, most_posts):
    """Topics of these parts' authors. Those that `work` holds already are used again."""
    place = work / "-".join([language, *parts])
    if not (place / "topics" / "manifest.json").exists():
        posts = pd.read_parquet(folder / language / "posts.parquet")
        posts = posts[posts["user"].isin(labelled(folder, language, parts)["user"])]
        place.mkdir(parents=True, exist_ok=True)
        posts.sample(min(most_posts, len(posts)), random_state=0).to_parquet(place / "in.parquet")
        prepare([str(place / "in.parquet")], place / "corpus")
        topics(place / "corpus", place / "topics", Settings())
    return TopicModel.load(locate(place / "topics"))
