"""Find events: who did what on which day, and what the audience thought."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.events.settings import EventSettings
from hefspark.pipeline.summaries import Lines, Manifest, print_summary

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    shared.add_inputs(parser)
    shared.add_out(parser)
    add("--entities", metavar="FILE", help="columns entity and aliases; default: discover them")
    add("--news", action="append", default=[], metavar="INPUT", help="dated news; repeatable")
    add("--labels", metavar="FILE", help="train the detector on columns entity, day and label")
    add("--detector", metavar="DIR", help="use the detector that an earlier --labels run trained")
    add("--lexicon", metavar="FILE", help="more polar words: columns word and polarity")
    shared.add_model(parser, "to give each event its aspect distribution")
    shared.add_aspects(parser, "only posts about any of these")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.pipeline.events import find_events

    names = ("entities", "news", "labels", "detector", "lexicon", "model")
    given = {name: getattr(options, name) for name in names}
    manifest = find_events(options.inputs, options.out, settings, aspects=options.aspect, **given)
    print_summary(options.out, manifest, found=_found(manifest, settings))


def _found(manifest: Manifest, settings: Settings) -> Lines:
    from hefspark.pipeline.screen import one_line

    counts, detector, news = manifest["counts"], manifest["detector"], manifest["news"]
    if counts["no_time"] or counts["other_language"]:
        yield (
            "Unused",
            f"{counts['no_time']:,} with no time, {counts['other_language']:,} in other languages",
        )
    if news:
        unused = news["no_time"] + news["other_language"] + news["rejected"]
        yield (
            "News",
            f"{news['posts']:,} items" + (f"; {unused:,} more are unusable" if unused else ""),
        )
    if absent := manifest["listed_but_absent"]:
        yield (
            "Absent",
            f"no post names {len(absent):,} of the entities, such as {one_line(absent[0])}",
        )
    if detector["labels"]:
        own, shipped = detector["cross_validated"], detector["shipped"]
        yield (
            "Detector",
            f"trained on {detector['snapshots']:,} snapshots, from {detector['labels']:,} labels",
        )
        for name, scores in (("cross-validated", own), ("the shipped one", shipped)):
            yield "", f"{name}: F1 {scores['f1']:.2f}, ROC area {scores['roc_area']:.2f}"
    least = f"{EventSettings.of(settings).min_posts} or more posts on one entity in a day"
    yield "Snapshots", f"{counts['snapshots']:,} with {least}"
    yield "Events", f"{counts['events']:,}, merged from {counts['event_snapshots']:,} snapshots"
    if counts["left_out"]:
        yield "Left out", f"{counts['left_out']:,} weaker snapshots; raise events.max_snapshots"
    if manifest["strongest"]:
        yield "Strongest", one_line(", ".join(manifest["strongest"]))
