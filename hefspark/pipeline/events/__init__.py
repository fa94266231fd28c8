"""`events`: what happened to whom, and what the audience thought."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.source import PostInput
from hefspark.errors import InputError
from hefspark.pipeline.analysis import AnalysedPosts, Analysis
from hefspark.pipeline.author_words import author_words
from hefspark.pipeline.events import side_files
from hefspark.pipeline.events.collector import collector_paused
from hefspark.pipeline.events.detector import (
    FEATURE_SETS,
    Detector,
    measures,
    out_of_fold,
    shipped_snapshots,
    stored_snapshots,
)
from hefspark.pipeline.events.event import Event, Totals, describe_event
from hefspark.pipeline.events.features import COUNTED, FEATURES
from hefspark.pipeline.events.job import DatedPosts, Job, Snapshots
from hefspark.pipeline.events.merge import Snapshot, merge, ranked
from hefspark.pipeline.events.report import write_events_page
from hefspark.pipeline.events.result import DetectorAccount, EventCounts, EventsResult, NewsCounts
from hefspark.pipeline.events.settings import DECLARED, ENTITIES, LABELS, LEXICON, EventSettings
from hefspark.pipeline.events.snapshots import KEY
from hefspark.pipeline.events.stored import EVENT_SCHEMA, EVENTS, LABELLED, SNAPSHOTS
from hefspark.pipeline.events.totals import count_totals
from hefspark.pipeline.news import read_news, with_news
from hefspark.scores.filters import Filters
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Location, Place, locate
from hefspark.store.parquet import write_small_table, write_table
from hefspark.tables import TableInput

__all__ = ["events", "find_events"]

_SUMMARISED = 5


def events(
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    entities: TableInput | None = None,
    news: PostInput | None = None,
    labels: TableInput | None = None,
    detector: Place | None = None,
    lexicon: TableInput | None = None,
    model: Place | None = None,
    aspects: Sequence[str] = (),
    filters: Filters | None = None,
) -> EventsResult:
    """Find the events in dated posts, with who did what and how people reacted."""
    settings = settings or Settings()
    if labels is not None and detector is not None:
        raise InputError("--labels trains a detector and --detector names one. Give one of them.")
    analysis, press = with_news(Analysis.of(inputs, settings, model, aspects, filters), news)
    run = _Run(
        analysis,
        replace(press, model=None) if press else None,
        {} if entities is None else side_files.read_entities(entities, settings),
        {} if lexicon is None else side_files.read_polar_words(lexicon, settings),
        [] if labels is None else side_files.read_labels(labels, settings),
        shipped_snapshots() if detector is None else stored_snapshots(locate(detector)),
        is_shipped=labels is None and detector is None,
    )
    read_from = [*analysis.read_from, *([locate(detector)] if detector else ())]
    return replace(analysis, read_from=read_from).run(
        DECLARED,
        EventsResult,
        "events",
        out,
        run.write,
        files={ENTITIES: entities, LABELS: labels, LEXICON: lexicon},
        cache_key=(run.training.to_csv(), press and press.source.cache_key),
    )


find_events = events


@dataclass(frozen=True)
class _Run:
    analysis: Analysis
    news: Analysis | None
    aliases: dict[str, str]
    own_words: dict[str, int]
    labels: list[side_files.Label]
    training: pd.DataFrame
    is_shipped: bool

    @property
    def settings(self) -> Settings:
        return self.analysis.source.settings

    def write(self, analysed: AnalysedPosts) -> EventsResult:
        settings, own, space = self.settings, EventSettings.of(self.settings), analysed.workspace
        posts = DatedPosts.of(analysed.posts, settings.time_zone, "post")
        job = Job(posts, self.analysis.tokenizer, settings, space.scratch / "events")
        news, news_counts = self._news(analysed)
        # A detector of the user's own may find events that counts give no hint of.
        screen = Detector.fit(self.training, COUNTED, settings.seed) if self.is_shipped else None
        found = job.snapshots(news, self.aliases, self.own_words, screen)
        with spark_step(analysed.spark, "Detecting and merging events"), collector_paused():
            detector, detector_account = self._detector(job, found, space.staging)
            scored = job.scored(found, detector)
            is_likely = F.col("probability") >= own.threshold
            strongest = scored.filter(is_likely).orderBy(F.desc("strength"), *KEY)
            rows = strongest.select(*Snapshot._fields).limit(own.max_snapshots).collect()
            hidden = author_words((term for row in rows for term in row.key_terms), posts.frame)
            shown = (Snapshot._make(row).without_terms(hidden) for row in rows)
            merged = merge(shown, posts.days.is_sparse)
            snapshots, likely = scored.agg(F.count("*"), F.count_if(is_likely)).collect()[0]
        with spark_step(analysed.spark, "Measuring reactions"), collector_paused():
            aspects = self.analysis.model.aspects if self.analysis.model else []
            totals, usual = count_totals(job, found.mentions, merged, aspects)
            order = ranked(merged, {key: own_totals.posts for key, own_totals in totals.items()})
            described = [
                describe_event(
                    rank, strength, members, Totals.of(totals[m.key] for m in members), usual
                )
                for rank, (strength, members) in enumerate(order, 1)
            ]
            ranks = {m.key: rank for rank, (_, members) in enumerate(order, 1) for m in members}
            self._write_tables(
                described, scored.join(job.keyed(ranks, "event"), KEY, "left"), space.staging
            )
        result = EventsResult(
            counts=EventCounts(
                **dict(posts.counts),
                snapshots=snapshots,
                events=len(described),
                event_snapshots=len(rows),
                left_out=likely - len(rows),
            ),
            days=(posts.days.names[0], posts.days.names[-1]),
            detector=detector_account,
            news=news_counts,
            listed=len(set(self.aliases.values())),
            listed_but_absent=sorted(set(self.aliases.values()) - found.named),
            strongest=[f"{one.entity} {one.period}" for one in described[:_SUMMARISED]],
            usual_moods=usual.mood_shares,
        )
        write_events_page(space.staging, described, posts.days, result, settings)
        return result

    def _news(self, analysed: AnalysedPosts) -> tuple[DatedPosts | None, NewsCounts | None]:
        if self.news is None:
            return None, None
        items, account = read_news(self.news, analysed.workspace)
        news = DatedPosts.of(items, self.settings.time_zone, "news item")
        return news, NewsCounts(**dict(news.counts), rejected=account.rejected)

    def _detector(
        self, job: Job, found: Snapshots, staging: Location
    ) -> tuple[Detector, DetectorAccount]:
        """Fit the detector. With labels, store it and set it against the shipped one."""
        features, seed = FEATURE_SETS[job.own.features], self.settings.seed
        given = Detector.fit(self.training, features, seed)
        if not self.labels:
            kind = "shipped" if self.is_shipped else "own"
            return given, DetectorAccount(kind=kind, snapshots=len(self.training))
        table, threshold = job.labelled(found, self.labels), job.own.threshold
        write_small_table(pa.Table.from_pandas(table), staging / LABELLED)
        return Detector.fit(table, features, seed), DetectorAccount(
            kind="own",
            snapshots=len(table),
            labels=len(self.labels),
            cross_validated=measures(table.label, out_of_fold(table, features, seed), threshold),
            shipped=measures(table.label, given.probabilities(table), threshold),
        )

    def _write_tables(self, found: list[Event], snapshots: DataFrame, staging: Location) -> None:
        if not self.settings.scores.text_and_author:
            no_text = F.lit(None).cast("string")
            ids_only = F.transform("examples", lambda post: post.withField("text", no_text))
            snapshots = snapshots.withColumn("examples", ids_only)
            found = [one._replace(examples=[(at, None) for at, _ in one.examples]) for one in found]
        rows = [one._asdict() for one in found]
        write_small_table(pa.Table.from_pylist(rows, EVENT_SCHEMA), staging / EVENTS)
        counts = ("probability", "event", "strength", "posts", "voices", "usual")
        lists = ("main_entities", "by_aboutness", "by_tfidf", "examples")
        write_table(snapshots.select(*KEY, *counts, *lists, *FEATURES), staging / SNAPSHOTS)
