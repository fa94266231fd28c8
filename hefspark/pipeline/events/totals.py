"""The moods and aspects of all the posts of each event, summed on Spark."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.model.columns import column_name
from hefspark.pipeline.events.event import Totals
from hefspark.pipeline.events.job import Job
from hefspark.pipeline.events.merge import Snapshot
from hefspark.pipeline.events.snapshots import KEY
from hefspark.pipeline.mood import MOODS, with_moods
from hefspark.spark.batches import column
from hefspark.spark.sample import is_drawn

_USUAL_POSTS = 5000
_USUAL = -1


def count_totals(
    job: Job, mentions: DataFrame, events: Sequence[list[Snapshot]], aspects: Sequence[str]
) -> tuple[dict[tuple[str, date], Totals], Totals]:
    """Sum over each snapshot's own posts, and over a sample of the whole corpus.

    Within an event, a post belongs to the first snapshot that has it.
    """
    keys = [member.key for members in events for member in members]
    numbers = {member.key: at for at, members in enumerate(events) for member in members}
    owners = (
        mentions.join(job.keyed({key: at for at, key in enumerate(keys)}, "owner"), KEY)
        .join(job.keyed(numbers, "cluster"), KEY)
        .groupBy("id", "cluster")
        .agg(F.min("owner").alias("owner"))
        .groupBy("id")
        .agg(F.collect_list("owner").alias("owners"))
    )
    is_usual = is_drawn(min(1, _USUAL_POSTS / job.posts.counts.posts), job.settings.seed)
    usual = F.when(is_usual, F.array(F.lit(_USUAL))).otherwise(F.array())
    shares = [column(column_name(aspect)) for aspect in aspects]
    posts = (
        job.posts.frame.select("id", "text", *shares)
        .join(owners, "id", "left")
        .withColumn("owners", F.concat(F.coalesce("owners", F.array()), usual))
        .filter(F.size("owners") > 0)
    )
    rows = (
        with_moods(posts)
        .withColumn("owner", F.explode("owners"))
        .groupBy("owner")
        .agg(
            F.count("*"),
            F.count(shares[0]) if shares else F.lit(0),
            F.array(*(F.count_if(F.array_contains("moods", mood)) for mood in MOODS)),
            F.array(*map(F.sum, shares)),
        )
    )
    totals = {
        owner: Totals(
            count,
            scored,
            Counter(dict(zip(MOODS, moods, strict=True))),
            Counter(dict(zip(aspects, sums, strict=True)) if scored else {}),
        )
        for owner, count, scored, moods, sums in rows.collect()
    }
    return {key: totals.get(at, Totals()) for at, key in enumerate(keys)}, totals[_USUAL]
