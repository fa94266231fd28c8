"""The topics of scored posts: their terms, and how many posts each has as its main one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.errors import InputError
from hefspark.scores.filters import has_value, several
from hefspark.scores.questions import Question
from hefspark.scores.sums import Sums
from hefspark.scores.table import Scores
from hefspark.store.output import is_daily
from hefspark.tables import plain_name

SHOWN_TERMS = 8


@dataclass(frozen=True)
class Topics:
    """`terms` are each topic's top terms; a DataFrame has none. `models` have these topics."""

    terms: dict[int, list[str]]
    models: list[str]

    @classmethod
    def of(cls, scores: Scores) -> Topics:
        """Those of the model that scored the table last."""
        if not scores.has("topic"):
            raise InputError("These scores have no topics. Score the posts again with `score`.")
        table = scores.side_table("topic_terms")
        if table is None or scores.manifest is None:
            return cls({}, [])
        by_model: dict[str, dict[int, list[str]]] = {}
        for row in table.to_pylist():
            by_model.setdefault(row["model_id"], {})[row["topic"]] = row["terms"][:SHOWN_TERMS]
        latest = by_model.get(scores.manifest["model_id"], {})
        return cls(latest, [model for model, terms in by_model.items() if terms == latest])

    def words(self, topic: int) -> str:
        return " ".join(self.terms.get(topic, ()))

    def named(self, given: Sequence[str | int]) -> list[int]:
        """The topics that a user means, each by its number or by one of its terms."""
        chosen = []
        for name in (plain_name(part) for one in several(given) for part in one.split(",")):
            if name.isdecimal() and (not self.terms or int(name) in self.terms):
                chosen.append(int(name))
            elif holders := [
                t for t, terms in self.terms.items() if name in map(plain_name, terms)
            ]:
                chosen += holders
            else:
                raise InputError(
                    f"--topic {name!r} is neither a topic's number nor one of its first "
                    f"{SHOWN_TERMS} terms. `hefspark summarize --topics` lists the topics."
                )
        return list(dict.fromkeys(chosen))

    def comparable(self, scores: Scores) -> Scores:
        """Drop the posts of a model with other topics, in which a number means something else."""
        if not self.models or not scores.manifest or not is_daily(scores.manifest):
            return scores
        return scores.then(partial(_scored_by, self.models), ["model_id"])


def count_topics(scores: Scores, by: Sequence[str] = ()) -> Sums:
    """The `posts` of each `topic`, for each value of the columns `by`."""

    def count(batch: pa.RecordBatch) -> Sums:
        keys = {"topic": batch["topic"].cast(pa.int32()), **{name: batch[name] for name in by}}
        return Sums(keys, {"posts": np.ones(len(batch))}).by(*keys)

    counts = scores.ask(Question(["topic", *by], count, Sums.combine))
    return counts.take(np.flatnonzero(pc.is_valid(counts.keys["topic"]).to_numpy(False)))


def largest_topics(scores: Scores, count: int) -> list[int]:
    """The topics with most posts, largest first."""
    counts = count_topics(scores)
    return list(counts["topic"][np.lexsort((counts["topic"], -counts["posts"]))[:count]].tolist())


def _scored_by(models: Sequence[str], batch: pa.RecordBatch) -> pa.RecordBatch:
    return batch.filter(has_value(models, batch["model_id"]))
