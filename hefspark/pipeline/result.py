"""What every command's function returns: typed findings, and the tables that it stored."""

from __future__ import annotations

import atexit
import html
import shutil
import tempfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, PrivateAttr

from hefspark.errors import InputError
from hefspark.pipeline.screen import one_line
from hefspark.store.locations import Location, Place, locate
from hefspark.store.manifest import Manifest

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame

Lines = Iterator[tuple[str, str]]
"""A summary: each line is a short title and a text."""

_SHOWN_ROWS = 10


class Record(BaseModel):
    """Typed values that are stored as JSON. A value that is not a number is stored as NaN."""

    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")


class Result(Record):
    """A command's findings, which are also the entries of its manifest, and its stored tables.

    `tables_written` gives the meaning of each table and of its columns, for the docs.
    The first table is the one that a notebook shows.
    """

    tables_written: ClassVar[dict[str, TableDoc]] = {}

    _folder: Location = PrivateAttr()
    _manifest: Manifest = PrivateAttr()

    @classmethod
    def stored(cls, folder: Location, manifest: Manifest) -> Self:
        """The result that a folder holds."""
        result = cls.model_validate(dict(manifest))
        result._folder, result._manifest = folder, manifest
        return result

    @property
    def folder(self) -> Location:
        return self._folder

    @property
    def table_names(self) -> list[str]:
        return [name for name in self["contents"] if "." not in name]

    def __fspath__(self) -> str:
        """A result stands for its folder, so one function's result is the next one's input."""
        return self._folder.path

    def __getitem__(self, key: str) -> Any:
        """An entry of manifest.json."""
        return self._manifest[key]

    def to_pandas(self, table: str | None = None) -> pd.DataFrame:
        """Read a whole table into memory; by default the main one."""
        import pandas as pd

        with self._table(table).local_copy() as path:
            return pd.read_parquet(path)

    def to_spark(self, table: str | None = None) -> DataFrame:
        """Open a table in the running Spark session, or in a new one; by default the main one."""
        from hefspark.spark.session import get_spark

        return get_spark().read.parquet(self._table(table).pattern)

    def findings(self) -> Lines:
        """The lines that the command prints when it ends."""
        return iter(())

    def summary(self) -> list[tuple[str, str]]:
        written = ("Wrote", f"{self.folder}: {', '.join(self['contents'])}")
        return [(title, one_line(text)) for title, text in (*self.findings(), written)]

    def __str__(self) -> str:
        return "\n".join(f"{title:<9} {text}" for title, text in self.summary())

    def _repr_html_(self) -> str:
        """The summary and the first rows of the main table, for a notebook."""
        import pyarrow.dataset as ds

        shown = f"<pre>{html.escape(str(self))}</pre>"
        if self.table_names and "://" not in self.folder.path:
            table = ds.dataset(self._table(None).path, partitioning="hive")
            shown += table.head(_SHOWN_ROWS).to_pandas().to_html(index=False)
        return shown

    def _table(self, name: str | None) -> Location:
        held = self.table_names
        name = name or next((n for n in (*self.tables_written, *held) if n in held), "")
        if name not in held:
            raise InputError(f"{self.folder} has no table {name!r}. It has: {', '.join(held)}.")
        return self.folder / name


class TableDoc(Record):
    """What one row of a stored table is, and what each of its columns means."""

    meaning: str
    columns: dict[str, str]


def out_folder(out: Place | None) -> Location:
    """Locate `out`. Without one, results go to a temporary folder that lasts until Python exits."""
    if out is not None:
        return locate(out)
    temporary = tempfile.mkdtemp(prefix="hefspark-")
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    return locate(temporary) / "result"
