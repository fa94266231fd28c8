"""What `find`, `summarize` and `compare` share: their arguments, side files and results."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from typing import Any, TypeVar, cast
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq

from hefspark.errors import OutputError
from hefspark.pipeline import arguments as shared
from hefspark.pipeline.declaration import Declaration, GivenFiles, SideFile
from hefspark.pipeline.result import Lines, Result, out_folder
from hefspark.pipeline.screen import one_line
from hefspark.scores.checks import Checks
from hefspark.scores.filters import add_filters
from hefspark.scores.local_rows import without_pandas
from hefspark.scores.measures import NO_TIME_OF_DAY, NOT_SCORED, UNDATED
from hefspark.scores.table import Scores, is_read_locally
from hefspark.settings import Settings
from hefspark.store.locations import Location, Place, locate
from hefspark.store.output import Output, Workspace, require_outside_results
from hefspark.tables import TableInput, is_frame
from hefspark.tables.sheets import check_sheet, is_sheet, write_sheet

JOIN = SideFile(
    "join",
    "Tables of more columns, each with `id`, `user_id` or `screen_name`, or other results.",
    several=True,
)
CHECK = SideFile("check", "Labels of random posts, by `id`, which correct the model's errors.")

_LEFT_OUT = {
    "retweet": "retweet{s}",
    "automatic": "automatic post{s}",
    NOT_SCORED: "post{s} that could not be scored",
    NO_TIME_OF_DAY: "post{s} with no time of day",
    UNDATED: "post{s} whose time is not known",
}
_NOT_SHEETS = (".tsv", ".xls", ".json", ".jsonl", ".txt", ".html")


class AnswerResult(Result):
    """The base of these commands' results. `filters` are written as flags."""

    filters: str
    time_zone: str

    def read(self, table: str | None = None) -> pa.Table:
        """Read a whole table as Arrow; by default the main one."""
        with self._table(table).local_copy() as path:
            return pa.concat_tables(pq.ParquetFile(p).read() for p in sorted(path.glob("part-*")))


R = TypeVar("R", bound=AnswerResult)


def add_question_arguments(parser: ArgumentParser, declared: Declaration, aspect_help: str) -> None:
    """Add the folder of scores, the filters and whatever the command declares."""
    parser.add_argument("scores", metavar="DIR", help="A folder that run, score or mood wrote.")
    add_filters(parser, aspect_help)
    shared.add_declared(parser, declared)


def add_sheet_or_folder(parser: ArgumentParser) -> None:
    parser.add_argument("--out", help="A .xlsx or .csv file, or a folder, in place of the screen.")
    parser.add_argument("--overwrite", action="store_true", help="Replace the file.")


@contextmanager
def quick_start(scores: Place, settings: Settings) -> Iterator[None]:
    """For a command's process: do without pandas, unless Spark will need it."""
    pool = pa.default_memory_pool()
    # In so short a run, Arrow's own allocator spends more time in the kernel than it saves.
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        with without_pandas() if is_read_locally(scores, settings) else nullcontext():
            yield
    finally:
        pa.set_memory_pool(pool)


def several_tables(given: TableInput | Sequence[TableInput]) -> list[TableInput]:
    """One side table or several, as a list."""
    is_one = is_frame(given) or isinstance(given, str) or not isinstance(given, Sequence)
    return [given] if is_one else list(given)  # type: ignore[list-item, arg-type]


def given_checks(
    check: TableInput | None, scores: Scores, settings: Settings
) -> tuple[Checks | None, list[str]]:
    """Read the labels of `--check`, if it was given, with notes on them."""
    if check is None:
        return None, []
    from hefspark.pipeline.check_file import read_checks  # the label reader loads SciPy

    return read_checks(check, scores, settings)


def sheet_named(out: Place | None, overwrite: bool) -> Location | None:
    """`out` if it names a sheet that may be written, and None if it names a folder or nothing."""
    if out is None:
        return None
    target = locate(out)
    require_outside_results(target)
    if is_sheet(target):
        check_sheet(target, overwrite=overwrite)
        return target
    if not target.is_dir() and target.name.lower().endswith(_NOT_SHEETS):
        raise OutputError(f"Cannot write {target}. Name a .xlsx or .csv file, or a folder.")
    return None


def produce_answer(
    declared: Declaration,
    result: type[R],
    kind: str,
    out: Place | None,
    write: Callable[[Workspace], R],
    *,
    scores: Scores,
    settings: Settings,
    files: GivenFiles,
    question: object,
) -> R:
    """Run `write` and commit what it stages, unless `out` already answers this `question`."""
    # An answer may stand beside the tables that it is about, so only those count as its input.
    contents = scores.manifest["contents"] if scores.manifest else ()
    inputs = [scores.folder / name for name in contents if scores.folder]
    output, key = Output(out_folder(out), kind), (scores.cache_key, question)
    # One frame among the joined tables is enough to tell that the answer is never up to date.
    files = {**files, JOIN: next(filter(is_frame, cast("list", files[JOIN])), files[JOIN])}
    return declared.produce(
        result, output, write, settings, files=files, cache_key=key, inputs=inputs
    )


def write_as_sheet(table: pa.Table, sheet: Location, time_zone: str) -> None:
    write_sheet(sheet, table.column_names, local_rows(table, time_zone))


def local_rows(table: pa.Table, time_zone: str) -> Iterable[tuple[Any, ...]]:
    """A table's rows, with times in the zone and in whole seconds."""

    def values(column: pa.ChunkedArray) -> list[Any]:
        if not pa.types.is_timestamp(column.type):
            return list(column.to_pylist())
        seconds = column.cast(pa.timestamp("s", "UTC"), safe=False).cast(pa.int64()).to_pylist()
        return [s if s is None else datetime.fromtimestamp(s, ZoneInfo(time_zone)) for s in seconds]

    return zip(*map(values, table.columns), strict=True)


def left_out_lines(left_out: dict[str, int]) -> Lines:
    if counts := ", ".join(
        f"{posts:,} " + _LEFT_OUT[why].format(s="s" * (posts > 1))
        for why, posts in left_out.items()
    ):
        by_kind = "retweet" in left_out or "automatic" in left_out
        yield "Left out", counts + ". --kind all counts every kind." * by_kind


def print_lines(lines: Lines) -> None:
    for title, text in lines:
        print(f"{title:<9} {one_line(text)}")
