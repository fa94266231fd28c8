"""`mood`: posts to their moods, and to mood scores over time."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from hefspark.corpus.periods import Calendar
from hefspark.corpus.source import PostInput
from hefspark.errors import InputError
from hefspark.model.columns import column_name
from hefspark.pipeline.analysis import AnalysedPosts, Analysis
from hefspark.pipeline.mood.columns import with_moods, with_tags
from hefspark.pipeline.mood.label_file import read_mood_labels
from hefspark.pipeline.mood.lexicon import MOODS, load_lexicon
from hefspark.pipeline.mood.measure import Moods, measure_moods
from hefspark.pipeline.mood.report import write_mood_page
from hefspark.pipeline.mood.result import Learned, MoodResult, Peak
from hefspark.pipeline.mood.settings import DECLARED, LABELS, LEXICON, MoodSettings
from hefspark.pipeline.mood.taggers import LearnedTagger, LexiconTagger, Tagger, shipped_version
from hefspark.pipeline.mood.training import learn_from_labels
from hefspark.pipeline.period_tables import write_frame, write_with_examples
from hefspark.scores.filters import Filters
from hefspark.scores.names import chosen_names
from hefspark.settings import Settings
from hefspark.spark.batches import column
from hefspark.spark.progress import spark_step, step
from hefspark.store.locations import Location, Place
from hefspark.store.parquet import stored, write_table
from hefspark.tables import TableInput
from hefspark.text.language import SUPPORTED, UNDETERMINED

__all__ = ["MOODS", "MoodResult", "mood", "with_moods"]

_POST_COLUMNS = ("id", "text", "created_at", "has_time", "user_id", "lang", "kind")


def mood(
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    lexicon: TableInput | None = None,
    labels: TableInput | None = None,
    model: Place | None = None,
    aspects: Sequence[str] = (),
    filters: Filters | None = None,
) -> MoodResult:
    """Tell the moods of each post, measure them over time, and find their peaks."""
    settings = settings or Settings()
    own = MoodSettings.of(settings)
    method = own.method or ("learned" if lexicon is None else "lexicon")
    if (labels if method == "lexicon" else lexicon) is not None:
        raise InputError("--labels teaches the learned method, and --lexicon replaces it. Use one.")
    entries = load_lexicon(lexicon, settings) if method == "lexicon" else None
    labelled = None if labels is None else read_mood_labels(labels, settings)
    known = entries.moods if entries else labelled.moods if labelled else MOODS
    moods = tuple(chosen_names(own.moods, known, "mood.moods", "a mood here")) or known
    analysis = Analysis.of(inputs, settings, model, aspects, filters)
    calendar = Calendar(own.period, settings.time_zone)
    # A user's own words or labels may be in any language that they ask for.
    asked = () if lexicon is None and labels is None else analysis.filters.languages
    is_covered = [*SUPPORTED, UNDETERMINED, *asked]

    def write(analysed: AnalysedPosts) -> MoodResult:
        tagger: Tagger = (
            LexiconTagger(entries, analysis.tokenizer) if entries else LearnedTagger(moods)
        )
        learned, folder = None, analysed.workspace.staging
        if labelled:
            with step("Learning from the labels"):
                tagger, f1 = learn_from_labels(labelled, moods, analysis.model)
            learned = Learned(posts=len(labelled.texts), f1=f1)
        with spark_step(analysed.spark, "Measuring moods"):
            kept = [*dict.fromkeys([*_POST_COLUMNS, *analysed.kept_columns])]
            needed = dict.fromkeys([*kept, "screen_name", "terms"])
            tagged = with_tags(analysed.posts.select(*map(column, needed)), tagger)
            tagged = tagged.withColumn(
                "moods", F.when(F.col("lang").isin(is_covered), F.col("moods"))
            )
            tagged = stored(tagged, analysed.workspace.scratch / "moods")
            found = measure_moods(tagged, moods, settings, has_own_words=lexicon is not None)
            _write_posts(
                tagged, [n for n in kept if n not in settings.scores.hidden], moods, folder
            )
        _write_tables(found, calendar, folder, settings)
        highest = found.peaks.drop_duplicates("mood")
        highest = highest.assign(period=calendar.names(highest["period"]))
        matches = found.series.groupby("mood", sort=False)["matches"].sum()
        result = MoodResult(
            filters=str(analysis.filters),
            method=method,
            moods=moods,
            learned=learned,
            period=calendar.unit,
            time_zone=calendar.time_zone,
            span=calendar.span(found.series["period"]),
            counts=found.counts,
            moods_left_out=entries.left_out if entries else (),
            shares=(matches / found.counts.posts).to_dict(),
            highest=[Peak.model_validate(row) for row in highest.to_dict("records")],
            set_aside=len(found.set_aside),
        )
        write_mood_page(folder, found, result, settings)
        return result

    files = {LEXICON: lexicon, LABELS: labels}
    return analysis.run(
        DECLARED, MoodResult, "mood", out, write, files=files, cache_key=shipped_version()
    )


def _write_posts(
    tagged: DataFrame, kept: list[str], moods: Sequence[str], folder: Location
) -> None:
    shows = {column_name(m): F.array_contains("moods", m).cast("float") for m in moods}
    others = [column(name) for name in kept[1:] if name.lower() not in ("moods", *shows)]
    write_table(tagged.select("id", "moods", *others).withColumns(shows), folder / "posts")


def _write_tables(found: Moods, calendar: Calendar, folder: Location, settings: Settings) -> None:
    points = pd.DataFrame(found.projection.points, columns=["first", "second"])
    points.insert(0, "period", found.series["period"].unique())
    for name, table in {
        "series": found.series,
        "projection": points,
        "set_aside": found.set_aside,
    }.items():
        write_frame(calendar.dated(table), folder / name)
    write_frame(found.words, folder / "words")
    write_with_examples(calendar.dated(found.peaks), ["period", "mood"], folder, "peaks", settings)
