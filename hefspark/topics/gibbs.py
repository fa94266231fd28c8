"""The Gibbs engine: the kernel run over Spark partitions, in rounds.

A task holds one shard of documents for one LDA run. In a round it sweeps against broadcast
counts and reports how its own counts changed. Shards that resample the same word at once chase
each other's stale topics, so the vocabulary is cut into slices that the shards take in turn.
With no more shards than slices, n_wk is always exact and only n_k is stale.
"""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from pyspark import RDD, Accumulator, Broadcast, StorageLevel
from scipy import sparse

from hefspark.spark.collect import KeyedResults
from hefspark.spark.progress import Report, log
from hefspark.store.locations import Location
from hefspark.topics.documents import Documents
from hefspark.topics.likelihood import word_log_likelihood
from hefspark.topics.model import LdaRun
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
    documents: RDD[Documents],
    term_count: int,
    plan: Plan,
    seed: int,
    checkpoints: Location,
    checkpoint_seconds: float,
    report: Report,
) -> list[LdaRun]:
    """Train every run of the plan, going on from a checkpoint if there is one."""
    schedule = Schedule(plan.partitions, plan.runs[0].iterations, term_count)
    sampler = _Sampler(documents, plan.runs, schedule, seed, checkpoints / f"{plan.partitions}")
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
    """The driver's side: the cached chains, and `counts[run][slice]`, their sum over shards."""

    def __init__(
        self,
        documents: RDD[Documents],
        runs: tuple[LdaSpec, ...],
        schedule: Schedule,
        seed: int,
        checkpoints: Location,
    ) -> None:
        self._context, self._runs, self._schedule = documents.context, runs, schedule
        self._seed, self._checkpoints = seed, checkpoints
        self._results: Accumulator[dict] = self._context.accumulator({}, KeyedResults())
        self._broadcasts: list[Broadcast] = []
        self.round = self.lineage = self._steps = 0
        self._curves: list[list[tuple[int, float]]] = [[] for _ in runs]
        self._chains = self._context.emptyRDD()
        self._counts = [
            [
                sparse.csr_array((len(schedule.words(part)), lda.topic_count), dtype=np.int32)
                for part in range(schedule.slices)
            ]
            for lda in runs
        ]

        def with_counts(chain: Chain) -> tuple[Chain, dict[int, sparse.csr_array]]:
            shard, topic_count = chain.shard, runs[chain.run].topic_count
            words = map(schedule.words, range(schedule.slices))
            return chain, dict(
                enumerate(shard.count_topics(chain.topics, w, topic_count) for w in words)
            )

        saved = self._restore()
        self._step(self._start(documents) if saved is None else saved, with_counts)

    def advance(self, sweeps: int) -> None:
        runs, schedule, seed, number = self._runs, self._schedule, self._seed, self.round
        totals = [np.sum([p.sum(axis=0) for p in parts], 0, float) for parts in self._counts]
        shared = [[self._context.broadcast(part) for part in parts] for parts in self._counts]

        def sample(chain: Chain) -> tuple[Chain, dict[int, sparse.csr_array]]:
            run, part = chain.run, schedule.slice_of(chain.number, number)
            view = (schedule.words(part), shared[run][part].value, totals[run])
            own_seed = [seed, run, chain.number, number + 1]
            topics, change = chain.shard.sample(chain.topics, *view, runs[run], sweeps, own_seed)
            return chain._replace(topics=topics), {part: change}

        self._step(self._chains, sample)
        self.round, self.lineage = self.round + 1, self.lineage + 1
        # Kept until the next checkpoint, to recompute what a lost worker held. They cannot be
        # unpersisted meanwhile: an executor would keep the path of the file that it deleted.
        self._broadcasts += [part for parts in shared for part in parts]

    def record_curves(self, sweeps: int) -> None:
        for curve, parts, lda in zip(self._curves, self._counts, self._runs, strict=True):
            counts = sparse.vstack(parts, format="csr")
            curve.append((sweeps, word_log_likelihood(counts, lda.beta) / counts.data.sum()))

    def checkpoint(self) -> None:
        """Save the chains and read them back from there, which cuts their lineage."""
        folder = self._checkpoints / f"{self.round:06}"
        folder.delete()
        self._chains.saveAsPickleFile((folder / "chains").uri, batchSize=1)
        (folder / "curves.json").write_bytes(json.dumps(self._curves).encode())
        self._step(self._read(folder), lambda chain: (chain, {}))
        self._release_broadcasts()
        self.lineage = 0
        for older in self._checkpoints.children():
            if older != folder:
                older.delete()

    def finish(self) -> list[LdaRun]:
        runs, schedule = self._runs, self._schedule
        by_shard = self._chains.map(
            lambda chain: (chain.run, chain.shard.log_likelihood(chain.topics, runs[chain.run]))
        ).collect()
        self._chains.unpersist()
        self._release_broadcasts()
        order = np.argsort(np.concatenate([schedule.words(p) for p in range(schedule.slices)]))
        finished = []
        for run, (lda, parts) in enumerate(zip(runs, self._counts, strict=True)):
            counts = sparse.vstack(parts, format="csr")[order].sorted_indices()
            total = word_log_likelihood(counts, lda.beta)
            total += sum(sorted(value for owner, value in by_shard if owner == run))
            per_token = float(total / counts.data.sum())
            finished.append(LdaRun(lda, counts.astype(np.float32), per_token, self._curves[run]))
        return finished

    def _start(self, documents: RDD[Documents]) -> RDD[Chain]:
        term_count, seed = self._schedule.term_count, self._seed

        def chains_of(run: int, lda: LdaSpec) -> RDD[Chain]:
            def start(index: int, partition: Any) -> Any:
                for shard in (Shard.pack(block, term_count) for block in partition):
                    topics = shard.first_topics(lda.topic_count, [seed, run], index)
                    yield Chain(run, index, shard, topics)

            return documents.mapPartitionsWithIndex(start)

        return self._context.union([chains_of(run, lda) for run, lda in enumerate(self._runs)])

    def _restore(self) -> RDD[Chain] | None:
        folders = self._checkpoints.children() if self._checkpoints.exists() else []
        whole = [folder for folder in folders if (folder / "curves.json").exists()]
        if not whole:
            return None
        self.round = int(whole[-1].name)
        self._curves = json.loads((whole[-1] / "curves.json").read_bytes())
        log.info("Resuming LDA from its checkpoint at round %d", self.round)
        return self._read(whole[-1])

    def _read(self, folder: Location) -> RDD[Chain]:
        return self._context.pickleFile((folder / "chains").pattern.replace(",", r"\,"), 1)

    def _step(
        self,
        source: RDD[Chain],
        action: Callable[[Chain], tuple[Chain, dict[int, sparse.csr_array]]],
    ) -> None:
        """Cache the chains that `action` gives, and add the counts it gives for each slice."""
        self._steps += 1
        results, step = self._results, self._steps

        def act(chain: Chain) -> Chain:
            chain, changes = action(chain)
            results.add({(step, chain.run, chain.number): changes})
            return chain

        results.value = {}
        # A chain is one large record: in the heap, a few would overrun Spark's default of 1 GB.
        chains = source.map(act).persist(StorageLevel.DISK_ONLY)
        chains._jrdd.count()  # counted in the JVM, so the arrays do not travel to Python again
        self._chains.unpersist()
        self._chains = chains
        for (made_in, run, _), changes in results.value.items():
            for part, change in changes.items() if made_in == step else ():
                self._counts[run][part] += change

    def _release_broadcasts(self) -> None:
        while self._broadcasts:
            self._broadcasts.pop().destroy()
