"""Inputs of other sizes and shapes, made from the public corpora. Each is written once."""

import functools
import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from common import DATA, LARGE

COLUMNS = ["id", "text", "created_at", "user_id", "conversation_id"]
PLAIN_POSTS = 200_000


def written_once(name):
    """Turns `write(path)` into `path_in(work)`."""

    def decorate(write):
        @functools.wraps(write)
        def path_in(work):
            path = work / "inputs" / name
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                write(path)
            return path

        return path_in

    return decorate


def corpus(name):
    return pd.read_parquet(DATA / "corpus" / f"{name}.parquet")


@functools.cache
def large():
    posts = pd.concat([pd.read_parquet(file) for file in LARGE], ignore_index=True)[COLUMNS]
    return posts.assign(id=posts.index.astype(str))


def drawn():
    return large().sample(PLAIN_POSTS, random_state=7).reset_index(drop=True)


def busy_accounts():
    stocks = corpus("en_stocks").dropna(subset="followers_count")
    busy = stocks[stocks.user_id.isin(stocks.user_id.value_counts().index[:100])]
    return busy.groupby("user_id").head(3)


def as_lines(posts):
    return posts.to_json(orient="records", lines=True, date_format="iso", force_ascii=False)


@written_once("small.parquet")
def small(path):
    """1,000 posts in both languages, with enough weeks of the flu series."""
    chat = corpus("ja_chat")
    ages = chat[chat.text.str.contains("[0-6０-６一二三]歳|生後")].sample(300, random_state=7)
    parts = [busy_accounts(), corpus("en_health_news").sample(400, random_state=7)]
    pd.concat([*parts, ages]).convert_dtypes().to_parquet(path, index=False)


@written_once("small-classes.parquet")
def small_classes(path):
    corpus("en_crisis").sample(1000, random_state=7).to_parquet(path, index=False)


@written_once("chats-without-speakers.parquet")
def chats_without_speakers(path):
    """For the analyses of authors: the chats' makers ask that speakers are not profiled."""
    corpus("ja_chat").drop(columns="user_id").to_parquet(path, row_group_size=50_000)


def large_authors(work):
    return [*(file for file in LARGE if file.stem != "ja_chat"), chats_without_speakers(work)]


@written_once("small-authors.parquet")
def small_authors(path):
    """1,000 posts with account counts or stated ages, and again no speakers."""
    chat = corpus("ja_chat").drop(columns="user_id")
    ages = chat.text.str.contains("歳|生後|年[少中長]") * 2 + chat.text.str.contains("娘|息子|子")
    parts = [busy_accounts(), chat.loc[ages.nlargest(700).index]]
    pd.concat(parts).convert_dtypes().to_parquet(path, index=False)


@written_once("tenfold")
def tenfold(path):
    """Each copy of a post ends in another post's first word, so that it is no repeat."""
    path.mkdir()
    posts = large()
    first_words = posts.text.str.extract(r"([a-z]{5,9}|[ァ-ヶ一-龠]{2,4})")[0].fillna("")
    for copy in range(10):
        keys = {name: posts[name] + f"-{copy}" for name in ("id", "user_id", "conversation_id")}
        table = posts.assign(text=posts.text + " " + np.roll(first_words, 1 + copy), **keys)
        pq.write_table(pa.Table.from_pandas(table), path / f"{copy}.parquet", row_group_size=50_000)


@written_once("plain.parquet")
def plain(path):
    drawn().to_parquet(path, row_group_size=50_000)


@written_once("long.parquet")
def long_posts(path):
    posts = drawn()
    posts = posts.iloc[np.argsort(posts.text.str.contains("[ぁ-ん]").to_numpy(), kind="stable")]
    hundreds = posts.groupby(np.arange(len(posts)) // 100)
    hundreds.first().assign(text=hundreds.text.agg("\n".join)).to_parquet(path)


@written_once("many-files")
def many_files(path):
    path.mkdir()
    lines = as_lines(drawn()).split("\n")
    for start in range(0, PLAIN_POSTS, 20):
        (path / f"{start:06}.jsonl").write_text("\n".join(lines[start : start + 20]) + "\n")


@written_once("huge.jsonl.gz")
def huge_gzip(path):
    path.write_bytes(gzip.compress(as_lines(large()).encode(), compresslevel=1))


@written_once("huge.csv")
def huge_csv(path):
    large().to_csv(path, index=False)


@written_once("huge.parquet")
def huge_row_group(path):
    large().to_parquet(path, row_group_size=len(large()))


@written_once("one-author.parquet")
def one_author(path):
    posts = drawn()
    posts.loc[::2, ["user_id", "conversation_id"]] = "busy", None
    posts.to_parquet(path, row_group_size=50_000)


@written_once("million-terms.parquet")
def million_terms(path):
    """Five hashtags a post that no other post has."""
    posts = drawn()
    tags = [" ".join(f"#x{5 * row + at}" for at in range(5)) for row in posts.index]
    posts.assign(text=posts.text + " " + tags).to_parquet(path, row_group_size=50_000)


def _by_author(path, aspects, posts):
    """A post's author stands in for its aspect: there is something to learn, at any size."""
    tweets = corpus("en_congress").drop_duplicates("text")
    rank = tweets.user_id.map({u: n for n, u in enumerate(tweets.user_id.value_counts().index)})
    chosen = tweets.assign(aspect=(rank % aspects).map("member{}".format))[rank < 200]
    chosen.sample(posts, random_state=7)[["text", "aspect"]].to_csv(path, index=False)


many_aspects = written_once("200-aspects.csv")(lambda path: _by_author(path, 200, 10_000))
many_labels = written_once("100000-labels.csv")(lambda path: _by_author(path, 15, 100_000))
