"""The filters that every command shares: which posts it works on.

Each rule is written once, as a test of an Arrow column. A Spark frame runs the same tests.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.corpus.periods import time_limit
from hefspark.errors import InputError
from hefspark.scores.names import chosen_names, find_name, named_aspects, suggestion
from hefspark.tables.layout import plain_name
from hefspark.text.keywords import Keywords

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

KINDS = ("original", "reply", "retweet", "automatic")
OWN_WORDS = ("original", "reply")
"""The kinds of post that shares count by default."""

_REMEDIES = {
    "text": "--keyword has no text to search. Leave it out, or score the posts again with "
    "scores.text_and_author=true.",
    "aspects": "--aspect needs an aspect model. Add --model, such as results/model.",
    "kind": "These posts have no kinds. Leave out --kind, or score them again.",
    "created_at": "These posts have no column created_at. Leave out --from and --to.",
}


@dataclass(frozen=True)
class Filters:
    """A post must pass every filter that is set. Within one filter, any of its values will do.

    `since` and `until` are days, both included, or times. `where` gives values by column.
    """

    since: str | date | None = None
    until: str | date | None = None
    keywords: Sequence[str] = ()
    aspects: Sequence[str] = ()
    kinds: Sequence[str] = ()
    languages: Sequence[str] = ()
    where: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        kinds = chosen_names(several(self.kinds), (*KINDS, "all"), "--kind", "a kind of post")
        languages = ",".join(several(self.languages)).lower().replace(",", " ").split()
        tidy = {
            "keywords": several(self.keywords),
            "aspects": several(self.aspects),
            "kinds": KINDS if "all" in kinds else tuple(kinds),
            "languages": tuple(languages),
            "where": {name: several(values) for name, values in self.where.items()},
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        if not all(word.strip() for word in self.keywords):
            raise InputError("--keyword is empty. Give a word, or leave it out.")

    def __bool__(self) -> bool:
        return any(getattr(self, each.name) for each in fields(self))

    def __str__(self) -> str:
        """The filters as flags. Equal filters give equal text, so it also serves as a cache key."""
        values = {
            "--from": several(self.since or ()),
            "--to": several(self.until or ()),
            "--keyword": self.keywords,
            "--aspect": self.aspects,
            "--kind": self.kinds,
            "--lang": self.languages,
            "--where": [f"{name}={v}" for name, values in self.where.items() for v in values],
        }
        return " ".join(
            " ".join([flag, *(repr(value) if " " in value else value for value in given)])
            for flag, given in values.items()
            if given
        )

    def for_model(self, aspects: Collection[str]) -> Filters:
        """These filters with the aspects named as the model names them."""
        return replace(self, aspects=named_aspects(self.aspects, aspects))

    def times(self, time_zone: str) -> tuple[float, float]:
        """The first second since 1970 that passes, and the first after it that does not."""
        first = time_limit(self.since, "--from", time_zone).timestamp() if self.since else -np.inf
        end = time_limit(self.until, "--to", time_zone).timestamp() if self.until else np.inf
        if first >= end:
            raise InputError(f"--from {self.since} is after --to {self.until}. Swap them.")
        return first, end

    def selection(self, columns: Collection[str], time_zone: str) -> Selection:
        """Check the filters against a table that has these columns, and make their tests."""
        tests: list[tuple[str, Callable[[pa.Array], pa.Array]]] = []
        if self.since or self.until:
            tests.append(("created_at", partial(_is_between, *self.times(time_zone))))
        kinds = () if len(self.kinds) == len(KINDS) else self.kinds
        for name, values in (("kind", kinds), ("lang", self.languages), ("aspects", self.aspects)):
            if values:
                tests.append((name, partial(has_value, values)))
        for name, values in self.where.items():
            tests.append((find_name(name, columns) or name, partial(has_value, values)))
        if self.keywords:
            tests.append(("text", Keywords(self.keywords).any_in))
        for name, _ in tests:
            if name not in columns:
                unknown = f"The posts have no column {name!r}. {suggestion(name, columns)}"
                raise InputError(_REMEDIES.get(name, unknown))
        return Selection(tuple(tests))

    def apply(self, posts: DataFrame, time_zone: str) -> DataFrame:
        """The rows of a Spark frame that pass."""
        selection = self.selection(posts.columns, time_zone)

        def passing(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return map(selection, batches)

        return posts.mapInArrow(passing, posts.schema) if selection.tests else posts


@dataclass(frozen=True)
class Selection:
    """Filters that are ready to run: each test with the column that it reads, cheapest first."""

    tests: tuple[tuple[str, Callable[[pa.Array], pa.Array]], ...] = ()

    @property
    def columns(self) -> list[str]:
        return [name for name, _ in self.tests]

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """The rows of a batch that pass."""
        for name, test in self.tests:
            batch = batch.filter(test(batch[name]))
        return batch


def has_value(wanted: Sequence[str], values: pa.Array) -> pa.Array:
    """Whether each value is one of those typed, in any case or width.

    A list needs to hold one. An empty text stands for a missing value.
    """
    if pa.types.is_list(values.type) or pa.types.is_large_list(values.type):
        found = np.zeros(len(values), bool)
        holders = pc.list_parent_indices(values).filter(has_value(wanted, values.flatten()))
        found[holders.to_numpy()] = True
        return pa.array(found)
    plain = {plain_name(value) for value in wanted}
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        for value in wanted:
            with suppress(pa.ArrowInvalid):
                plain.add(pa.scalar(value).cast(pa.float64()).cast(values.type).cast("str").as_py())
    coded = values.cast(pa.string()).dictionary_encode(null_encoding="encode")
    is_wanted = [plain_name(value or "") in plain for value in coded.dictionary.to_pylist()]
    return pa.array(is_wanted, pa.bool_()).take(coded.indices)


def several(values: object) -> tuple[str, ...]:
    """One value or a collection of them, as texts."""
    given = values if isinstance(values, Collection) and not isinstance(values, str) else [values]
    return tuple("" if value is None else str(value) for value in given)


def add_filters(
    parser: ArgumentParser, aspect_help: str = "Only posts about any of these."
) -> None:
    """Add the flags that `filters_from` reads."""
    add = parser.add_argument_group("filters").add_argument
    many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("--from", dest="since", metavar="DATE", help="The first day, or a time.")
    add("--to", dest="until", metavar="DATE", help="The last day, or a time.")
    add("--keyword", metavar="WORD", help="Only posts with this word. Repeatable.", **repeated)
    add("--aspect", metavar="ASPECT", help=aspect_help, **many)
    add("--kind", metavar="KIND", help=f"Only these kinds: {', '.join(KINDS)} or all.", **many)
    add("--lang", metavar="CODE", help="Only posts in these languages, such as ja.", **many)
    add("--where", metavar="COLUMN=VALUE", help="Only posts with it. Repeatable.", **repeated)


def filters_from(options: Namespace) -> Filters:
    """The filters that the flags of `add_filters` give."""
    where: dict[str, list[str]] = {}
    for condition in options.where:
        name, equals, value = condition.partition("=")
        if not (name and equals):
            raise InputError(f"--where {condition!r} is not COLUMN=VALUE. Write region=Tokyo.")
        where.setdefault(name.strip(), []).append(value)
    lists = (options.keyword, options.aspect, options.kind, options.lang)
    return Filters(options.since, options.until, *lists, where=where)


def _is_between(first: float, end: float, times: pa.Array) -> pa.Array:
    seconds = times.cast(pa.timestamp("us", "UTC"), safe=False).cast(pa.int64()).to_numpy(False)
    return pa.array((seconds >= first * 1e6) & (seconds < end * 1e6))
