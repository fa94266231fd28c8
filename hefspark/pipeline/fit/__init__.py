"""`fit`: topics, with labels or keywords, to an aspect model."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hefspark.aspects.aspect_file import Aspect, read_aspects
from hefspark.aspects.fit import association_table, fit_model
from hefspark.aspects.label_file import read_labels
from hefspark.aspects.labels import Labels
from hefspark.aspects.starter import LIFE_ASPECTS, starter_version
from hefspark.aspects.training_set import check_sources
from hefspark.errors import LabelError, SettingsError
from hefspark.model.aspect_model import ASSOCIATIONS
from hefspark.model.encoder import encode, require_encoder_extra
from hefspark.model.term_tables import count_terms
from hefspark.pipeline.fit.result import FitResult, KeywordFindings, LabelsUsed
from hefspark.pipeline.fit.settings import ASPECTS, DECLARED, LABELS
from hefspark.pipeline.result import out_folder
from hefspark.settings import Settings
from hefspark.spark.executors import batched, on_running_spark
from hefspark.spark.progress import log, step
from hefspark.store.locations import Place, locate
from hefspark.store.manifest import fingerprint
from hefspark.store.output import Output, Workspace
from hefspark.store.parquet import write_small_table
from hefspark.tables import TableInput
from hefspark.text.tokenizer import open_tokenizer
from hefspark.topics.model import TopicModel

__all__ = ["DECLARED", "FitResult", "check_overlap", "fit", "load_labels", "load_sources"]

_TEXTS_A_TASK = 1024


def fit(
    topics: TopicModel | Place,
    labels: TableInput | Labels | None = None,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    aspects: TableInput | list[Aspect] | None = None,
) -> FitResult:
    """Tie topics to aspects, by labelled posts, by keywords, or else by the starter model."""
    chosen = settings or Settings()
    own, described = load_sources(labels, aspects, chosen)
    stored = [] if isinstance(topics, TopicModel) else [locate(topics)]
    learned = topics if isinstance(topics, TopicModel) else TopicModel.load(stored[0])

    def write(workspace: Workspace) -> FitResult:
        if own:
            check_overlap(own, learned)
        elif not described:
            log.info("No --labels or --aspects: using the starter model of the 14 life aspects")
        with step("Fitting the aspect model"):
            fitted = fit_model(
                learned, own, chosen.fit, described=described, model_id=workspace.id, embed=_embed
            )
        write_small_table(association_table(fitted), workspace.staging / ASSOCIATIONS)
        training, file = fitted.training, own.source if own else None
        return FitResult(
            topics=str(stored[0]) if stored else "",
            topics_id=learned.id,
            labels=LabelsUsed(
                file=file, own=training.own_posts, starter=len(training.labels) - training.own_posts
            ),
            uses_starter_model=training.uses_starter and chosen.fit.method != "paper",
            penalty=fitted.penalty,
            keywords=[KeywordFindings(**report._asdict()) for report in fitted.keywords],
            **fitted.model.save(workspace.staging),
        )

    contents = fingerprint(own and (own.texts, own.choices), described)
    return DECLARED.produce(
        FitResult,
        Output(out_folder(out), "model"),
        write,
        chosen,
        files={
            LABELS: None if isinstance(labels, Labels) else labels,
            ASPECTS: None if isinstance(aspects, list) else aspects,
        },
        cache_key=(learned.id, contents, starter_version()),
        inputs=stored,
    )


def load_sources(
    labels: TableInput | Labels | None,
    aspects: TableInput | list[Aspect] | None,
    settings: Settings,
) -> tuple[Labels | None, list[Aspect]]:
    """Read and check all that `fit` needs besides topics, so that `run` can fail at once."""
    if settings.fit.encoder:
        require_encoder_extra()
        if settings.fit.method == "paper":
            raise SettingsError("The paper method has no use for --encoder. Leave one of them out.")
    if not isinstance(aspects, list):
        aspects = [] if aspects is None else read_aspects(aspects, settings)
    if labels is not None and not isinstance(labels, Labels):
        labels = read_labels(labels, settings, (*(a.name for a in aspects), *LIFE_ASPECTS))
    check_sources(labels, aspects, settings.fit)
    return labels, aspects


def load_labels(labels: TableInput | None, settings: Settings) -> Labels | None:
    """Read and check labels that are to be fitted with no keywords."""
    return load_sources(labels, None, settings)[0]


def check_overlap(labels: Labels, topics: TopicModel) -> None:
    """Topics can only help with posts that share terms with the corpus."""
    terms = open_tokenizer(topics.tokenizer)(labels.texts).terms
    apart = np.flatnonzero(np.diff(count_terms(terms, topics.terms).indptr) == 0)
    rows = ", ".join(str(labels.posts[index].row) for index in apart[:5])
    message = (
        f"{len(apart):,} of the {len(labels):,} posts in {labels.source} share no term with the "
        f"corpus (row {rows}{', ...' if len(apart) > 5 else ''})"
    )
    if len(apart) > 0.9 * len(labels):
        raise LabelError(f"{message}. Train the topics on posts in the language of the labels.")
    if len(apart):
        log.warning(message)


def _embed(name: str, texts: Sequence[str]) -> np.ndarray:
    return np.vstack(on_running_spark("Encoding", encode, name, batched(texts, _TEXTS_A_TASK)))
