"""`mood`: posts to mood scores over time."""

from collections.abc import Sequence

import pandas as pd

from hefspark.corpus.periods import Calendar
from hefspark.corpus.source import PostInput
from hefspark.pipeline.analysis import AnalysedPosts, Analysis
from hefspark.pipeline.mood.lexicon import MOODS, load_lexicon
from hefspark.pipeline.mood.measure import measure_moods, with_moods
from hefspark.pipeline.mood.report import write_mood_page
from hefspark.pipeline.mood.result import MoodCounts, MoodResult, Peak
from hefspark.pipeline.mood.settings import DECLARED, LEXICON, MoodSettings
from hefspark.pipeline.period_tables import write_frame, write_with_examples
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step
from hefspark.store.locations import Place, locate

__all__ = ["MOODS", "MoodResult", "mood", "with_moods"]


def mood(
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    lexicon: Place | None = None,
    model: Place | None = None,
    aspects: Sequence[str] = (),
) -> MoodResult:
    """Measure the moods of posts over time, and find their peaks."""
    settings = settings or Settings()
    file = None if lexicon is None else locate(lexicon)
    entries = load_lexicon(file, settings)
    analysis = Analysis.of(inputs, settings, model, aspects)
    calendar = Calendar(MoodSettings.of(settings).period, settings.time_zone)

    def write(analysed: AnalysedPosts) -> MoodResult:
        with spark_step(analysed.spark, "Measuring moods"):
            found = measure_moods(analysed.posts, entries, analysis.tokenizer, settings)
        folder, periods = analysed.workspace.staging, found.series["period"].unique()
        points = pd.DataFrame(found.projection.points, columns=["first", "second"])
        points.insert(0, "period", periods)
        write_frame(calendar.dated(found.series), folder / "series")
        write_frame(calendar.dated(points), folder / "projection")
        write_frame(found.words, folder / "words")
        peaks = calendar.dated(found.peaks)
        write_with_examples(peaks, ["period", "mood"], folder, "peaks", settings)
        highest = found.peaks.drop_duplicates("mood")[["period", "mood", "score", "name"]]
        result = MoodResult(
            period=calendar.unit,
            time_zone=calendar.time_zone,
            span=calendar.span(periods),
            counts=MoodCounts(**found.counts, periods=len(periods)),
            moods_left_out=entries.left_out,
            shares={
                name: rows["matches"].sum() / found.counts["posts"]
                for name, rows in found.series.groupby("mood", sort=False)
            },
            highest=[
                Peak(**row)
                for row in highest.assign(period=calendar.names(highest["period"])).to_dict(
                    "records"
                )
            ],
        )
        write_mood_page(folder, found, result, analysis.aspects, settings)
        return result

    return analysis.run(DECLARED, MoodResult, "mood", out, write, files={LEXICON: lexicon})
