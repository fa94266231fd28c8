"""The account of what was read: what became of every record, and how the files were understood."""

from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict

_SHOWN_FORMATS = 4
_SHOWN_FIELDS = {
    "text": "text",
    "created_at": "time",
    "id": "id",
    "user_id": "author",
    "screen_name": "author's name",
}


class FormatUsed(BaseModel):
    """Files that were read alike. `columns` maps a post column to the input's name for it."""

    model_config = ConfigDict(frozen=True)

    name: str
    files: int = 1
    columns: dict[str, str] = {}
    unused_dates: tuple[str, ...] = ()

    def lines(self) -> Iterator[tuple[str, str]]:
        yield "Format", self.name + (f" ({self.files:,} files)" if self.files > 1 else "")
        used = [
            f"{part} from {self.columns[name]}"
            for name, part in _SHOWN_FIELDS.items()
            if name in self.columns
        ]
        needed = ("created_at", "id", "screen_name" if "screen_name" in self.columns else "user_id")
        lacking = [f"no {_SHOWN_FIELDS[name]}" for name in needed if name not in self.columns]
        if used:
            yield "Columns", ", ".join(used + lacking)
        if self.unused_dates:
            yield (
                "Unused",
                f"dates in {', '.join(self.unused_dates)}; to take the posts' times from one, add "
                "--set input.columns.created_at=NAME",
            )


class ReadAccount(BaseModel):
    """Read, skipped and rejected add up to the records of the input."""

    model_config = ConfigDict(frozen=True)

    read: int = 0
    skipped: dict[str, int] = {}
    rejected: int = 0
    bad_dates: int = 0
    day_only: int = 0
    made_ids: int = 0
    files: int = 0
    formats: tuple[FormatUsed, ...] = ()
    encodings: dict[str, int] = {}
    ignored_files: int = 0
    ignored_file_names: tuple[str, ...] = ()

    def lines(self) -> Iterator[tuple[str, str]]:
        """Yield the summary's lines, each a short title and a text."""
        for used in self.formats[:_SHOWN_FORMATS]:
            yield from used.lines()
        if more := len(self.formats[_SHOWN_FORMATS:]):
            yield "Format", f"{more} more; `hefspark inspect` shows them all"
        yield "Read", f"{self.read:,} posts"
        reasons = ", ".join(f"{n:,} {why.replace('_', ' ')}" for why, n in self.skipped.items())
        yield "Skipped", f"{sum(self.skipped.values()):,}" + (f" ({reasons})" if reasons else "")
        if self.rejected:
            yield "Rejected", f"{self.rejected:,}; the table `rejected` has places and reasons"
        if self.bad_dates:
            yield "Dates", f"{self.bad_dates:,} could not be read and are empty"
        if self.day_only:
            yield "Dates", f"{self.day_only:,} posts have a day but no time of day"
        if self.ignored_files:
            yield (
                "Ignored",
                f"{self.ignored_files:,} files or sheets that hold no posts, such as "
                f"{self.ignored_file_names[0]}",
            )
