"""All the inputs as one DataFrame of posts, and the account of every record."""

from collections import Counter

from pyspark.sql import DataFrame, Observation, SparkSession
from pyspark.sql import functions as F

from hefspark.corpus.readers import duplicates
from hefspark.corpus.readers.account import ReadAccount
from hefspark.corpus.readers.batches import DELETED_ID, REJECTION
from hefspark.corpus.readers.chunks import DELETE_NOTICE, DUPLICATE, PRIVATE, WITHDRAWN
from hefspark.corpus.readers.columns import extra_columns, kept_name
from hefspark.corpus.readers.parsed_parts import Parsed, parse_sources
from hefspark.corpus.readers.sources import FILE, ITEM, ROW, Inputs
from hefspark.corpus.schema import POST_COLUMNS
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.spark.batches import column
from hefspark.spark.connect import core_count
from hefspark.store.locations import Location
from hefspark.store.parquet import write_table

_TINY_ROWS = 10_000
_MIN_SPLIT_BYTES = 4 << 20  # Spark's default for spark.sql.files.openCostInBytes
_ALWAYS_KEPT = ("id", "text", "created_at", "user_id")
_LISTED = 100


def made_id(*columns: str) -> str:
    """Return SQL for the id, or for one made from these columns where it is missing."""
    return f"coalesce(id, concat('h', lpad(hex(xxhash64({', '.join(columns)})), 16, '0')))"


class Reading:
    """`posts` is to be used in exactly one action, which also counts them; then call `finish`.

    `uncounted` is the same posts for any other action, and `records` is at least their number.
    `notices` has the ids that delete notices name.
    """

    def __init__(self, parsed: Parsed, inputs: Inputs, settings: Settings, scratch: Location):
        self._parsed, self._inputs = parsed, inputs
        self._counts = sum((tally.posts for tally in parsed.tallies), Counter[str]())
        self._skipped = sum((tally.skipped for tally in parsed.tallies), Counter[str]())
        self._rejected = sum(tally.rejected for tally in parsed.tallies)
        kept = dict.fromkeys(map(kept_name, settings.input.keep))
        self.kept_columns = [name for name in kept if name not in _ALWAYS_KEPT]
        self.records, self.notices = self._counts["all"], None
        if self._skipped[DELETE_NOTICE.reason]:
            self.notices = parsed.rows.selectExpr(f"{DELETED_ID} AS id").dropna()
        rows = self._marked(scratch)
        # The folder is no part of the id, so moving the files changes nothing.
        made = made_id(f"substring_index({FILE}, '/', -1)", ROW, ITEM, "text", "created_at")
        names = [*POST_COLUMNS, *extra_columns(settings.input)]
        columns = [F.expr(made).alias("id"), *map(column, names[1:])]
        marks = {WITHDRAWN.reason: duplicates.IS_WITHDRAWN, DUPLICATE.reason: duplicates.IS_REPEAT}
        is_left, left_out = F.lit(True), []
        for reason, mark in marks.items():
            if mark in rows.columns:
                left_out.append(F.count_if(is_left & F.col(mark)).alias(reason))
                is_left &= ~F.col(mark)
        self.posts = self.uncounted = rows.where(is_left).select(columns)
        self._observation = Observation() if left_out else None
        if self._observation:
            self.posts = rows.observe(self._observation, *left_out).where(is_left).select(columns)

    def _marked(self, scratch: Location) -> DataFrame:
        """The posts, with repeats and withdrawn ones marked if there may be any."""
        rows = self._parsed.rows.where(f"{REJECTION} IS NULL AND {DELETED_ID} IS NULL")
        parts = [f for f in (scratch / "parsed").files() if f.location.name.endswith(".parquet")]
        with_ids = self.records - self._counts["made_ids"]
        if with_ids > 1 and not duplicates.are_distinct([p.location for p in parts], with_ids):
            rows = duplicates.mark_repeats(rows, scratch / "repeats")
        if self.notices and self.records:
            count = self._skipped[DELETE_NOTICE.reason]
            rows = duplicates.mark_withdrawn(rows, self.notices, count)
        cores = core_count(rows.sparkSession)
        is_lumpy = sum(part.size for part in parts) < cores * _MIN_SPLIT_BYTES
        return (
            rows.repartition(cores, ROW, ITEM)
            if is_lumpy and cores > 1 and self.records > _TINY_ROWS
            else rows
        )

    def require_text(self) -> None:
        """Refuse an input in which no post has any text."""
        if self._counts["with_text"]:
            return
        first, more = self._inputs.sources[0], len(self._inputs.sources) - 1
        counts = (self._skipped + Counter(rejected=self._rejected)).items()
        found = ", ".join(f"{reason.replace('_', ' ')}: {count:,}" for reason, count in counts)
        is_private = self._skipped[PRIVATE.reason]
        raise InputError(
            f"There are no posts with text in {first}{f' and {more} more' if more else ''}"
            f"{f' ({found})' if found else ''}. "
            + (
                "Only public posts are read; see docs/input.md."
                if is_private
                else "Check the input and input.columns.text."
            )
        )

    def finish(self, rejected_table: Location) -> ReadAccount:
        """Write the rejected records, if any, and return the account."""
        if self._rejected:
            rejections = self._parsed.rows.dropna(subset=REJECTION).selectExpr(
                f"{FILE} AS file",
                f"concat(if(endswith({FILE}, '.parquet'), 'row ', 'line '), {ROW}) AS place",
                f"{REJECTION} AS reason",
            )
            write_table(rejections.coalesce(1), rejected_table)
        left_out = Counter(self._observation.get if self._observation else {})
        sources, ignored = self._inputs.sources, self._inputs.ignored
        return ReadAccount(
            read=self.records - left_out.total(),
            skipped=dict(sorted((self._skipped + left_out).items())),
            rejected=self._rejected,
            bad_dates=self._counts["bad_dates"],
            day_only=self._counts["day_only"],
            made_ids=self._counts["made_ids"],
            files=len({source.path for source in sources}),
            formats=self._inputs.formats[:_LISTED],
            encodings=Counter(s.encoding for s in sources if s.encoding != "utf_8"),
            ignored_files=len(ignored),
            ignored_file_names=tuple(ignored[:_LISTED]),
        )


def read_posts(
    spark: SparkSession,
    inputs: Inputs,
    settings: Settings,
    scratch: Location,
    *,
    may_be_empty: bool = False,
) -> Reading:
    """Read the inputs into `scratch`, which must last until the posts have been used."""
    parsed = parse_sources(spark, inputs.sources, settings, scratch / "parsed")
    reading = Reading(parsed, inputs, settings, scratch)
    if not may_be_empty:
        reading.require_text()
    return reading
