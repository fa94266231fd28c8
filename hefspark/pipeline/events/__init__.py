"""`events`: what happened to whom, and what the audience thought."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.errors import InputError
from hefspark.pipeline.analysis import AnalysedPosts, Analysis
from hefspark.pipeline.events import detector as trees
from hefspark.pipeline.events import side_files
from hefspark.pipeline.events.features import FEATURES
from hefspark.pipeline.events.job import Job, Snapshots, require_both_labels
from hefspark.pipeline.events.merge import description, merge, ranked
from hefspark.pipeline.events.report import write_events_report
from hefspark.pipeline.events.settings import EventSettings
from hefspark.pipeline.events.snapshots import KEY, dated_posts
from hefspark.pipeline.events.stored import EVENT_SCHEMA, EVENTS, LABELLED, SNAPSHOTS
from hefspark.report.page import masked
from hefspark.scores.key import ScoreKey
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import Manifest, read_manifest
from hefspark.store.parquet import read_small_table, write_small_table, write_table

_SUMMARISED = 5


def find_events(
    inputs: Sequence[str],
    out: Place,
    settings: Settings,
    *,
    entities: Place | None = None,
    news: Sequence[str] = (),
    labels: Place | None = None,
    detector: Place | None = None,
    lexicon: Place | None = None,
    model: Place | None = None,
    aspects: Sequence[str] = (),
) -> Manifest:
    """Write `events/`, `snapshots/` and `report.html`. The keywords are the command's options."""
    if labels and detector:
        raise InputError("--labels trains a detector and --detector names one. Give one of them.")
    analysis = Analysis.of(inputs, settings, model, aspects)
    run = _Run(
        analysis,
        replace(Analysis.of(news, settings), tokenizer=analysis.tokenizer) if news else None,
        side_files.read_entities(locate(entities), settings) if entities else {},
        side_files.read_polar_words(locate(lexicon), settings) if lexicon else {},
        side_files.read_labels(locate(labels), settings) if labels else [],
        _stored_detector(locate(detector)) if detector else trees.shipped_snapshots(),
        "own" if labels or detector else "shipped",
    )
    if labels:
        require_both_labels([label for *_, label in run.labels], f"{labels} has")
    cache_key = (
        [EventSettings.of(settings).model_dump(), run.aliases, run.own_words, run.labels],
        [run.training.to_csv(), run.news and run.news.source.cache_key],
    )
    files = [locate(file) for file in (entities, labels, detector, lexicon, *news) if file]
    return analysis.produce("events", out, run.write, cache_key, files)


def _stored_detector(folder: Location) -> pd.DataFrame:
    if LABELLED not in read_manifest(folder, "events")["contents"]:
        raise InputError(f"{folder} has no detector. Give a folder that `events --labels` wrote.")
    return read_small_table(folder / LABELLED).to_pandas()


@dataclass(frozen=True)
class _Run:
    analysis: Analysis
    news: Analysis | None
    aliases: dict[str, str]
    own_words: dict[str, int]
    labels: list[tuple[str, date, int]]
    training: pd.DataFrame
    detector_kind: str

    @property
    def settings(self) -> Settings:
        return self.analysis.source.settings

    @property
    def aspects(self) -> list[str]:
        return self.analysis.model.aspects if self.analysis.model else []

    def write(self, analysed: AnalysedPosts) -> dict[str, Any]:
        settings, staging = self.settings, analysed.workspace.staging
        job = Job(self.analysis.tokenizer, settings, analysed.workspace.scratch / "events")
        posts, posts_a_day, counts = self._dated(analysed.posts, "post", self.aspects)
        news, news_details = self._news(analysed)
        found = job.snapshots(posts, posts_a_day, news, self.aliases, self.own_words)
        with spark_step(analysed.spark, "Detecting and merging events"):
            detector, detector_details = self._detector(job, found, staging)
            scored = job.scored(found.described, detector)
            likely = scored.filter(F.col("probability") >= EventSettings.of(settings).threshold)
            strongest = likely.drop(*FEATURES).orderBy(F.desc("strength"), *KEY)
            rows = strongest.limit(EventSettings.of(settings).max_snapshots).collect()
            merged = ranked(merge(row.asDict(recursive=True) for row in rows))
            numbers = {
                (snapshot["entity"], snapshot["period"]): number
                for number, (_, members) in enumerate(merged, 1)
                for snapshot in members
            }
            membership = job.keyed(scored, numbers, "event")
            totals = self._totals(found.mentions.join(membership, KEY))
            events = [
                {**description(members), **totals[number], "strength": strength}
                for number, (strength, members) in enumerate(merged, 1)
            ]
            self._write_tables(events, scored.join(membership, KEY, "left"), staging)
            counts |= {"snapshots": scored.count(), "events": len(events)}
            counts |= {"event_snapshots": len(rows), "left_out": likely.count() - len(rows)}
        details = {
            "counts": counts,
            "days": [str(min(posts_a_day)), str(max(posts_a_day))],
            "detector": detector_details,
            "news": news_details,
            "listed": len(set(self.aliases.values())),
            "listed_but_absent": sorted(set(self.aliases.values()) - found.named),
            "strongest": [f"{e['entity']} {e['period']}" for e in events[:_SUMMARISED]],
        }
        write_events_report(staging, events, posts_a_day, details, settings)
        return details

    def _dated(
        self, posts: DataFrame, what: str, aspects: Sequence[str] = ()
    ) -> tuple[DataFrame, dict[date, int], dict[str, int]]:
        """The posts that can be used, their number each day, and the account of the rest."""
        smoothing = self.analysis.model.smoothing if self.analysis.model else 0
        key = ScoreKey(aspects, smoothing, self.settings.time_zone)
        shares = [key.share(aspect).alias(f"share_{at}") for at, aspect in enumerate(aspects)]
        everything, timed = posts.agg(F.count("*"), F.count("created_at")).collect()[0]
        if not timed:
            raise InputError(
                f"No {what} has a time, and events are found day by day. Add a column "
                "`created_at`, or name yours with --set input.columns.created_at=COLUMN."
            )
        dated = dated_posts(posts, key.time_zone, shares)
        posts_a_day: dict[date, int] = dict(dated.groupBy("period").count().collect())
        if not posts_a_day:
            raise InputError(
                f"No {what} with a time is in English or Japanese. Give some that are."
            )
        used = sum(posts_a_day.values())
        counts = {"posts": used, "no_time": everything - timed, "other_language": timed - used}
        return dated, posts_a_day, counts

    def _news(self, analysed: AnalysedPosts) -> tuple[DataFrame | None, dict[str, Any] | None]:
        if self.news is None:
            return None, None
        aside = analysed.workspace.scratch / "news"
        read, account = self.news.read(replace(analysed.workspace, staging=aside, scratch=aside))
        news, _, counts = self._dated(read.posts, "news item")
        return news, {**counts, "rejected": account["rejected"]}

    def _detector(
        self, job: Job, found: Snapshots, staging: Location
    ) -> tuple[trees.Detector, dict[str, Any]]:
        events, seed, training = EventSettings.of(self.settings), self.settings.seed, self.training
        features = trees.FEATURE_SETS[events.features]
        detector, details = trees.Detector.fit(training, features, seed), {}
        if self.labels:
            training = job.labelled(found, self.labels)
            write_small_table(pa.Table.from_pandas(training), staging / LABELLED)
            rivals = {
                "cross_validated": trees.out_of_fold(training, features, seed),
                "shipped": detector.probabilities(training),
            }
            details = {
                n: trees.measures(training.label, p, events.threshold) for n, p in rivals.items()
            }
            detector = trees.Detector.fit(training, features, seed)
        counts = {"snapshots": len(training), "labels": len(self.labels)}
        return detector, {"kind": self.detector_kind, **counts, **details}

    def _totals(self, members: DataFrame) -> dict[int, dict[str, Any]]:
        """Each event's number of posts and their mean aspect shares. These are not sampled."""
        shares = [f"share_{at}" for at in range(len(self.aspects))]
        posts = members.select("event", "id", *shares).distinct()
        totals = {}
        for event, count, *means in (
            posts.groupBy("event").agg(F.count("*"), *map(F.avg, shares)).collect()
        ):
            known = [
                (a, mean) for a, mean in zip(self.aspects, means, strict=True) if mean is not None
            ]
            ranked = [
                {"aspect": a, "share": s} for a, s in sorted(known, key=lambda pair: -pair[1])
            ]
            aspect = ranked[0]["aspect"] if ranked else None
            totals[event] = {
                "event": event,
                "posts": count,
                "aspect": aspect,
                "aspect_shares": ranked or None,
            }
        return totals

    def _write_tables(
        self, events: list[dict[str, Any]], snapshots: DataFrame, staging: Location
    ) -> None:
        if not self.settings.scores.text_and_author:
            no_text = F.lit(None).cast("string")
            ids_only = F.transform("examples", lambda post: post.withField("text", no_text))
            snapshots = snapshots.withColumn("examples", ids_only)
            for event in events:
                event["examples"] = [{"id": post["id"]} for post in event["examples"]]
                for kind, part in (("actions", "object"), ("opinions", "phrase")):
                    event[kind] = [{**said, part: masked(said[part])} for said in event[kind]]
        write_small_table(pa.Table.from_pylist(events, EVENT_SCHEMA), staging / EVENTS)
        counts = ("probability", "event", "strength", "posts", "voices", "usual")
        lists = ("main_entities", "by_aboutness", "by_tfidf", "examples")
        write_table(snapshots.select(*KEY, *counts, *lists, *FEATURES), staging / SNAPSHOTS)
