"""The `calibrated` method: a correction to the associations, learned under JS divergence.

Each term's rows of the model's tables are linear in the term's features, so what is learned of
a labelled term carries over to the terms that share its topics, neighbours or seed aspect.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from hefspark.aspects.labels import USUAL_SMOOTHING
from hefspark.model.aspect_model import smooth
from hefspark.model.term_tables import TermTables, unit_idf

_PENALTY = 0.03
_CONTEXT_SCALE = 0.5
_ENCODER_SCALE = 1.5
_MAX_LOG_EVIDENCE = 30.0


class TermFeatures(NamedTuple):
    """A (terms, features) matrix in two parts."""

    dense: np.ndarray
    sparse: sparse.csr_array

    def times(self, weights: np.ndarray) -> np.ndarray:
        split = self.dense.shape[1]
        return self.dense @ weights[:split] + self.sparse @ weights[split:]

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        return np.vstack([self.dense.T @ values, self.sparse.T @ values])


class Examples(NamedTuple):
    present: sparse.csr_array  # (posts, terms) of 0 and 1
    language: np.ndarray  # (posts, languages) of 0 and 1
    embeddings: np.ndarray  # (posts, dimensions); no columns without an encoder
    shares: np.ndarray  # (posts, aspects), rows summing to 1
    weights: np.ndarray  # (posts,)


def calibrate(
    examples: Examples, features: TermFeatures, base: np.ndarray, idf: np.ndarray
) -> tuple[TermTables, np.ndarray]:
    """The model's tables and encoder weights. base: (terms, aspects) log evidence to correct."""
    # Only the terms of the examples, and the features that those have, get a gradient.
    terms = np.unique(examples.present.indices)
    columns = np.unique(features.sparse[terms].indices)
    features = features._replace(sparse=features.sparse[:, columns])
    objective = Objective(
        examples._replace(present=examples.present[:, terms]),
        TermFeatures(features.dense[terms], features.sparse[terms]),
        base[terms],
        idf[terms],
    )
    # Stopping early regularises too; more labels can bear more steps.
    steps = min(200, 50 + len(examples.shares) // 500)
    start, options = np.zeros(objective.size), {"maxiter": steps, "maxcor": 4}
    found = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    by_feature, by_language, by_dimension = objective.unpack(found.x)
    return _tables(
        features.times(by_feature), by_language, base, idf
    ), _ENCODER_SCALE * by_dimension


@dataclass
class Objective:
    """The weighted JS divergence of the examples plus an L2 penalty, with its gradient."""

    examples: Examples
    features: TermFeatures
    base: np.ndarray
    idf: np.ndarray

    def __post_init__(self) -> None:
        aspects = self.base.shape[1]
        self._shapes = [
            (self.features.dense.shape[1] + self.features.sparse.shape[1], 2 * aspects),
            (self.examples.language.shape[1], 2 * aspects),
            (self.examples.embeddings.shape[1], aspects),
        ]
        self._ends = np.cumsum([rows * columns for rows, columns in self._shapes])
        self.size = int(self._ends[-1])
        self._unit = unit_idf(self.examples.present, self.idf)
        # One fixed smoothing, so that the fit does not depend on the number of annotators.
        self._targets = smooth(self.examples.shares, USUAL_SMOOTHING).astype(np.float32)

    def unpack(self, parameters: np.ndarray) -> list[np.ndarray]:
        parts = np.split(parameters.astype(np.float32), self._ends[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        present, language, embeddings, _, weights = self.examples
        by_feature, by_language, by_dimension = self.unpack(parameters)
        tables = _tables(self.features.times(by_feature), by_language, self.base, self.idf)
        evidence = present @ tables.evidence + language @ tables.background
        logits = self._unit @ tables.context + language @ tables.bias + np.log(evidence)
        shares = special.softmax(logits + _ENCODER_SCALE * (embeddings @ by_dimension), axis=1)
        predicted, targets = smooth(shares, USUAL_SMOOTHING), self._targets
        middle = (predicted + targets) / 2
        log_ratio = np.log(predicted / middle)
        divergence = (predicted * log_ratio + targets * np.log(targets / middle)).sum(axis=1) / 2

        on_shares = (1 - USUAL_SMOOTHING) / 2 * weights[:, None] * log_ratio
        on_logits = shares * (on_shares - (on_shares * shares).sum(axis=1, keepdims=True))
        on_evidence = on_logits / evidence
        on_terms = np.hstack(
            [
                _CONTEXT_SCALE * (self._unit.T @ on_logits),
                tables.evidence * (present.T @ on_evidence),
            ]
        )
        gradients = [
            self.features.transposed_times(on_terms),
            np.hstack([language.T @ on_logits, tables.background * (language.T @ on_evidence)]),
            _ENCODER_SCALE * (embeddings.T @ on_logits),
        ]
        loss = weights.astype(float) @ divergence + _PENALTY / 2 * (parameters @ parameters)
        return loss, np.concatenate([part.ravel() for part in gradients]) + _PENALTY * parameters


def _tables(
    by_term: np.ndarray, by_language: np.ndarray, base: np.ndarray, idf: np.ndarray
) -> TermTables:
    (context, correction), (bias, background) = np.hsplit(by_term, 2), np.hsplit(by_language, 2)
    limits = (-_MAX_LOG_EVIDENCE, _MAX_LOG_EVIDENCE)
    return TermTables(
        idf=idf,
        evidence=np.exp(np.clip(base + correction, *limits)),
        context=_CONTEXT_SCALE * context,
        background=np.exp(np.clip(background, *limits)),
        bias=bias,
    )
