"""`run`: every stage in turn. A stage whose output is up to date is not repeated."""

from collections.abc import Sequence

from hefspark.pipeline.fit import fit, load_labels
from hefspark.pipeline.prepare import prepare
from hefspark.pipeline.score import STAGE_FOLDERS, score, scores_output
from hefspark.pipeline.topics import topics
from hefspark.runtime.manifest import Manifest
from hefspark.runtime.storage import Place, locate
from hefspark.settings import Settings


def run(
    inputs: Sequence[str], labels_file: Place | None, out: Place, settings: Settings
) -> list[Manifest]:
    """The manifests of the corpus, the topics, the model and the scores."""
    corpus_folder, topics_folder, model_folder = (locate(out) / name for name in STAGE_FOLDERS)
    labels = load_labels(labels_file, settings)
    with scores_output(out).held(map(locate, [*inputs, *filter(None, [labels_file])])):
        manifests = [
            prepare(inputs, corpus_folder, settings),
            topics(corpus_folder, topics_folder, settings),
            fit(topics_folder, labels, model_folder, settings),
        ]
    return [*manifests, score(model_folder, [corpus_folder.path], out, settings)]
