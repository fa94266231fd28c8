"""The report of `run`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame

from hefspark.model.explain import ASSOCIATIONS, TOPICS
from hefspark.pipeline.run.coherence import SAMPLE_POSTS, topic_coherence
from hefspark.pipeline.run.share_charts import co_occurrence, over_time
from hefspark.pipeline.run.totals import Totals, add_up
from hefspark.report import charts
from hefspark.report.page import MAX_ASPECTS, quotes_posts, shortened, write_page
from hefspark.scores.key import ScoreKey
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.store.manifest import Manifest
from hefspark.store.parquet import read_small_table
from hefspark.text.language import UNDETERMINED

_STRONGEST_TOPICS = 5
_TOPIC_LIST_BYTES, _ROW_MARKUP_BYTES = 2_000_000, 200


def write_run_report(
    folder: Location,
    scores: DataFrame,
    posts: DataFrame,
    model_folder: Location,
    manifests: Mapping[str, Manifest],
    settings: Settings,
) -> None:
    """`posts` is the corpus. `manifests` are those of `corpus`, `topics`, `model` and `scores`."""
    scored = manifests["scores"]
    key = ScoreKey(scored["aspects"], scored["smoothing"], settings.time_zone)
    totals = add_up(scores, key, with_examples=quotes_posts(settings), seed=settings.seed)
    summary = read_small_table(model_folder / TOPICS)
    post_count = manifests["corpus"]["counts"]["trainable_posts"]
    topics = summary.to_pandas()
    topics["coherence"] = topic_coherence(posts, post_count, summary["terms"].combine_chunks())
    associations = read_small_table(model_folder / ASSOCIATIONS).to_pandas()
    write_run_page(folder, totals, topics, associations, manifests, settings)


def write_run_page(
    folder: Location,
    totals: Totals,
    topics: pd.DataFrame,
    associations: pd.DataFrame,
    manifests: Mapping[str, Manifest],
    settings: Settings,
) -> None:
    """`topics` and `associations` are the model's tables, the first with `coherence` added."""
    names, scored = manifests["scores"]["aspects"], totals.overall[-1]
    shares = totals.overall[:-1] / max(scored, 1)
    order = np.argsort(-shares, kind="stable").tolist()
    shown = order[:MAX_ASPECTS]
    listed = [
        {"name": names[at], "share": shares[at], "posts": totals.together[at, at]} for at in order
    ]
    topics = topics.assign(words=topics["terms"].map(" ".join))
    ties = associations[associations["run"] == 0].sort_values("rank").groupby("aspect")
    covered = (*manifests["model"]["languages"], UNDETERMINED)
    write_page(
        folder,
        "run/report.html",
        **manifests,
        quotes=quotes_posts(settings),
        time_zone=settings.time_zone,
        listed=listed,
        share_chart=charts.bars([names[at] for at in shown], {"share": shares[shown]}, ".1%"),
        time=over_time(totals, names, shown) if len(totals.by_day) else None,
        undated=int(scored - totals.by_day.iloc[:, -1].sum()),
        together=co_occurrence(totals, names, shown),
        foreign=[
            pair for pair in totals.unscored_languages.most_common() if pair[0] not in covered
        ],
        aspects=[
            {**row, **_aspect(at, ties.get_group(row["name"]), topics, totals)}
            for at, row in zip(shown, listed, strict=False)
        ],
        topic_rows=_topic_rows(topics, associations),
        topic_count=len(topics),
        coherence_posts=SAMPLE_POSTS,
        training=_training_curve(manifests["topics"]["runs"]),
    )


def _aspect(
    number: int, ties: pd.DataFrame, topics: pd.DataFrame, totals: Totals
) -> dict[str, Any]:
    surest = totals.examples.get((number, "surest"), [])
    drawn = totals.examples.get((number, "random"), [])
    strongest = ties[ties["kept"]].head(_STRONGEST_TOPICS)
    return {
        **charts.described_cut(ties),
        "topics": strongest.merge(topics, on="topic").to_dict("records"),
        "surest": surest,
        "drawn": [post for post in drawn if all(post.text != other.text for other in surest)],
    }


def _topic_rows(topics: pd.DataFrame, associations: pd.DataFrame) -> list[dict[str, Any]]:
    """In the model's order. Where the page cannot hold them all, the smallest are left out."""
    kept = associations[associations["kept"]].sort_values("within_topic", ascending=False)
    aspects = kept.groupby("topic").head(2).groupby("topic")["aspect"].agg(", ".join)
    rows = topics.assign(
        aspects=topics["topic"].map(aspects.map(shortened)).fillna(""),
        size=topics["tokens"] / topics.groupby("run")["tokens"].transform("sum"),
    ).sort_values("size", ascending=False, kind="stable")
    # Escaping makes a character five bytes at most.
    weights = 5 * (rows["words"].str.len() + rows["aspects"].str.len()) + _ROW_MARKUP_BYTES
    return rows[weights.cumsum() <= _TOPIC_LIST_BYTES].sort_values("topic").to_dict("records")


def _training_curve(runs: Sequence[Manifest]) -> charts.Figure | None:
    series = {}
    for number, run in enumerate(runs):
        if points := run["curve"][:: 1 + len(run["curve"]) // 200]:
            sweeps, values = zip(*points, strict=True)
            series[f"run {number}, {run['topic_count']:,} topics"] = (sweeps, values)
    return charts.lines(series, "sweeps", "log p(w | z) a token") if series else None
