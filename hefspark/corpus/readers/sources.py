"""What `find_inputs` learns about the files, for `read_posts`."""

from dataclasses import dataclass, field
from typing import Literal

import pyarrow as pa

from hefspark.store.locations import FileInfo
from hefspark.tables.layout import Layout

Format = Literal["parquet", "json lines", "json", "table", "workbook", "text"]

# Where a row came from. The columns travel with it until its fate is known.
FILE, SIZE, ROW = "_file", "_size", "_row"
# Whether the id is a platform's own, and so names one post wherever it is found.
PLATFORM_ID = "_platform_id"
# Only Parquet files of Mastodon statuses have it; the parsers leave such rows out themselves.
IS_PRIVATE = "_is_private"


@dataclass(frozen=True)
class Footer:
    """What a Parquet file says about itself."""

    schema: pa.Schema
    rows: int
    largest_group: int
    partition_keys: tuple[str, ...] = ()


@dataclass(frozen=True)
class ArchiveContext:
    """What an account archive keeps apart from its posts."""

    account: dict[str, str]
    long_texts: dict[str, str]


@dataclass(frozen=True)
class Source:
    """One file, or one member of a zip file, and how to read it."""

    file: FileInfo
    format: Format
    member: str | None = None
    compression: str | None = None
    encoding: str = "utf_8"
    layout: Layout = field(default_factory=Layout)
    names: tuple[str, ...] = ()
    day_first: bool | None = None
    footer: Footer | None = None
    archive: ArchiveContext | None = None

    def __str__(self) -> str:
        return f"{self.file.location}/{self.member}" if self.member else str(self.file.location)

    @property
    def has_utf8_lines(self) -> bool:
        """Whether reading can start at any line."""
        return self.format == "json lines" and self.encoding == "utf_8" and not self.member


@dataclass(frozen=True)
class Inputs:
    """The sources of posts, and the files in the given folders that hold none."""

    sources: list[Source]
    ignored: list[str]

    @property
    def names(self) -> list[str]:
        """The columns that the files' first records have; nested ones have dotted names."""
        return list(dict.fromkeys(name for source in self.sources for name in source.names))

    @property
    def files(self) -> list[FileInfo]:
        return list(dict.fromkeys(source.file for source in self.sources))
