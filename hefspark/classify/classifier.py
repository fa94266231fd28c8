"""A trained classifier, complete in itself: texts in, labels out. No Spark and no pickle."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.classify.bert import open_bert
from hefspark.classify.calibration import Calibration, decide
from hefspark.classify.features import Tfidf
from hefspark.classify.scorers import Arrays, open_scorer
from hefspark.classify.texts import Texts
from hefspark.errors import InputError
from hefspark.model.columns import column_name
from hefspark.settings.classify import BERT
from hefspark.store.arrays import read_arrays, write_arrays
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import read_manifest
from hefspark.text.language import UNDETERMINED
from hefspark.text.mask import as_text_array
from hefspark.text.tokenizer import TokenizerSpec

KIND, MODELS = "classify", "models"


@dataclass(frozen=True, repr=False)
class Classifier:
    method: str
    feature_set: str | None  # None for BERT
    labels: list[str]
    languages: list[str]  # of the training posts
    tokenizer: TokenizerSpec
    calibration: Calibration
    arrays: Arrays

    def __repr__(self) -> str:
        return f"<Classifier: {self.method}, {len(self.labels)} labels>"

    def __getstate__(self) -> dict[str, object]:
        """Spark broadcasts the arrays; each worker opens them itself."""
        return {name: value for name, value in vars(self).items() if name != "_scores"}

    @property
    def multi_label(self) -> bool:
        return self.calibration.multi_label

    def predict_proba(self, texts: Iterable[str | None]) -> np.ndarray:
        """Give (texts, labels) probabilities, with a row of NaN for a text that it cannot read."""
        if isinstance(texts, str):
            raise TypeError("This takes several texts: pass [text] for one.")
        return self.probabilities(Texts(as_text_array(texts), self.tokenizer))

    def predict(self, texts: Iterable[str | None]) -> list[str | list[str] | None]:
        """A label for each text, or a list of them; None where it cannot be labelled."""
        return self.named(self.predict_proba(texts)).to_pylist()

    def probabilities(self, texts: Texts) -> np.ndarray:
        if not len(texts):
            return np.zeros((0, len(self.labels)), np.float32)
        scores, is_usable = self._scores(texts)
        probabilities = self.calibration.probabilities(scores).astype(np.float32)
        probabilities[~is_usable] = np.nan
        return probabilities

    def named(self, probabilities: np.ndarray) -> pa.Array:
        chosen = decide(probabilities, self.multi_label)
        return label_names(chosen, self.labels, self.multi_label, np.isnan(probabilities[:, 0]))

    def save(self, folder: Location) -> None:
        about = {
            "feature_set": self.feature_set,
            "labels": self.labels,
            "languages": self.languages,
            "tokenizer": self.tokenizer.to_json(),
            "calibration": [self.multi_label, self.calibration.scale],
        }
        own = {"about": np.array(json.dumps(about)), "offsets": self.calibration.offsets}
        write_arrays(folder / MODELS / f"{self.method}.npz", self.arrays | own)

    @classmethod
    def load(cls, path: Place, method: str | None = None) -> Classifier:
        """Open a model that `classify train` wrote: by default, the best in validation."""
        folder = locate(path)
        manifest = read_manifest(folder, KIND)
        method = method or manifest["best"]
        if method not in manifest["methods"]:
            trained = ", ".join(manifest["methods"])
            raise InputError(f"{folder} has no {method} model. Choose one of {trained}.")
        arrays = read_arrays(folder / MODELS / f"{method}.npz")
        about = json.loads(arrays.pop("about").item())
        multi_label, scale = about.pop("calibration")
        about["calibration"] = Calibration(multi_label, scale, arrays.pop("offsets"))
        about["tokenizer"] = TokenizerSpec.from_json(about["tokenizer"])
        return cls(method=method, arrays=arrays, **about)

    @cached_property
    def _scores(self) -> Callable[[Texts], tuple[np.ndarray, np.ndarray]]:
        """Gives the scores, and which posts have anything to go on."""
        if self.method == BERT:
            bert = open_bert(self.arrays)
            return lambda texts: (
                bert(texts.cleaned.to_pylist()),
                np.array(pc.match_substring_regex(texts.cleaned, r"[\pL\pN\p{So}]")),
            )
        tfidf = Tfidf.from_arrays(self.arrays, str(self.feature_set))
        scorer = open_scorer(self.arrays, self.multi_label)
        covered = pa.array([*self.languages, UNDETERMINED])

        def score(texts: Texts) -> tuple[np.ndarray, np.ndarray]:
            features = tfidf.transform(texts)
            is_covered = np.array(pc.is_in(texts.language, covered))
            return scorer(features), is_covered & (np.diff(features.indptr) > 0)

        return score


def label_names(
    chosen: np.ndarray, labels: Sequence[str], multi_label: bool, is_null: np.ndarray
) -> pa.Array:
    """(posts, labels) of bool as a name for each post, or as a list of names."""
    names = pa.array(labels)
    if not multi_label:
        return names.take(pa.array(chosen.argmax(axis=1), mask=is_null))
    starts = np.append(0, np.cumsum(chosen.sum(axis=1))).astype(np.int32)
    return pa.ListArray.from_arrays(starts, names.take(chosen.nonzero()[1]), mask=pa.array(is_null))


def probability_columns(labels: Sequence[str]) -> list[str]:
    """`p_<label>`, kept apart for labels such as -1 and 1, or C and C++."""
    names: list[str] = []
    for label in labels:
        name = column_name(re.sub(r"^-(?=\d)", "minus ", label))
        while name in names:
            name += "_"
        names.append(name)
    return names
