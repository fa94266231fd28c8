"""Learning a correction to a model's tables from labelled posts, under JS divergence.

Each term's correction is linear in the term's features, so what is learned of a labelled term
carries over to the terms that share its topics or lie near it.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hefspark.aspects.labels import USUAL_SMOOTHING
from hefspark.aspects.lbfgs import minimize
from hefspark.model.columns import smooth
from hefspark.model.term_tables import TermTables, unit_idf

PENALTY = 0.1

_CONTEXT_SCALE, _ENCODER_SCALE = 0.5, 2.5
_LOG_LIMIT = 30.0
_LEAST_TO_VALIDATE, _HELD_OUT_EVERY = 400, 4
_RIVALS = ((3.0, 1.0), (1 / 3, 1.0), (1.0, 0.25), (1.0, 3.0))
"""Factors on the penalty and on the weights of the backing posts, tried against (1, 1)."""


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

    def followed_by(self, more: "Examples") -> "Examples":
        present = sparse.vstack([self.present, more.present], format="csr")
        return Examples(present, *map(np.concatenate, zip(self[1:], more[1:], strict=True)))


class Calibrated(NamedTuple):
    tables: TermTables
    encoder_weights: np.ndarray  # (dimensions, aspects)
    penalty: float


def calibrate(
    examples: Examples,
    features: TermFeatures,
    start: TermTables,
    penalty: float = PENALTY,
    *,
    own_posts: int = 0,
    steps: int | None = None,
) -> Calibrated:
    """Correct `start` so that it fits the examples.

    The first `own_posts` examples are the user's, and the rest back them. If there are enough, a
    held-out part of them may change the penalty or the weight of the rest.
    """
    # Only the terms of the examples, and the features that those have, get a gradient.
    terms = np.unique(examples.present.indices)
    features = features._replace(
        sparse=features.sparse[:, np.unique(features.sparse[terms].indices)]
    )
    objective = Objective(
        examples._replace(present=examples.present[:, terms]),
        TermFeatures(features.dense[terms], features.sparse[terms]),
        start.of_terms(terms),
    )
    # Stopping early regularises too; more labels can bear more steps.
    steps = steps or min(120, 40 + len(examples.shares) // 400)
    point, weights = np.zeros(objective.size, np.float32), examples.weights.astype(np.float32)
    if own_posts >= _LEAST_TO_VALIDATE:
        point, penalty, weights = _validate(objective, penalty, weights, own_posts, steps)
        steps = 2 * steps // 3
    point = minimize(lambda at: objective(at, penalty, weights), point, steps)
    by_feature, by_language, by_dimension = objective.unpack(point)
    tables = _corrected(start, features.times(by_feature), by_language)
    return Calibrated(tables, _ENCODER_SCALE * by_dimension, penalty)


class Objective:
    """The weighted JS divergence of the examples plus an L2 penalty, with its gradient."""

    def __init__(self, examples: Examples, features: TermFeatures, start: TermTables) -> None:
        self.examples, self.features, self.start = examples, features, start
        aspects = examples.shares.shape[1]
        self._shapes = [
            (features.dense.shape[1] + features.sparse.shape[1], 2 * aspects),
            (examples.language.shape[1], 2 * aspects),
            (examples.embeddings.shape[1], aspects),
        ]
        self._ends = np.cumsum([rows * columns for rows, columns in self._shapes])
        self.size = int(self._ends[-1])
        self._unit = unit_idf(examples.present, start.idf)
        # One fixed smoothing, so that the fit does not depend on the number of annotators.
        self._targets = smooth(examples.shares, USUAL_SMOOTHING).astype(np.float32)

    def unpack(self, parameters: np.ndarray) -> list[np.ndarray]:
        parts = np.split(parameters.astype(np.float32, copy=False), self._ends[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def divergences(self, parameters: np.ndarray) -> np.ndarray:
        """(posts,) the JS divergence of each example."""
        return self._divergences(self._predict(parameters)[2])[0]

    def __call__(
        self, parameters: np.ndarray, penalty: float, weights: np.ndarray
    ) -> tuple[float, np.ndarray]:
        present, language, embeddings, _, _ = self.examples
        tables, evidence, shares = self._predict(parameters)
        divergences, log_ratio = self._divergences(shares)
        on_shares = (1 - USUAL_SMOOTHING) / 2 * weights[:, None] * log_ratio
        on_logits = shares * (on_shares - (on_shares * shares).sum(axis=1, keepdims=True))
        on_evidence = on_logits / evidence
        on_terms = [
            _CONTEXT_SCALE * (self._unit.T @ on_logits),
            tables.evidence * (present.T @ on_evidence),
        ]
        gradients = [
            self.features.transposed_times(np.hstack(on_terms)),
            np.hstack([language.T @ on_logits, tables.background * (language.T @ on_evidence)]),
            _ENCODER_SCALE * (embeddings.T @ on_logits),
        ]
        loss = weights.astype(float) @ divergences + penalty / 2 * float(parameters @ parameters)
        return loss, np.concatenate([part.ravel() for part in gradients]) + penalty * parameters

    def _predict(self, parameters: np.ndarray) -> tuple[TermTables, np.ndarray, np.ndarray]:
        present, language, embeddings, _, _ = self.examples
        by_feature, by_language, by_dimension = self.unpack(parameters)
        tables = _corrected(self.start, self.features.times(by_feature), by_language)
        evidence = present @ tables.evidence + language @ tables.background
        logits = self._unit @ tables.context + language @ tables.bias
        logits += _ENCODER_SCALE * (embeddings @ by_dimension)
        shares = evidence * np.exp(logits - logits.max(axis=1, keepdims=True))
        return tables, evidence, shares / shares.sum(axis=1, keepdims=True)

    def _divergences(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        predicted, targets = smooth(shares, USUAL_SMOOTHING), self._targets
        middle = (predicted + targets) / 2
        log_ratio = np.log(predicted / middle)
        return (predicted * log_ratio + targets * np.log(targets / middle)).sum(
            axis=1
        ) / 2, log_ratio


def _validate(
    objective: Objective, penalty: float, weights: np.ndarray, own_posts: int, steps: int
) -> tuple[np.ndarray, float, np.ndarray]:
    """The best fit without the held-out posts, with its penalty and weights.

    A rival must win by more than its standard error, or noise would choose.
    """
    is_own = np.arange(len(weights)) < own_posts
    is_held_out = is_own & (np.arange(len(weights)) % _HELD_OUT_EVERY == 0)

    def fitted(strength: float, chosen: np.ndarray, start: np.ndarray, count: int) -> np.ndarray:
        return minimize(lambda at: objective(at, strength, chosen * ~is_held_out), start, count)

    usual = fitted(penalty, weights, np.zeros(objective.size, np.float32), 3 * steps // 4)
    to_beat, best, lead = objective.divergences(usual), (usual, penalty, weights), 0.0
    for on_penalty, on_backing in _RIVALS[:2] if is_own.all() else _RIVALS:
        rival = (penalty * on_penalty, np.where(is_own, weights, on_backing * weights))
        point = fitted(*rival, usual, steps // 4)
        gains = (weights * (to_beat - objective.divergences(point)))[is_held_out]
        if (sure_gain := gains.mean() - gains.std() / len(gains) ** 0.5) > lead:
            best, lead = (point, *rival), sure_gain
    return best


def _corrected(start: TermTables, by_term: np.ndarray, by_language: np.ndarray) -> TermTables:
    (context, evidence), (bias, background) = np.hsplit(by_term, 2), np.hsplit(by_language, 2)
    return TermTables(
        idf=start.idf,
        evidence=start.evidence * np.exp(evidence.clip(-_LOG_LIMIT, _LOG_LIMIT)),
        context=start.context + _CONTEXT_SCALE * context,
        background=start.background * np.exp(background.clip(-_LOG_LIMIT, _LOG_LIMIT)),
        bias=start.bias + bias,
    )
