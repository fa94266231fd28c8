"""What `find_inputs` learns about the files, for `read_posts`."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import pyarrow as pa

from hefspark.corpus.readers.account import FormatUsed
from hefspark.corpus.readers.layouts import ExportLayout
from hefspark.errors import InputError
from hefspark.store.locations import FileInfo
from hefspark.tables.dates import DateOrder
from hefspark.tables.layout import Layout

Format = Literal["Parquet", "JSON Lines", "JSON", "CSV", "workbook", "HTML table", "text"]

# Where a row came from. ITEM tells apart the records on one line.
FILE, ROW, ITEM = "_file", "_row", "_item"
# Whether the id is a platform's own, and so names one post wherever it is found.
PLATFORM_ID = "_platform_id"


class NoPostsError(InputError):
    """The file is sound, but holds something other than posts. `names` are its columns."""

    def __init__(self, message: str, names: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.names = names


def damage_message(where: object, error: Exception) -> str:
    return f"Cannot read {where} ({error}). Repair it, or leave it out of the input."


@dataclass(frozen=True)
class DateStyle:
    """What a file's dates show when they are seen together."""

    order: DateOrder | None = None
    are_days: bool = False  # each is at midnight, so none has a time of day
    follow_ids: bool = False  # each is its tweet id's time, in a zone that is not written


@dataclass(frozen=True)
class Source:
    """One file, member of a zip or tar file, or sheet, and how to read it."""

    file: FileInfo
    format: Format = "text"
    member: str | None = None
    sheet: str | None = None
    compression: str | None = None
    encoding: str = "utf_8"
    header: Layout = field(default_factory=Layout)
    schema: pa.Schema | None = None  # of Parquet
    beside: tuple[str, ...] = ()  # the names of files in the same folder that add to the posts
    names: tuple[str, ...] = ()
    layout: ExportLayout | None = None  # of a file with no header
    guessed: dict[str, str] = field(default_factory=dict)  # the columns found from their values
    dates: DateStyle = DateStyle()
    used: FormatUsed = field(default_factory=lambda: FormatUsed(name=""))

    def __str__(self) -> str:
        return f"{self.path}, sheet {self.sheet}" if self.sheet else self.path

    @property
    def path(self) -> str:
        return f"{self.file.location}/{self.member}" if self.member else str(self.file.location)

    @property
    def is_json(self) -> bool:
        return self.format in ("JSON", "JSON Lines")

    @property
    def has_utf8_lines(self) -> bool:
        """Whether reading can start at any line."""
        is_alone = not self.member and not self.beside
        return self.format == "JSON Lines" and self.encoding == "utf_8" and is_alone


@dataclass(frozen=True)
class Inputs:
    """The sources of posts, and the files and sheets among the inputs that hold none."""

    sources: list[Source]
    ignored: list[str]

    @property
    def names(self) -> list[str]:
        """The columns that the files' first records have; nested ones have dotted names."""
        names = (name.removesuffix(".") for source in self.sources for name in source.names)
        return list(dict.fromkeys(names))

    @property
    def files(self) -> list[FileInfo]:
        return list(dict.fromkeys(source.file for source in self.sources))

    @property
    def formats(self) -> tuple[FormatUsed, ...]:
        """How the sources are read, the most frequent way first."""
        ways = {repr(source.used): source.used for source in self.sources}
        counts = Counter(repr(source.used) for source in self.sources).most_common()
        return tuple(ways[way].model_copy(update={"files": count}) for way, count in counts)
