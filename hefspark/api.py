"""The four stages as `hefspark` offers them. A DataFrame gives a DataFrame; paths give a result."""

from __future__ import annotations

import pandas as pd
from pyspark.sql import DataFrame

from hefspark.corpus.days import Days
from hefspark.corpus.readers import conform
from hefspark.corpus.source import PostInput
from hefspark.corpus.stored import POSTS
from hefspark.corpus.term_columns import tokenizer_from, with_terms
from hefspark.model.aspect_model import AspectModel
from hefspark.model.in_use import load_model
from hefspark.pipeline import fit as fit_stage
from hefspark.pipeline import prepare as prepare_stage
from hefspark.pipeline import score as score_stage
from hefspark.pipeline.topics import TopicsResult, topics, topics_of_frame
from hefspark.settings import Settings
from hefspark.store.locations import Place, named_places
from hefspark.store.manifest import fingerprint, peek_manifest
from hefspark.tables import TableInput

_TOKENIZER = "hefspark.tokenizer"  # in the metadata of `terms`


def prepare(
    posts: PostInput,
    settings: Settings | None = None,
    *,
    out: Place | None = None,
    days: Days | None = None,
) -> DataFrame | pd.DataFrame | prepare_stage.PrepareResult:
    """Give posts the post schema, `lang` and `terms`.

    Without `out`, a DataFrame gives one of its own kind. Anything else is stored as a corpus.
    """
    settings = _checked(settings)
    if out is None and isinstance(posts, DataFrame):
        return _prepared_frame(posts, settings)
    result = prepare_stage.prepare(posts, out, settings, days)
    return result.to_pandas(POSTS) if out is None and isinstance(posts, pd.DataFrame) else result


def train_topics(
    posts: PostInput,
    settings: Settings | None = None,
    *,
    out: Place | None = None,
    days: Days | None = None,
) -> TopicsResult:
    """Learn the topics of any posts. Those from `prepare` are not tokenized again.

    On a cluster `out` is needed, to hold the checkpoints.
    """
    settings = _checked(settings)
    if isinstance(posts, DataFrame):
        tokenizer = tokenizer_from(settings)
        marks = posts.schema["terms"].metadata if "terms" in posts.columns else {}
        is_prepared = marks.get(_TOKENIZER) == fingerprint(tokenizer.to_json())
        prepared = posts if is_prepared else _prepared_frame(posts, settings)
        return topics_of_frame(prepared, tokenizer, out, settings)
    corpus = _stored_corpus(posts) or prepare_stage.prepare(posts, None, settings)
    return topics(corpus, out, settings, days)


def fit(
    topics: Place,
    labels: TableInput | None = None,
    settings: Settings | None = None,
    *,
    aspects: TableInput | None = None,
    out: Place | None = None,
) -> AspectModel:
    """Tie topics to aspects by `labels`, by the keywords in `aspects`, or by the starter model."""
    return fit_stage.fit(topics, labels, out, _checked(settings), aspects=aspects).model


def score(
    model: AspectModel | Place,
    posts: PostInput,
    text_column: str = "text",
    prefix: str = "",
    *,
    out: Place | None = None,
    settings: Settings | None = None,
    days: Days | None = None,
) -> DataFrame | pd.DataFrame | score_stage.ScoreResult:
    """Give each post its shares of the aspects.

    Without `out`, a DataFrame comes back with the scores of `text_column` added, and `prefix`
    before their names. Anything else is stored as a table of scores.
    """
    if out is None and isinstance(posts, DataFrame | pd.DataFrame):
        return load_model(model).transform(posts, text_column, prefix)
    if (text_column, prefix) != ("text", ""):
        raise TypeError(
            "text_column and prefix are for a DataFrame that is not stored. Give the folder as "
            "out=..., and name the text in Settings(input={'columns': {'text': ...}})."
        )
    return score_stage.score(model, posts, out, settings, days)


def _prepared_frame(posts: DataFrame, settings: Settings) -> DataFrame:
    tokenizer = tokenizer_from(settings)
    tokenized = with_terms(conform(posts, settings), tokenizer)
    return tokenized.withMetadata("terms", {_TOKENIZER: fingerprint(tokenizer.to_json())})


def _stored_corpus(posts: PostInput) -> Place | None:
    places = [] if isinstance(posts, DataFrame | pd.DataFrame) else named_places(posts)
    manifest = peek_manifest(places[0]) if len(places) == 1 and places[0].is_dir() else None
    return places[0] if manifest and manifest["kind"] == "corpus" else None


def _checked(settings: object) -> Settings:
    if not isinstance(settings, Settings | None):
        raise TypeError(f"{settings!r} is not a Settings. Give a folder to write as out=...")
    return settings or Settings()
