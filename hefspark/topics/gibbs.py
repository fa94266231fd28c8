"""The Gibbs engine: the kernel run over the sample's partitions, in rounds.

A task holds one shard of documents for one LDA run. In a round it sweeps against shared
counts and reports how its own counts changed. Shards that resample the same word at once chase
each other's stale topics, so the vocabulary is cut into slices that the shards take in turn.
With no more shards than slices, n_wk is always exact and only n_k is stale.
"""

from __future__ import annotations

import json
import time
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hefspark.spark.progress import Report, log
from hefspark.store.locations import Location
from hefspark.topics.documents import Documents
from hefspark.topics.likelihood import word_log_likelihood
from hefspark.topics.model import LdaRun
from hefspark.topics.parts import Parts
from hefspark.topics.plan import LdaSpec, Plan
from hefspark.topics.shard import Shard

_MAX_SLICES = 4
_MAX_LINEAGE = 50  # rounds; Spark serialises the whole chain with every task


class Chain(NamedTuple):
    """The state of one run on one shard."""

    run: int
    number: int  # of the shard
    shard: Shard
    topics: np.ndarray


@dataclass(frozen=True)
class Schedule:
    """Which words each shard samples in each round, and how often."""

    shards: int
    iterations: int
    term_count: int

    @property
    def slices(self) -> int:
        return min(self.shards, _MAX_SLICES)

    def sweeps(self) -> list[int]:
        """The sweeps of each round. Every slice gets `iterations` of them from every shard."""
        most = 10 if self.shards == 1 else 5 if self.shards <= _MAX_SLICES else 3
        most = min(most, max(1, self.iterations // 10))
        turns = [min(most, self.iterations - done) for done in range(0, self.iterations, most)]
        return [sweeps for sweeps in turns for _ in range(self.slices)]

    def slice_of(self, shard: int, round_number: int) -> int:
        return (shard + round_number) % self.slices

    def words(self, slice_number: int) -> np.ndarray:
        """The vocabulary is sorted by frequency, so every nth word is an even share of tokens."""
        return np.arange(slice_number, self.term_count, self.slices)


def train_gibbs(
    documents: Parts[tuple[int, Documents]],
    term_count: int,
    plan: Plan,
    seed: int,
    checkpoints: Location,
    checkpoint_seconds: float,
    report: Report,
) -> list[LdaRun]:
    """Train every run of the plan, going on from a checkpoint if there is one."""
    schedule = Schedule(plan.partitions, plan.runs[0].iterations, term_count)
    own_checkpoints = checkpoints / f"{type(documents).__name__}-{plan.partitions}"
    sampler = _Sampler(documents, plan.runs, schedule, seed, own_checkpoints)
    sweeps, saved_at = schedule.sweeps(), time.monotonic()
    while sampler.round < len(sweeps):
        is_due = time.monotonic() - saved_at >= checkpoint_seconds
        if sampler.lineage and (is_due or sampler.lineage >= _MAX_LINEAGE):
            sampler.checkpoint()
            saved_at = time.monotonic()
        sampler.advance(sweeps[sampler.round])
        done = sum(sweeps[: sampler.round]) // schedule.slices
        if sampler.round % schedule.slices == 0:
            sampler.record_curves(done)
        report(done, schedule.iterations)
    return sampler.finish()


class _Sampler:
    """The driver's side: the chains, and `counts[run][slice]`, their sum over shards."""

    def __init__(
        self,
        documents: Parts[tuple[int, Documents]],
        runs: tuple[LdaSpec, ...],
        schedule: Schedule,
        seed: int,
        checkpoints: Location,
    ) -> None:
        self._runs, self._schedule = runs, schedule
        self._seed, self._checkpoints = seed, checkpoints
        self.round = self.lineage = 0
        self._curves: list[list[tuple[int, float]]] = [[] for _ in runs]
        self._chains = (self._restore(documents) or self._start(documents)).keep()
        self._count_again()

    def advance(self, sweeps: int) -> None:
        runs, schedule, seed, number = self._runs, self._schedule, self._seed, self.round
        totals = [np.sum([p.sum(axis=0) for p in parts], 0, float) for parts in self._counts]
        shared = [[self._chains.share(part) for part in parts] for parts in self._counts]

        def sample(chain: Chain) -> tuple[Chain, dict[tuple[int, int], sparse.csr_array]]:
            run, part = chain.run, schedule.slice_of(chain.number, number)
            view = (schedule.words(part), shared[run][part].value, totals[run])
            own_seed = [seed, run, chain.number, number + 1]
            topics, change = chain.shard.sample(chain.topics, *view, runs[run], sweeps, own_seed)
            return chain._replace(topics=topics), {(run, chain.number): change}

        changes = self._chains.update(sample)
        if len(changes) == self._chain_count:
            for (run, shard), change in changes.items():
                self._counts[run][schedule.slice_of(shard, number)] += change
        else:
            log.info("A retried task did not report; counting the topics again")
            self._count_again()
        self.round, self.lineage = self.round + 1, self.lineage + 1

    def record_curves(self, sweeps: int) -> None:
        for curve, parts, lda in zip(self._curves, self._counts, self._runs, strict=True):
            counts = sparse.vstack(parts, format="csr")
            curve.append((sweeps, word_log_likelihood(counts, lda.beta) / counts.data.sum()))

    def checkpoint(self) -> None:
        folder = self._checkpoints / f"{self.round:06}"
        folder.delete()
        self._chains.save(folder)
        (folder / "curves.json").write_bytes(json.dumps(self._curves).encode())
        self.lineage = 0
        for older in self._checkpoints.children():
            if older != folder:
                older.delete()

    def finish(self) -> list[LdaRun]:
        runs, schedule = self._runs, self._schedule
        by_shard = self._chains.gather(
            lambda chain: (chain.run, chain.shard.log_likelihood(chain.topics, runs[chain.run]))
        )
        self._chains.release()
        order = np.argsort(np.concatenate([schedule.words(p) for p in range(schedule.slices)]))
        finished = []
        for run, (lda, parts) in enumerate(zip(runs, self._counts, strict=True)):
            counts = sparse.vstack(parts, format="csr")[order].sorted_indices()
            total = word_log_likelihood(counts, lda.beta)
            total += sum(sorted(value for owner, value in by_shard if owner == run))
            per_token = float(total / counts.data.sum())
            finished.append(LdaRun(lda, counts.astype(np.float32), per_token, self._curves[run]))
        return finished

    def _start(self, documents: Parts[tuple[int, Documents]]) -> Parts[Chain]:
        term_count, seed = self._schedule.term_count, self._seed

        def start(run: int, lda: LdaSpec, numbered: tuple[int, Shard]) -> Chain:
            number, shard = numbered
            return Chain(
                run, number, shard, shard.first_topics(lda.topic_count, [seed, run], number)
            )

        shards = documents.map(lambda part: (part[0], Shard.pack(part[1], term_count)))
        return shards.map(*(partial(start, run, lda) for run, lda in enumerate(self._runs)))

    def _restore(self, documents: Parts[Any]) -> Parts[Chain] | None:
        folders = self._checkpoints.children() if self._checkpoints.exists() else []
        whole = [folder for folder in folders if (folder / "curves.json").exists()]
        if not whole:
            return None
        self.round = int(whole[-1].name)
        self._curves = json.loads((whole[-1] / "curves.json").read_bytes())
        log.info("Resuming LDA from its checkpoint at round %d", self.round)
        return documents.load(whole[-1])

    def _count_again(self) -> None:
        """Take the counts from the chains themselves, by a job that cannot lose a result."""
        runs, schedule = self._runs, self._schedule

        def count(chain: Chain) -> tuple[int, list[sparse.csr_array]]:
            slices, topic_count = range(schedule.slices), runs[chain.run].topic_count
            counted = partial(chain.shard.count_topics, chain.topics, topic_count=topic_count)
            return chain.run, [counted(schedule.words(part)) for part in slices]

        by_chain = self._chains.gather(count)
        self._chain_count = len(by_chain)
        by_run = ([parts for owner, parts in by_chain if owner == run] for run in range(len(runs)))
        self._counts = [
            [sum(others, first) for first, *others in zip(*shards, strict=True)]
            for shards in by_run
        ]
