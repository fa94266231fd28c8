"""Bilinear regression on users and words: BEN and BGL (Lampos et al., 2013). No Spark.

A period's estimate for task t is uₜᵀ Q wₜ + βₜ, where Q is its sparse users × words matrix.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hefspark.pipeline.nowcast.forward import Candidates, Learner

_STRENGTHS, _BEN_L1_SHARE = (0.5, 0.2, 0.05), 0.5
_ROUNDS, _ROUND_TOLERANCE = 8, 1e-3
_STEPS, _STEP_TOLERANCE = 300, 1e-4
_NEW_FEATURES = 100


class Cells:
    """Periods × users × words, held twice by its filled cells: once for each half of a round."""

    def __init__(self, places: tuple[np.ndarray, ...], values: np.ndarray, shape: tuple[int, ...]):
        period, user, word = places
        self.periods, self.users, self.words = shape
        wide = period.astype(np.int32 if self.periods * max(shape[1:]) < 2**31 else np.int64)
        self._by_user = sparse.csr_array(
            (values, (user, wide * self.words + word)), (self.users, self.periods * self.words)
        )
        self._by_word = sparse.csr_array(
            (values, (word, wide * self.users + user)), (self.words, self.periods * self.users)
        )

    @functools.cached_property
    def of_everyone(self) -> np.ndarray:
        return self.over_users(np.ones((self.users, 1)))[0]

    def over_users(self, weights: np.ndarray) -> np.ndarray:
        """(tasks, periods, words) from (users, tasks): `einsum("iuw,ut->tiw", Q, weights)`."""
        return _contracted(self._by_user, weights).reshape(-1, self.periods, self.words)

    def over_words(self, weights: np.ndarray) -> np.ndarray:
        """(tasks, periods, users) from (words, tasks): `einsum("iuw,wt->tiu", Q, weights)`."""
        return _contracted(self._by_word, weights).reshape(-1, self.periods, self.users)


class Penalty(NamedTuple):
    """λ₁ Σ‖row‖₂ + ½ λ₂ ‖W‖². With one task it is the elastic net; with λ₂ = 0, the ℓ2,1 norm."""

    l1: float
    l2: float

    def of(self, weights: np.ndarray) -> float:
        return float(self.l1 * _row_norms(weights).sum() + self.l2 / 2 * (weights**2).sum())


@dataclass(frozen=True)
class Bilinear:
    users: np.ndarray  # (users, tasks)
    words: np.ndarray  # (words, tasks)
    spreads: np.ndarray  # (words, tasks) of the words' features, under these users
    estimates: np.ndarray  # (periods, tasks), for every period of the cells
    objective: list[float]  # after each half of a round


def bilinear_learner(cells: Cells, is_joint: bool) -> Learner:
    """BGL fits all targets together. BEN fits each by itself."""

    def learn(targets: np.ndarray) -> Candidates:
        groups = [targets] if is_joint else np.split(targets, targets.shape[1], axis=1)
        l1_share = 1 if is_joint else _BEN_L1_SHARE
        fits = [[fit_bilinear(cells, y, s, l1_share) for y in groups] for s in _STRENGTHS]
        estimates, words, spreads, users = (
            np.stack([np.hstack([getattr(fit, name) for fit in row]) for row in fits])
            for name in ("estimates", "words", "spreads", "users")
        )
        names = [f"strength {strength}" for strength in _STRENGTHS]
        return Candidates(estimates, words * spreads, words, users, names)

    return learn


def fit_bilinear(
    cells: Cells, targets: np.ndarray, strength: float, l1_share: float = 1.0
) -> Bilinear:
    """Fit the first periods to (known periods, tasks) centred `targets`, words and users in turn.

    `strength` is the words' λ₁ as a share of the least one that selects no word. All users start
    equal, with a penalty that then costs as much as the words', so neither side just shrinks.
    """
    known, tasks = targets.shape
    users, words = np.ones((cells.users, tasks)), np.zeros((cells.words, tasks))
    design = _centred(np.stack([cells.of_everyone] * tasks), known)
    l1 = strength * _row_norms(_products(design[:, :known], targets)).max() / known
    ridge = (1 - l1_share) / l1_share
    # λ₂ is in other units than λ₁: those of a weight, which is about 1 over a feature's spread.
    for_words = Penalty(l1, ridge * l1 * np.sqrt((design[:, :known] ** 2).mean(axis=1).max()))
    for_users, objective = None, list[float]()
    for _ in range(_ROUNDS):
        words, error = descend(design[:, :known], targets, words, for_words)
        if not words.any():
            break
        if for_users is None:
            scale = for_words.of(words) / Penalty(1, ridge).of(users)
            for_users = Penalty(scale, scale * ridge)
        objective.append(error + for_words.of(words) + for_users.of(users))
        by_user = _centred(cells.over_words(words), known)
        users, error = descend(by_user[:, :known], targets, users, for_users)
        objective.append(error + for_words.of(words) + for_users.of(users))
        design = _centred(cells.over_users(users), known)
        if len(objective) > 2 and objective[-1] > (1 - _ROUND_TOLERANCE) * objective[-3]:
            break
    spreads, used = np.zeros_like(words), words.any(axis=1)
    spreads[used] = design[:, :known, used].std(axis=1).T
    return Bilinear(users * words.any(), words, spreads, _estimates(design, words), objective)


def descend(
    design: np.ndarray, targets: np.ndarray, start: np.ndarray, penalty: Penalty
) -> tuple[np.ndarray, float]:
    """Weights no worse than `start`, and their half mean squared error summed over tasks.

    FISTA, on the features in use and those that would most like to join them. `design` is
    (tasks, periods, features).
    """
    periods = len(targets)
    residuals = targets - _estimates(design, start)
    before = (residuals**2).sum() / (2 * periods)
    pull = np.where(start.any(axis=1), 0, _row_norms(_products(design, residuals)) / periods)
    joining = np.argsort(-pull, kind="stable")[:_NEW_FEATURES]
    active = np.union1d(np.flatnonzero(start.any(axis=1)), joining[pull[joining] > penalty.l1])
    chosen = design[:, :, active]
    spreads = np.sqrt((chosen**2).mean(axis=(0, 1)))
    active, chosen, spreads = active[spreads > 0], chosen[:, :, spreads > 0], spreads[spreads > 0]
    weights = np.zeros_like(start)
    if len(active):
        weights[active] = _fista(chosen, targets, start[active], spreads, penalty)
    after = ((targets - _estimates(chosen, weights[active])) ** 2).sum() / (2 * periods)
    is_better = after + penalty.of(weights) <= before + penalty.of(start)
    return (weights, after) if is_better else (start, before)


def _fista(
    design: np.ndarray, targets: np.ndarray, start: np.ndarray, spreads: np.ndarray, by: Penalty
) -> np.ndarray:
    """Each feature has a step of its own size, since words and users differ widely in spread."""
    gram = design.transpose(0, 2, 1) @ design / len(targets)
    wanted = _products(design, targets) / len(targets)
    scaled = gram / np.outer(spreads, spreads)
    steps = 1 / (np.linalg.eigvalsh(scaled)[:, -1].max() * spreads[:, None] ** 2)
    weights, ahead, pace = start, start, 1.0
    for _ in range(_STEPS):
        moved = ahead - steps * (_estimates(gram, ahead) - wanted)
        kept = 1 - steps * by.l1 / np.maximum(_row_norms(moved), 1e-300)[:, None]
        weights, previous = moved * np.maximum(kept, 0) / (1 + steps * by.l2), weights
        if abs(weights - ahead).max() <= _STEP_TOLERANCE * abs(weights).max():
            break
        pace, previous_pace = (1 + np.sqrt(1 + 4 * pace**2)) / 2, pace
        ahead = weights + (previous_pace - 1) / pace * (weights - previous)
    return weights


def _contracted(cells: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    used = np.flatnonzero(weights.any(axis=1))
    rows = (cells if len(used) == len(weights) else cells[used]).T
    return np.stack([rows @ task for task in weights[used].T])


def _centred(design: np.ndarray, known: int) -> np.ndarray:
    design -= design[:, :known].mean(axis=1, keepdims=True)
    return design


def _estimates(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (design @ weights.T[:, :, None])[:, :, 0].T


def _products(design: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return (targets.T[:, None, :] @ design)[:, 0, :].T


def _row_norms(weights: np.ndarray) -> np.ndarray:
    return np.sqrt((weights**2).sum(axis=1))
