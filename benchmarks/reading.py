"""Raw v1.1 JSON Lines: hefspark's reader against Spark's own, given the schema.

    python benchmarks/reading.py [--posts N] [--rounds N]

Both sides deliver the same columns of every post to Spark's no-op sink. hefspark's time also
holds finding the format, parsing dates, looking for duplicates and counting. A time is the
median of the rounds after a first one, which warms the JVM up.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from hefspark.corpus.readers import find_inputs, read_posts
from hefspark.settings import Settings
from hefspark.spark.session import get_spark
from hefspark.store.locations import locate

WORDS = ["雨", "電車", "仕事", "ランチ", "病院", "rain", "train", "work", "lunch", "exam", "&amp;"]
MARK = 1_050_000_000_000_000_000
BODY = "full_text string, entities struct<hashtags array<struct<text string>>>"
STATUS = f"text string, {BODY}, extended_tweet struct<{BODY}>"
SCHEMA = f"""id_str string, created_at string, {STATUS},
    in_reply_to_status_id_str string, in_reply_to_user_id_str string,
    retweeted_status struct<{STATUS}, user struct<screen_name string>>,
    user struct<id_str string, screen_name string, description string, followers_count bigint,
        friends_count bigint, listed_count bigint, statuses_count bigint, favourites_count bigint,
        verified boolean, created_at string>"""


def twitter_time(seconds):
    return time.strftime("%a %b %d %H:%M:%S +0000 %Y", time.gmtime(seconds))


def made_status(rng, number):
    """A status with about the fields and the size of one from the streaming API."""
    user_id = rng.randrange(10**9)
    user = {
        "id": user_id,
        "id_str": str(user_id),
        "screen_name": f"user{user_id}",
        "description": " ".join(rng.choices(WORDS, k=20)),
        "created_at": twitter_time(1_200_000_000 + user_id // 4),
        "verified": False,
        **{f"{n}_count": rng.randrange(5000) for n in ("followers", "friends", "listed")},
        **{f"{n}_count": rng.randrange(50000) for n in ("statuses", "favourites")},
        **{f"profile_image_url_{n}": f"https://example.com/{user_id}/{'x' * 50}" for n in range(6)},
        **{f"profile_setting_{n}": [None, False, "C0DEED"][n % 3] for n in range(24)},
    }
    link = {
        "url": "https://example.com/abcdefghij",
        "display_url": "example.com",
        "indices": [1, 9],
    }
    sizes = {size: {"w": 1200, "h": 675, "resize": "fit"} for size in ("small", "medium", "large")}
    return {
        "created_at": twitter_time(1_539_000_000 + number // 50),
        "id": MARK,
        "id_str": str(MARK),
        "text": " ".join(rng.choices(WORDS, k=25)),
        "source": '<a href="https://example.com/download" rel="nofollow">A phone client</a>',
        **{f"in_reply_to_{n}": None for n in ("status_id", "status_id_str", "user_id_str")},
        "user": user,
        **{f"counter_or_flag_{n}": [None, 0, False][n % 3] for n in range(16)},
        "entities": {
            "hashtags": [{"text": rng.choice(WORDS), "indices": [0, 5]}][: number % 3],
            "urls": [link],
            "media": [{**link, "sizes": sizes}],
        },
    }


def made_lines(count):
    """Half are retweets. MARK stands where the id goes."""
    rng = random.Random(0)
    statuses = [made_status(rng, number) for number in range(count)]
    for number in range(1, count, 2):
        original = {**statuses[number - 1], "id": number, "id_str": str(number)}
        statuses[number]["retweeted_status"] = original
    return [json.dumps(status, separators=(",", ":")) for status in statuses]


def write_stream(path, posts, *, untidy):
    """An untidy stream has one repeat and one delete notice to a hundred posts."""
    lines = made_lines(20_000)
    with path.open("w") as file:
        for number in range(posts):
            line = lines[number % len(lines)].replace(str(MARK), str(MARK + number))
            file.write(line + "\n")
            if untidy and number % 100 == 0:
                notice = {"delete": {"status": {"id_str": str(MARK + number // 2)}}}
                file.write(f"{line}\n{json.dumps(notice)}\n")


def with_spark(spark, path):
    spark.read.json(str(path), SCHEMA).write.format("noop").mode("overwrite").save()


def with_hefspark(spark, path):
    settings = Settings()
    with tempfile.TemporaryDirectory() as folder:
        reading = read_posts(spark, find_inputs([str(path)], settings), settings, locate(folder))
        reading.posts.write.format("noop").mode("overwrite").save()
        reading.finish(locate(folder) / "rejected")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--posts", type=int, default=300_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    spark = get_spark()
    print("| Input | Size | Spark's JSON reader | hefspark | Ratio |\n|---|---|---|---|---|")
    for name, untidy in (("Posts alone", False), ("With repeats and delete notices", True)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "stream.jsonl")
            write_stream(path, options.posts, untidy=untidy)
            seconds = {with_spark: [], with_hefspark: []}
            for _ in range(options.rounds + 1):
                for read, times in seconds.items():
                    start = time.perf_counter()
                    read(spark, path)
                    times.append(time.perf_counter() - start)
            peer, ours = (statistics.median(times[1:]) for times in seconds.values())
            size = f"{options.posts:,} posts, {path.stat().st_size / 1e9:.1f} GB"
            print(f"| {name} | {size} | {peer:.1f} s | {ours:.1f} s | {ours / peer:.2f} |")


if __name__ == "__main__":
    main()
