"""`demo`: the main job on a bundled, model-written sample."""

from importlib import resources

from hefspark.pipeline.run import RunResult, run
from hefspark.settings import Settings
from hefspark.store.locations import Place


def demo(out: Place | None = None, settings: Settings | None = None) -> RunResult:
    """Run the main job on the bundled sample of 600 model-written posts."""
    with resources.as_file(resources.files(__name__) / "data" / "sample_posts.csv") as sample:
        return run(sample, out, settings)
