"""`suggest`: a model and posts to a sheet of those most worth labelling."""

import uuid
from collections.abc import Sequence
from typing import NamedTuple

from pyspark.sql import functions as F

from hefspark.corpus.source import PostSource
from hefspark.errors import InputError, OutputError
from hefspark.model.aspect_model import AspectModel
from hefspark.model.explain import TERM_TOPICS, topic_shares
from hefspark.model.in_use import model_folder_of
from hefspark.pipeline.suggest.label_sheet import LabelSheet
from hefspark.pipeline.suggest.picks import choose_posts
from hefspark.settings import Settings
from hefspark.spark.progress import spark_step, step
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import read_manifest
from hefspark.store.output import WORK_FOLDER, Workspace
from hefspark.store.parquet import read_small_table
from hefspark.tables.sheets import check_sheet
from hefspark.text.tokenizer import open_tokenizer

MAX_COUNT = 2000
_DRAWN_POSTS = 20_000  # repeats and other languages leave fewer candidates
_MAX_CHARACTERS = 4000


class Suggested(NamedTuple):
    posts: int
    earlier_rows: int
    labels_left_out: str | None  # the model's label file, if the sheet does not carry it on


def suggest(
    model_folder: Place,
    inputs: Sequence[str],
    labels_file: Place | None,
    out: Place,
    count: int,
    settings: Settings,
) -> Suggested:
    """The sheet also holds the rows of `labels_file`, so that `fit` needs only the newest sheet."""
    folder, target = model_folder_of(model_folder), locate(out)
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"--count cannot be {count}. Ask for 1 to {MAX_COUNT:,} posts a round.")
    check_sheet(target, remedy="It may hold labels: give it to --labels, and name a new file.")
    model, source = AspectModel.load(folder), PostSource.find(inputs, settings)
    if holder := next((place for place in source.named if place.contains(target)), None):
        raise OutputError(f"--out {target} is inside the input {holder}. Name a file elsewhere.")
    open_tokenizer(model.tokenizer)  # a missing dictionary fails here, before Spark starts
    fitted_on = read_manifest(folder, "model")["labels"]["file"]
    sheet = LabelSheet.read(locate(labels_file), settings) if labels_file else LabelSheet()
    seen = sheet.texts or _texts_if_readable(fitted_on, settings)
    drawn = _draw(source, target.parent, settings, len(seen))
    with step("Choosing posts"):
        term_topics = topic_shares(read_small_table(folder / TERM_TOPICS), model.terms)
        picks = choose_posts(model, term_topics, [text for _, text in drawn], seen, count)
    if not picks:
        raise InputError(
            f"No post in {inputs[0]} is both new and in the model's language "
            f"({', '.join(model.languages)}). Give other posts."
        )
    sheet.write(target, [drawn[pick] for pick in picks], model.aspects)
    return Suggested(len(picks), len(sheet.rows), None if labels_file else fitted_on)


def _texts_if_readable(file: str | None, settings: Settings) -> list[str]:
    """A model outlives its label file."""
    try:
        return LabelSheet.read(locate(file), settings).texts if file else []
    except InputError:
        return []


def _draw(
    source: PostSource, beside: Location, settings: Settings, salt: int
) -> list[tuple[str, str]]:
    """The ids and texts of a random sample, retweets last. `salt` gives each round its own."""
    spark, work = source.spark(), beside / f"{WORK_FOLDER}-{uuid.uuid4().hex}"
    try:
        with spark_step(spark, "Drawing candidates"):
            posts = source.read(spark, Workspace("", work, work / "scratch", work))
            order = F.xxhash64("id", F.lit(settings.seed), F.lit(salt))
            text = F.substring("text", 1, _MAX_CHARACTERS).alias("text")
            short = posts.frame.select("id", text, "is_retweet", order.alias("order"))
            rows = short.orderBy("is_retweet", "order").limit(_DRAWN_POSTS).collect()
            posts.finish()
    finally:
        work.delete()
    return [(row["id"], row["text"]) for row in rows]
