"""`run`: every stage in turn. A stage whose output is up to date is not repeated."""

from __future__ import annotations

from hefspark.corpus.source import PostInput, PostSource
from hefspark.pipeline.declaration import given_places
from hefspark.pipeline.fit import fit, load_sources
from hefspark.pipeline.prepare import prepare
from hefspark.pipeline.result import out_folder
from hefspark.pipeline.run.report import Stages, write_run_report
from hefspark.pipeline.run.result import RunResult
from hefspark.pipeline.run.settings import REPORTED
from hefspark.pipeline.score import STAGE_FOLDERS, scores_output, stage_scores
from hefspark.pipeline.topics import topics
from hefspark.settings import Settings
from hefspark.spark.progress import step
from hefspark.store.locations import Place
from hefspark.store.output import Workspace
from hefspark.tables import TableInput

__all__ = ["RunResult", "run"]


def run(
    inputs: PostInput,
    out: Place | None = None,
    settings: Settings | None = None,
    *,
    labels: TableInput | None = None,
    aspects: TableInput | None = None,
) -> RunResult:
    """Read posts, learn their topics, tie those to aspects, score the posts and write a report."""
    chosen, output = settings or Settings(), scores_output(out_folder(out))
    corpus_folder, topics_folder, model_folder = (output.folder / name for name in STAGE_FOLDERS)
    own, described = load_sources(labels, aspects, chosen)  # so that a bad file fails at once
    read = [place for given in (inputs, labels, aspects) for place in given_places(given)]
    with output.held(read):
        prepared = prepare(inputs, corpus_folder, chosen)
        learned = topics(prepared, topics_folder, chosen)
        fitted = fit(learned, own, model_folder, chosen, aspects=described)

    def write(workspace: Workspace) -> RunResult:
        source = PostSource.find(prepared, chosen)
        scored = stage_scores(fitted.model, source, workspace)
        with step("Writing the report"):
            stages = Stages(prepared, learned, fitted, scored)
            return RunResult(
                **dict(scored), stands_out=write_run_report(workspace.staging, stages, chosen)
            )

    cache_key = [stage["id"] for stage in (prepared, learned, fitted)]
    return REPORTED.produce(RunResult, output, write, chosen, cache_key=cache_key)
