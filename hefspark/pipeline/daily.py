"""What `prepare` and `score` share: their result may be a table that daily runs add to."""

from typing import Any

from hefspark.corpus import day_rules as rules
from hefspark.corpus.day_partitions import DailyRun
from hefspark.corpus.days import Days, Part, PartEntry, Parts
from hefspark.corpus.readers import ReadAccount
from hefspark.errors import SettingsError
from hefspark.pipeline.result import Lines, Result, TableDoc

DAY_COLUMNS = {
    "day": "Only in daily runs. The post's day in `time_zone`; for a post with no time, the last "
    "day of the run that brought it.",
    "arrival": "Only in daily runs. `on_time` if the post first came with its own day's run, "
    "`late` if with another's, and `undated` if it has no time.",
    "post_key": "Only in daily runs. The number by which a later run knows the post.",
}
READING_TABLES = {
    "rejected": TableDoc(
        meaning="A record that could not be read. The table is there only if there is one.",
        columns={
            "file": "The file that holds the record.",
            "place": "Its line or row.",
            "reason": "What is wrong with it.",
        },
    ),
    "withdrawn": TableDoc(
        meaning="A post that a delete notice named in a daily run. It is never stored again.",
        columns={"id": "The post's id."},
    ),
}

_SHOWN_LANGUAGES = 6
_CHANGES = {
    rules.ADDED: "added",
    rules.RENEWED: "scored again by this model",
    rules.WITHDRAWN: "removed for delete notices",
    rules.REPLACED: "removed by --replace",
}


class PostTableResult(Result):
    """The base of a result with a row for each post. The last two fields are of daily runs."""

    input: ReadAccount
    kept_columns: list[str]
    time_zone: str
    daily_run: DailyRun | None = None
    day_parts: dict[str, PartEntry] | None = None

    def day_findings(self) -> Lines:
        """What a daily run changed, and what is stored now."""
        if self.daily_run is None or self.day_parts is None:
            return
        changes = {rules.ADDED: 0} | self.daily_run.changes
        said = (f"{changes[name]:,} {text}" for name, text in _CHANGES.items() if name in changes)
        yield "Changed", ", ".join(said)
        days = sorted({Part.parse(name).day for name in self.day_parts})
        posts = sum(entry.counts["posts"] for entry in self.day_parts.values())
        span = f", {days[0]} to {days[-1]}," if days else ""
        yield "Days", f"{len(days):,} stored in {self.time_zone}{span} with {posts:,} posts in all"


def day_fields(parts: Parts, run: DailyRun) -> dict[str, Any]:
    """The fields of a `PostTableResult` for what `DayWriter.add` returned."""
    return {"daily_run": run, "day_parts": {str(part): entry for part, entry in parts.items()}}


def listed_languages(posts: dict[str, int]) -> str:
    """Spell out the first few of some counts by language."""
    counts = [f"{name} {number:,}" for name, number in posts.items()]
    more = len(counts[_SHOWN_LANGUAGES:])
    return "; ".join(counts[:_SHOWN_LANGUAGES]) + (f"; and {more} more" if more else "")


def require_days(days: Days | None, replace: bool) -> None:
    if replace and days is None:
        raise SettingsError("--replace needs the days to replace. Add --from and --to.")
