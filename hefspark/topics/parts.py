"""The partitions of the topic sample, held either by Spark's executors or by this process.

The sample is capped, so one machine can hold it. There, threads do what tasks do on a cluster,
without the cost of a Spark job for each round. Both ways give the same results.
"""

from __future__ import annotations

import functools
import operator
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from typing import Any, Generic, Protocol, TypeVar

from pyspark import RDD, Accumulator, Broadcast, StorageLevel

from hefspark.spark.collect import KeyedResults
from hefspark.store.locations import Location

T = TypeVar("T")
U = TypeVar("U")


class Shared(Protocol):
    @property
    def value(self) -> Any: ...


class Parts(ABC, Generic[T]):
    """One value for each partition."""

    @abstractmethod
    def map(self, *functions: Callable[[T], U]) -> Parts[U]:
        """Apply each function to each part. Every result is a part of its own."""

    @abstractmethod
    def gather(self, function: Callable[[T], U]) -> list[U]:
        """Bring the function's result for every part to the driver."""

    @abstractmethod
    def reduce(self, function: Callable[[T], U], merge: Callable[[U, U], U], nothing: U) -> U:
        """Merge the function's results, in any order."""

    @abstractmethod
    def add_up(self, function: Callable[[T], Iterable[U]], pieces: int) -> list[U]:
        """Sum the first piece that the function gives for each part, the second, and so on."""

    @abstractmethod
    def update(self, function: Callable[[T], tuple[T, dict]]) -> dict:
        """Replace each part, and merge the reports that come with them. Some may be missing."""

    @abstractmethod
    def share(self, value: object) -> Shared:
        """Make a value readable in functions, until the next `save` or `release`."""

    @abstractmethod
    def save(self, folder: Location) -> None:
        """Write the parts to a checkpoint."""

    @abstractmethod
    def load(self, folder: Location) -> Parts[Any]:
        """Read what parts of this kind saved."""

    def keep(self) -> Parts[T]:
        """Avoid computing the parts again, until `release`."""
        return self

    @abstractmethod
    def release(self) -> None:
        """Free the parts and what was shared."""


@dataclass
class _Held:
    value: Any


@dataclass
class LocalParts(Parts[T]):
    values: list[T]
    threads: int

    def map(self, *functions: Callable[[T], U]) -> Parts[U]:
        return LocalParts(
            [v for function in functions for v in self.gather(function)], self.threads
        )

    def gather(self, function: Callable[[T], U]) -> list[U]:
        # Unlike those of concurrent.futures, these threads do not hold up Ctrl-C.
        with ThreadPool(self.threads) as pool:
            return pool.map(function, self.values, chunksize=1)

    def reduce(self, function: Callable[[T], U], merge: Callable[[U, U], U], nothing: U) -> U:
        return functools.reduce(merge, self.gather(function), nothing)

    def add_up(self, function: Callable[[T], Iterable[U]], pieces: int) -> list[U]:
        def add(first: Iterable[U], second: Iterable[U]) -> list[U]:
            return list(map(operator.add, first, second))

        return list(functools.reduce(add, map(function, self.values)))

    def update(self, function: Callable[[T], tuple[T, dict]]) -> dict:
        results = self.gather(function)
        self.values = [value for value, _ in results]
        return {key: entry for _, report in results for key, entry in report.items()}

    def share(self, value: object) -> Shared:
        return _Held(value)

    def save(self, folder: Location) -> None:
        (folder / "parts").write_bytes(pickle.dumps(self.values))

    def load(self, folder: Location) -> Parts[Any]:
        return LocalParts(pickle.loads((folder / "parts").read_bytes()), self.threads)

    def release(self) -> None:
        self.values = []


@dataclass
class SparkParts(Parts[T]):
    rdd: RDD[T]
    _broadcasts: list[Broadcast] = field(default_factory=list)

    def map(self, *functions: Callable[[T], U]) -> Parts[U]:
        return SparkParts(self.rdd.context.union([self.rdd.map(f) for f in functions]))

    def gather(self, function: Callable[[T], U]) -> list[U]:
        return self.rdd.map(function).collect()

    def reduce(self, function: Callable[[T], U], merge: Callable[[U, U], U], nothing: U) -> U:
        return self.rdd.map(function).treeAggregate(nothing, merge, merge)

    def add_up(self, function: Callable[[T], Iterable[U]], pieces: int) -> list[U]:
        # One piece at a time: together they are more than a small JVM can pass on.
        numbered = self.rdd.flatMap(lambda part: enumerate(function(part)))
        return list(numbered.reduceByKey(operator.add, pieces, int).values().toLocalIterator(True))

    def update(self, function: Callable[[T], tuple[T, dict]]) -> dict:
        """A task that fails after caching its part is retried without its report (SPARK-41497)."""
        reports: Accumulator[dict] = self.rdd.context.accumulator({}, KeyedResults())

        def replace(part: T) -> T:
            part, report = function(part)
            reports.add(report)
            return part

        self._replace(self.rdd.map(replace))
        found, reports.value = reports.value, {}  # Spark keeps an accumulator for ever
        return found

    def share(self, value: object) -> Shared:
        # Kept to recompute what a lost worker held. They cannot be unpersisted meanwhile: an
        # executor would keep the path of the file that it deleted.
        self._broadcasts.append(self.rdd.context.broadcast(value))
        return self._broadcasts[-1]

    def save(self, folder: Location) -> None:
        """The parts are read back from there, which cuts their lineage."""
        self.rdd.saveAsPickleFile((folder / "parts").uri, batchSize=1)
        self._replace(self.load(folder).rdd)
        self._destroy_broadcasts()

    def load(self, folder: Location) -> SparkParts[Any]:
        pattern = (folder / "parts").pattern.replace(",", r"\,")
        return SparkParts(self.rdd.context.pickleFile(pattern, 1))

    def keep(self) -> Parts[T]:
        # A part is one large record: in the heap, a few would overrun Spark's default of 1 GB.
        self.rdd.persist(StorageLevel.DISK_ONLY)
        return self

    def release(self) -> None:
        self.rdd.unpersist()
        self._destroy_broadcasts()

    def _replace(self, rdd: RDD[T]) -> None:
        earlier, self.rdd = self.rdd, rdd
        self.keep()
        self.rdd._jrdd.count()  # counted in the JVM, so the arrays do not travel to Python again
        earlier.unpersist()

    def _destroy_broadcasts(self) -> None:
        while self._broadcasts:
            self._broadcasts.pop().destroy()
