"""What the settings ask to cross-validate."""

from typing import NamedTuple

from hefspark.aspects.associations import Selection
from hefspark.aspects.labels import Labels, TrainingSet
from hefspark.errors import SettingsError
from hefspark.evaluation.baselines import BASELINES
from hefspark.settings import Settings
from hefspark.settings.model import FitSettings
from hefspark.spark.progress import log

_SELECTIONS: tuple[Selection, ...] = ("top", "top ten", "all", "t-test")
_PAPER_SETS: tuple[TrainingSet, ...] = ("single", "multi")
_ENCODER_METHODS = ("calibrated_no_encoder", "encoder_logistic")
_MAX_SVM_POSTS, _MAX_SVM_ASPECTS = 10_000, 50  # its time grows with the square of each
_FIT_CHANGES: dict[str, dict[str, str | None]] = {
    "calibrated": {"method": "calibrated"},
    "calibrated_no_starter": {"method": "calibrated", "starter": "off"},
    "calibrated_no_encoder": {"method": "calibrated", "encoder": None},
    "paper": {"method": "paper", "starter": "off", "encoder": None},
}


class Variant(NamedTuple):
    method: str
    training_set: TrainingSet
    selection: Selection = "t-test"
    topic_count: int | None = None  # None for the given topic model

    def fit_settings(self, settings: FitSettings) -> FitSettings:
        changes = {**_FIT_CHANGES[self.method], "training_set": self.training_set}
        return settings.model_copy(update=changes)


def main_variants(settings: Settings, labels: Labels, *, starter_backs: bool) -> list[Variant]:
    """The rows of `metrics`, with the method under test first."""
    chosen, encoder = settings.evaluate, settings.fit.encoder
    if not encoder and (named := set(chosen.methods) & set(_ENCODER_METHODS)):
        raise SettingsError(f"evaluate.methods has {min(named)}. Add --encoder NAME, or drop it.")
    needless = {
        *(() if encoder else _ENCODER_METHODS),
        *(() if starter_backs else ["calibrated_no_starter"]),
    }
    is_large = len(labels) > _MAX_SVM_POSTS or len(labels.aspects) > _MAX_SVM_ASPECTS
    if is_large and not chosen.methods:
        needless.add("svm")
        log.info("Leaving out the SVM, which is slow at this size; evaluate.methods can name it")
    usual = [name for name in (*_FIT_CHANGES, *BASELINES) if name not in needless]
    methods = sorted(
        chosen.methods or usual, key=lambda name: (name != settings.fit.method, name in BASELINES)
    )
    variants = []
    for method in methods:
        own: TrainingSet = settings.fit.training_set if method in _FIT_CHANGES else "multi"
        others = _PAPER_SETS if chosen.compares("training_sets") else ()
        variants += [_variant(method, kind) for kind in chosen.training_sets or (own, *others)]
    return list(dict.fromkeys(variants))


def compared_variants(settings: Settings, *, topic_counts: bool) -> list[tuple[str, Variant]]:
    """The rows of `comparisons`: the paper's Tables 3 and 4."""
    chosen = settings.evaluate
    kinds = chosen.training_sets or _PAPER_SETS
    bases = [_variant(method, kind) for method in chosen.compared_methods for kind in kinds]
    counts = chosen.topic_counts if topic_counts else ()
    selections = _SELECTIONS if chosen.compares("selections") else ()
    rows = [
        *(("topic_counts", base._replace(topic_count=n)) for base in bases for n in counts),
        *(("selections", base._replace(selection=s)) for base in bases for s in selections),
    ]
    return list(dict.fromkeys(rows))


def _variant(method: str, kind: TrainingSet) -> Variant:
    """Equation 2 counts labels, so the paper's method has no ranked form."""
    return Variant(method, "multi" if (method, kind) == ("paper", "ranked") else kind)
