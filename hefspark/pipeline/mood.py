"""`mood`: posts to mood scores over time."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from hefspark.pipeline.analysis import Analysis, Material
from hefspark.pipeline.trend_tables import write_frame, write_with_examples
from hefspark.report.mood import write_mood_page
from hefspark.runtime.manifest import Manifest
from hefspark.runtime.progress import spark_step
from hefspark.runtime.storage import Place, locate
from hefspark.settings import Settings
from hefspark.trends.calendar import Calendar
from hefspark.trends.lexicon import load_lexicon
from hefspark.trends.mood import measure_moods


def mood(
    inputs: Sequence[str],
    out: Place,
    settings: Settings,
    *,
    lexicon: Place | None = None,
    model: Place | None = None,
    aspects: Sequence[str] = (),
) -> Manifest:
    """Write `series`, `peaks`, `examples`, `words`, `projection` and the report."""
    file = None if lexicon is None else locate(lexicon)
    entries = load_lexicon(file, settings)
    analysis = Analysis.of(inputs, settings, model, aspects)
    calendar = Calendar(settings.mood.period, settings.time_zone)

    def write(material: Material) -> dict[str, Any]:
        with spark_step(material.spark, "Measuring moods"):
            found = measure_moods(material.posts, entries, analysis.tokenizer, settings)
        folder, periods = material.workspace.staging, found.series["period"].unique()
        points = pd.DataFrame(found.projection.points, columns=["first", "second"])
        points.insert(0, "period", periods)
        write_frame(calendar.dated(found.series), folder / "series")
        write_frame(calendar.dated(points), folder / "projection")
        write_frame(found.words, folder / "words")
        peaks = calendar.dated(found.peaks)
        write_with_examples(peaks, ["period", "mood"], folder, "peaks", settings)
        highest = found.peaks.drop_duplicates("mood")[["period", "mood", "score", "name"]]
        details = {
            "counts": {**found.counts, "periods": len(periods)},
            "span": calendar.span(periods),
            "lexicon": {"entries": len(entries.terms), "moods_left_out": entries.left_out},
            "shares": {
                name: rows["matches"].sum() / found.counts["posts"]
                for name, rows in found.series.groupby("mood", sort=False)
            },
            "highest": highest.assign(period=calendar.names(highest["period"])).to_dict("records"),
        }
        write_mood_page(folder, found, details, analysis.aspects, settings)
        return details

    causes = (asdict(entries), settings.mood.model_dump())
    return analysis.produce("mood", out, write, causes, [file] if file else [])
