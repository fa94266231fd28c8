"""Invented scores for `find`, `summarize` and `compare`, stored without Spark."""

import numpy as np
import pandas as pd
import pytest

from hefspark.settings import Settings
from hefspark.store.locations import locate
from hefspark.store.output import Output
from hefspark.store.parquet import from_pandas, write_small_table
from hefspark.text.same_post import post_hashes

ASPECTS = ["Eating", "Traffic", "Weather", "Work life"]
TOPIC_TERMS = [["soup", "bread"], ["train", "late"], ["rain", "cloud"], ["desk", "boss"]]


@pytest.fixture(scope="session")
def posts():
    """3,000 posts of 30 authors in June 2026. From the 16th, more are about the weather."""
    rng, count = np.random.default_rng(0), 3000
    seconds = rng.integers(0, 30 * 86400, count)
    times = pd.Timestamp("2026-06-01", tz="Asia/Tokyo") + pd.to_timedelta(seconds, unit="s")
    has_time, authors = rng.random(count) > 0.1, rng.integers(0, 30, count)
    leanings = rng.gamma(5, 0.06, (30, 4))[authors] + np.outer(times.day >= 16, [0, 0, 0.25, 0])
    shares = rng.gamma(leanings) + 1e-6
    shares = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    top = shares.argmax(axis=1)
    listed = [[ASPECTS[at] for at in np.argsort(-row) if row[at] >= 0.25] for row in shares]
    table = pd.DataFrame(
        {
            "id": [f"{10**18 + n}" for n in range(count)],
            "text": [f"@bob {TOPIC_TERMS[at][0]} <b>{n}</b>" for n, at in enumerate(top)],
            "created_at": times.where(has_time, times.normalize()).tz_convert("UTC"),
            "user_id": [f"u{author}" for author in authors],
            "has_time": has_time,
            "kind": rng.choice(
                ["original", "reply", "retweet", "automatic"], count, p=[0.6, 0.2, 0.1, 0.1]
            ),
            "lang": rng.choice(["en", "ja"], count),
            "model_id": "m",
            "aspect": np.array(ASPECTS)[top],
            "aspects": listed,
            "topic": pd.array(top, "Int32"),
            **dict(
                zip(["p_eating", "p_traffic", "p_weather", "p_work_life"], shares.T, strict=True)
            ),
        }
    )
    table.loc[:19, "aspect":] = None
    return table


@pytest.fixture(scope="session")
def counted(posts):
    """The posts that shares count by default, with their time in Tokyo."""
    own = posts[posts["aspect"].notna() & posts["kind"].isin(["original", "reply"])]
    return own.assign(tokyo=own["created_at"].dt.tz_convert("Asia/Tokyo"))


@pytest.fixture(scope="session")
def store():
    """Write tables as a result of some kind."""

    def write_result(folder, kind, tables, settings=None, **entries):
        def write(workspace):
            for name, table in tables.items():
                write_small_table(from_pandas(table), workspace.staging / name)
            return entries

        chosen = Settings(time_zone="Asia/Tokyo", **(settings or {}))
        Output(locate(folder), kind, beside=["corpus"]).produce(write, chosen, str(folder))
        return folder

    return write_result


@pytest.fixture(scope="session")
def scored(posts, store, tmp_path_factory):
    """The posts as `run` stores them. Their corpus is in another order."""
    folder = tmp_path_factory.mktemp("scored")
    corpus = posts[["id", "created_at"]].assign(
        screen_name=posts["user_id"].str.replace("u", "Name"),
        terms=[[text.split()[1], "day"] for text in posts["text"]],
        hashtags=[["x", "x", "y"][: n % 4] for n in range(len(posts))],
    )
    store(folder / "corpus", "corpus", {"posts": corpus[::-1]})
    tables = {
        "scores": posts,
        "topic_terms": pd.DataFrame({"model_id": "m", "topic": range(4), "terms": TOPIC_TERMS}),
        "training_posts": pd.DataFrame({"model_id": "m", "hash": post_hashes(posts["text"][-2:])}),
    }
    return store(folder, "scores", tables, aspects=ASPECTS, model_id="m")
