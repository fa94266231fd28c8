"""Scores to probabilities, by a scale fitted on validation posts, and probabilities to labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import special


@dataclass(frozen=True)
class Calibration:
    """One label a post: softmax(scale · score). Several: sigmoid(scale · score + offset)."""

    multi_label: bool
    scale: float
    offsets: np.ndarray  # (labels,); zero with one label a post

    @classmethod
    def fit(cls, scores: np.ndarray, targets: np.ndarray, multi_label: bool) -> Calibration:
        from scipy import optimize

        posts, labels = targets.shape
        # As in Platt's method, soft targets keep the scale finite when no post is wrong.
        soft = (posts * targets + 1) / (posts + (2 if multi_label else labels))
        scores = scores.astype(float)

        def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
            logits = values[0] * scores + values[1:]
            errors = cls(multi_label, values[0], values[1:]).probabilities(scores) - soft
            totals = np.logaddexp(0, logits) if multi_label else special.logsumexp(logits, axis=1)
            gradient = np.append(np.sum(errors * scores), errors.sum(axis=0))
            return (totals.sum() - np.sum(soft * logits)) / posts, gradient / posts

        bounds = [(1e-3, None), *[(None, None) if multi_label else (0, 0)] * labels]
        found = optimize.minimize(loss, np.eye(1 + labels)[0], jac=True, bounds=bounds).x
        return cls(multi_label, float(found[0]), found[1:])

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        logits = self.scale * scores + self.offsets
        return special.expit(logits) if self.multi_label else special.softmax(logits, axis=1)


def decide(probabilities: np.ndarray, multi_label: bool) -> np.ndarray:
    """(posts, labels) of bool. A row of NaN gets no label."""
    if multi_label:
        return probabilities >= 0.5
    top = np.arange(probabilities.shape[1]) == probabilities.argmax(axis=1)[:, None]
    return top & ~np.isnan(probabilities)
