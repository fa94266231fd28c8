"""The report of `run`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from typing import NamedTuple

import numpy as np
import pandas as pd

from hefspark.corpus.stored import POSTS
from hefspark.model.aspect_model import ASSOCIATIONS
from hefspark.pipeline.fit import FitResult
from hefspark.pipeline.prepare import PrepareResult
from hefspark.pipeline.run import timeline, totals
from hefspark.pipeline.run.examples import (
    SHOWN_POSTS,
    Example,
    Wanted,
    describe,
    draw_examples,
    handles_of,
)
from hefspark.pipeline.run.peaks import DailyCounts, Span, aspect_counts, find_spans, topic_counts
from hefspark.pipeline.run.result import Peak
from hefspark.pipeline.run.topic_lists import themes, topic_table
from hefspark.pipeline.score import SCORES, ScoreResult
from hefspark.pipeline.topics import TopicsResult
from hefspark.report import charts
from hefspark.report.page import MAX_ASPECTS, Page
from hefspark.report.wording import Wording
from hefspark.scores.filters import Filters
from hefspark.scores.local_rows import LocalRows
from hefspark.scores.measures import NOT_SCORED, Measure, counted_posts
from hefspark.scores.questions import Rows
from hefspark.scores.shares import shares_by
from hefspark.scores.spark_rows import SparkRows
from hefspark.scores.table import Scores
from hefspark.settings import Settings
from hefspark.spark.session import get_spark
from hefspark.store.locations import LocalLocation, Location
from hefspark.store.manifest import content_size
from hefspark.store.parquet import read_small_table
from hefspark.topics.model import TopicModel

_MAX_LOCAL_BYTES = 512 << 20  # of scores that the driver reads by itself
_LEADING_PEAKS, _TOPIC_PEAKS, _POSTS_A_PEAK = 8, 24, 150
_SHARED_WORDS = 2
_STRONGEST_TOPICS = 5
_TOPIC_LIST_BYTES, _ROW_MARKUP_BYTES = 1_500_000, 200


class Stages(NamedTuple):
    corpus: PrepareResult
    topics: TopicsResult
    model: FitResult
    scores: ScoreResult


@dataclass(frozen=True)
class ShownPeak:
    """`chart` is the place of its aspect among the small charts."""

    span: Span
    peak: Peak
    posts: list[Example]
    chart: int | None

    def repeats(self, other: "ShownPeak") -> bool:
        """Whether both are of one topic, or are one happening seen through two subjects."""
        if self.peak.topic is not None and self.peak.topic == other.peak.topic:
            return True
        gap = max(self.span.first - other.span.last, other.span.first - self.span.last)
        return gap <= 7 and len({*self.peak.words} & {*other.peak.words}) >= _SHARED_WORDS


class ShownAspect(NamedTuple):
    name: str
    share: float
    topics: list[dict]
    cut: dict
    surest: list[Example]
    drawn: list[Example]


def write_run_report(folder: Location, stages: Stages, settings: Settings) -> list[Peak]:
    """Write the report of the scores in `folder`, and return the peaks that it leads with."""
    page, topics = Page("run/report.html", settings), TopicModel.load(stages.topics.folder)
    _ = page.wording
    every_post, corpus = _open_scores(folder, stages, settings)
    scores, left_out = counted_posts(every_post, Filters())
    unscored = left_out.pop(NOT_SCORED, 0)
    measure, topic_count = Measure.of_aspects(scores), topics.runs[0].spec.topic_count
    overall, names = shares_by(scores, [], measure), list(map(_.name, scores.aspects))
    counted = int(overall.posts.sum())
    common = {"stages": stages, "left_out": left_out, "counted": counted, "unscored": unscored}
    if not counted:
        page.write(folder, **common)
        return []

    by_author = bool(overall.authors[0] >= timeline.MANY_AUTHORS)
    share, low, high = (x[:, 0] for x in (overall.share, *overall.interval(by_author=by_author)))
    order = np.argsort(-share, kind="stable").tolist()
    shown = order[:MAX_ASPECTS]
    charted, labels = (
        Measure.of_aspects(scores, [scores.aspects[at] for at in shown]),
        [names[at] for at in shown],
    )
    sums, daily = totals.add_totals(scores, measure, topic_count), aspect_counts(scores, charted)
    together, topic_rows = sums.together[np.ix_(shown, shown)], topic_table(topics, sums.by_topic)
    ties = read_small_table(stages.model.folder / ASSOCIATIONS).to_pandas().query("run == 0")

    peaks, examples = _peaks_and_examples(scores, measure, shown, daily, topics, settings.seed)
    leading = _leading(peaks)
    quoted = [*(found.posts for found in peaks), *(posts for pair in examples for posts in pair)]
    levels = (
        timeline.levels(scores, charted, daily.days, by_author=by_author)
        if len(daily.days) > 1
        else []
    )
    page.write(
        folder,
        **common,
        time_zone=settings.time_zone,
        span=daily.days[[0, -1]].astype("datetime64[D]") if len(daily.days) else None,
        undated=counted - int(daily.posts[0].sum()),
        by_author=by_author,
        leading=leading,
        handles=handles_of([post for posts in quoted for post in posts], corpus),
        peaks=peaks,
        listed=[
            {"name": names[at], "share": share[at], "low": low[at], "high": high[at]}
            | {"posts": sums.together[at, at]}
            for at in order
        ],
        share_chart=charts.bars(labels, {"": share[shown]}, ".1%"),
        timeline=_timeline(levels, peaks, _),
        script=(resources.files(__package__) / "report.js").read_text("utf-8"),
        hours=totals.rhythm(sums.by_hour, names, shown, _),
        weekdays=totals.rhythm(sums.by_weekday, names, shown, _),
        overlap=totals.overlap(together, labels),
        pairs=totals.pairs_above_chance(together, labels, counted),
        aspects=[
            _aspect(
                names[at],
                share[at],
                ties[ties["aspect"] == scores.aspects[at]],
                topic_rows,
                posts,
                _,
            )
            for at, posts in zip(shown, examples, strict=True)
        ],
        themes=themes(topics, sums.by_topic),
        topic_rows=_listed_topics(topic_rows, ties, _),
        topic_count=topic_count,
        training=_training_curve(stages.topics, _),
    )
    return [shown_peak.peak for shown_peak in leading]


def _open_scores(folder: Location, stages: Stages, settings: Settings) -> tuple[Scores, Rows]:
    """Open the scores and the corpus, on Spark unless they are small."""
    table = folder / SCORES
    if isinstance(table, LocalLocation) and content_size(folder, SCORES) <= _MAX_LOCAL_BYTES:
        rows: Rows = LocalRows.open_beside(table)
    else:
        rows = SparkRows.open(get_spark(settings), table)
    corpus = rows.open_beside(stages.corpus.folder / POSTS)
    # Scores may be stored without these, and the page still needs their words and authors.
    if lacking := [name for name in ("text", "user_id") if name not in rows.columns]:
        rows = rows.joined(corpus, lacking)
    return Scores(rows, stages.scores.aspects, settings.time_zone, rows.columns), corpus


def _peaks_and_examples(
    scores: Scores,
    measure: Measure,
    shown: Sequence[int],
    daily: DailyCounts,
    topics: TopicModel,
    seed: int,
) -> tuple[list[ShownPeak], list[tuple[list[Example], list[Example]]]]:
    """Find the peaks, strongest first, and each shown aspect's surest and random posts."""
    of_aspects, by_topic = find_spans(daily), topic_counts(scores, topics.runs[0].spec.topic_count)
    spans = [*of_aspects, *find_spans(by_topic)[:_TOPIC_PEAKS]]
    wanted = [
        Wanted(shown[span.subject], _POSTS_A_PEAK, False, (span.first, span.last))
        if at < len(of_aspects)
        else Wanted(span.subject, _POSTS_A_PEAK, True, (span.first, span.last))
        for at, span in enumerate(spans)
    ]
    plain = [Wanted(at, SHOWN_POSTS, surest=surest) for at in shown for surest in (True, False)]
    drawn, peaks = draw_examples(scores, measure, [*plain, *wanted], seed), []
    for span, wish, posts in zip(spans, wanted, drawn[len(plain) :], strict=True):
        words, quoted = describe(posts, topics)
        peak = Peak(
            aspect=None if wish.is_topic else scores.aspects[wish.subject],
            topic=wish.subject if wish.is_topic else None,
            first_day=str(np.datetime64(span.first, "D")),
            last_day=str(np.datetime64(span.last, "D")),
            share=span.share,
            usual_share=span.usual_share,
            posts=span.posts,
            words=words,
        )
        peaks.append(ShownPeak(span, peak, quoted, None if wish.is_topic else span.subject))
    examples = list(zip(drawn[: len(plain) : 2], drawn[1 : len(plain) : 2], strict=True))
    return sorted(peaks, key=lambda found: -found.span.strength), examples


def _leading(peaks: Sequence[ShownPeak]) -> list[ShownPeak]:
    """The strongest few happenings, those of aspects first. Each is listed once."""
    named = [found for found in peaks if found.peak.words and found.peak.aspect != "Other"]
    distinct: list[ShownPeak] = []
    for found in sorted(named, key=lambda found: not found.peak.aspect):
        if not any(map(found.repeats, distinct)):
            distinct.append(found)
    of_aspects = [found for found in distinct if found.peak.aspect]
    of_topics = distinct[len(of_aspects) :]
    room = _LEADING_PEAKS - min(len(of_topics), _LEADING_PEAKS // 2)
    return [*of_aspects[:room], *of_topics][:_LEADING_PEAKS]


def _timeline(
    levels: Sequence[timeline.Level], peaks: Sequence[ShownPeak], _: Wording
) -> dict | None:
    """What report.js draws from."""
    marks = [
        {"chart": found.chart, "first": found.span.first, "last": found.span.last}
        | {"words": charts.label(" ".join(found.peak.words[:4]))}
        for found in peaks
    ]
    return (
        {
            "levels": [level._asdict() for level in levels],
            "peaks": marks,
            "units": {level.unit: _("By {unit}", unit=_.name(level.unit)) for level in levels},
            "posts": _("posts"),
            "axis": charts.date_axis([]),
        }
        if levels
        else None
    )


def _aspect(
    name: str,
    share: float,
    ties: pd.DataFrame,
    topics: pd.DataFrame,
    examples: tuple[list[Example], list[Example]],
    _: Wording,
) -> ShownAspect:
    ties, (surest, drawn) = ties.sort_values("rank"), examples
    strongest = ties[ties["kept"]].head(_STRONGEST_TOPICS).merge(topics, on="topic")
    drawn = [post for post in drawn if all(post.text != other.text for other in surest)]
    return ShownAspect(
        name, share, strongest.to_dict("records"), charts.described_cut(ties, _), surest, drawn
    )


def _listed_topics(topics: pd.DataFrame, ties: pd.DataFrame, _: Wording) -> list[dict]:
    """Largest first, each with every aspect that keeps it, for as many as the page can hold."""
    kept = ties[ties["kept"]].sort_values("within_topic", ascending=False)
    aspects = kept["aspect"].map(_.name).groupby(kept["topic"]).agg(", ".join)
    rows = topics.assign(aspects=topics["topic"].map(aspects).fillna(""))
    rows = rows.sort_values("share", ascending=False, kind="stable")
    # Escaping makes a character five bytes at most.
    weights = 5 * (rows["words"].str.len() + rows["aspects"].str.len()) + _ROW_MARKUP_BYTES
    return rows[weights.cumsum() <= _TOPIC_LIST_BYTES].to_dict("records")


def _training_curve(topics: TopicsResult, _: Wording) -> charts.Figure | None:
    series = {}
    for number, run in enumerate(topics.runs, 1):
        if points := run.curve[:: 1 + len(run.curve) // 200]:
            sweeps, values = zip(*points, strict=True)
            series[_("run {run}: {topics:,} topics", run=number, topics=run.topic_count)] = (
                sweeps,
                values,
            )
    return charts.lines(series, _("passes over the posts"), _("fit")) if series else None
