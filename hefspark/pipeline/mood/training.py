"""Learning moods from labelled posts, with the calibration that learns aspects. No Spark."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hefspark.aspects.calibration import Examples, TermFeatures, calibrate
from hefspark.aspects.term_vectors import term_vectors
from hefspark.model.aspect_model import AspectModel
from hefspark.model.term_tables import TermTables, rows_of
from hefspark.pipeline.mood.cues import ENTRY, JOINT, find_cues
from hefspark.pipeline.mood.label_file import MoodLabels
from hefspark.pipeline.mood.taggers import LearnedTagger, MoodModel, shipped_model
from hefspark.pipeline.mood.words import rows_by_language
from hefspark.text.english import english_terms

FOLDS = 4

_PENALTY, _OWN_PENALTY = 0.05, 0.1
_VECTOR_WEIGHT, _SHIPPED_WEIGHT = 1.5, 0.3
# JS divergence drives the shares of hard labels to 0 and 1, which leaves a threshold nothing to
# choose by. So this much of each label is the mean label.
_SOFTENING = 0.3
_LEAST_FOR_THRESHOLD = 10  # posts with the mood
_NEW_MOOD_THRESHOLD = 0.4


class Training(NamedTuple):
    present: sparse.csr_array  # (posts, cues) of 0 and 1
    strengths: np.ndarray  # (posts, moods) from 0 to 1
    weights: np.ndarray  # (posts,)
    features: TermFeatures
    penalty: float = _PENALTY

    def fit(self, start: MoodModel, rows: np.ndarray | slice = slice(None)) -> MoodModel:
        """Correct a model so that it fits these posts."""
        strengths = self.strengths[rows]
        shares = np.column_stack([strengths, 1 - strengths.max(axis=1)])
        shares /= shares.sum(axis=1, keepdims=True)
        shares += _SOFTENING * (shares.mean(axis=0) - shares)
        language = np.ones((len(shares), 1), np.float32)
        examples = Examples(
            self.present[rows], language, language[:, :0], shares, self.weights[rows]
        )
        return replace(
            start, tables=calibrate(examples, self.features, start.tables, self.penalty)[0]
        )

    def unseen_shares(self, start: MoodModel, folds: np.ndarray) -> np.ndarray:
        """(posts, moods) the shares of each fold's posts by a fit to the other folds."""
        shares = np.zeros_like(self.strengths)
        for fold in np.unique(folds):
            model = self.fit(start, np.flatnonzero(folds != fold))
            shares[folds == fold] = model.shares(self.present[np.flatnonzero(folds == fold)])
        return shares


def cue_features(
    cues: pa.Array, language: str, known: np.ndarray, topics: AspectModel | None = None
) -> TermFeatures:
    """What is `known` of each cue, its word's vector and topics, and the cue itself."""
    words = pc.replace_substring_regex(cues, f"^{ENTRY}|.*{JOINT}.*", "").to_pylist()
    terms = pa.array(
        [
            (english_terms(w, frozenset()) or [w])[0] if w.isascii() and w.isalpha() else w
            for w in words
        ]
    )
    vectors = _VECTOR_WEIGHT * term_vectors(terms, [language])
    blocks = [sparse.eye_array(len(cues))]
    if topics is not None:
        rows = rows_of(terms, topics.terms)
        blocks.append(topics.term_topics[rows.clip(0)].multiply(rows[:, None] >= 0).sqrt())
    return TermFeatures(
        np.hstack([known, vectors], dtype=np.float32),
        sparse.hstack(blocks, format="csr", dtype=np.float32),
    )


def best_threshold(shares: np.ndarray, is_shown: np.ndarray, beta: float = 1.0) -> float:
    """The least share to accept for the best F score, in which recall counts `beta` times."""
    order = np.argsort(-shares, kind="stable")
    hits, accepted = is_shown[order].cumsum(), np.arange(1, len(shares) + 1)
    return float(shares[order[np.argmax(hits / (beta**2 * hits[-1] + accepted))]])


def learn_from_labels(
    labels: MoodLabels, moods: tuple[str, ...], topics: AspectModel | None
) -> tuple[LearnedTagger, dict[str, float]]:
    """Go on from the shipped models. Also give each mood's F1 on labelled posts left unseen."""
    models, is_said = {}, np.zeros(labels.strengths.shape, bool)
    for language, rows in rows_by_language(labels.texts).items():
        cues, shipped = find_cues(labels.texts.take(rows), language), shipped_model(language)
        start = _widened(shipped, labels.moods, cues.distinct())
        columns = [start.moods.index(mood) for mood in labels.moods]
        strengths = np.zeros((len(rows), len(start.moods)), np.float32)
        strengths[:, columns] = labels.strengths[rows]
        known = np.hstack([start.tables.context, np.log(start.tables.evidence)])
        known = _SHIPPED_WEIGHT * (known - known.mean(axis=0))
        features = cue_features(start.cues, language, known, topics)
        weights = np.ones(len(rows), np.float32)
        training = Training(cues.present(start.cues), strengths, weights, features, _OWN_PENALTY)
        if len(rows) < FOLDS:  # strays in another language
            continue
        unseen, is_shown = (
            training.unseen_shares(start, np.arange(len(rows)) % FOLDS),
            strengths >= 0.5,
        )
        for at in np.flatnonzero(is_shown.sum(axis=0) >= _LEAST_FOR_THRESHOLD):
            start.thresholds[at] = best_threshold(unseen[:, at], is_shown[:, at])
        is_said[rows] = (unseen >= start.thresholds)[:, columns]
        models[language] = training.fit(start)
    is_shown = labels.strengths >= 0.5
    f1 = 2 * (is_said & is_shown).sum(axis=0) / (is_said.sum(axis=0) + is_shown.sum(axis=0)).clip(1)
    return LearnedTagger(moods, models), dict(zip(labels.moods, f1.tolist(), strict=True))


def _widened(model: MoodModel, moods: tuple[str, ...], cues: pa.Array) -> MoodModel:
    """The model with these moods and cues too. A new mood starts as a rare kind of no mood."""
    new, old = [mood for mood in moods if mood not in model.moods], model.tables
    all_cues = pa.concat_arrays([model.cues, cues]).unique()
    columns = [*range(len(model.moods)), *[-1] * len(new), -1]
    rarity = np.array([0] * len(model.moods) + [-2] * len(new) + [0], np.float32)

    def padded(rows: np.ndarray) -> np.ndarray:
        return np.pad(rows, ((0, len(all_cues) - len(rows)), (0, 0)), "median")[:, columns]

    tables = TermTables(
        np.pad(old.idf, (0, len(all_cues) - len(old.idf)), "maximum"),
        padded(old.evidence),
        padded(old.context),
        old.background[:, columns],
        old.bias[:, columns] + rarity,
    )
    thresholds = np.append(model.thresholds, [_NEW_MOOD_THRESHOLD] * len(new))
    return MoodModel((*model.moods, *new), all_cues, tables, thresholds)
