"""A command's INPUT: files to read, a prepared corpus, or a DataFrame."""

from __future__ import annotations

import functools
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd
from pyspark.sql import DataFrame, SparkSession

from hefspark.corpus.days import WITHDRAWN
from hefspark.corpus.kinds import find_templates, with_kind
from hefspark.corpus.readers import Inputs, ReadAccount, find_inputs, read_posts
from hefspark.corpus.stored import POSTS, REJECTED, Corpus
from hefspark.corpus.term_columns import TOKEN_COLUMNS, tokenizer_from
from hefspark.errors import InputError
from hefspark.settings import Settings
from hefspark.spark.connect import require_classic
from hefspark.spark.session import get_spark
from hefspark.store.locations import Location, Place, named_places
from hefspark.store.manifest import peek_manifest
from hefspark.store.output import WORK_FOLDER, Workspace
from hefspark.store.parquet import require_shared, write_any_frame
from hefspark.text.tokenizer import TokenizerSpec

PostInput: TypeAlias = Place | Sequence[Place] | DataFrame | pd.DataFrame
"""What a function takes as posts: one or more files, folders or globs, a corpus, or a frame."""

_FEW_POSTS, _FEW_BYTES = 100_000, 8 << 20


@dataclass(frozen=True)
class Posts:
    """Use `frame` in one action, then call `finish` for the account of what was read.

    `notices` holds the `id` of each post that a delete notice names.
    """

    frame: DataFrame
    kept_columns: list[str]
    finish: Callable[[], ReadAccount]
    notices: DataFrame | None = None


@dataclass(frozen=True)
class PostSource:
    named: list[Location]
    found: Inputs | Corpus | DataFrame | pd.DataFrame
    settings: Settings

    @classmethod
    def find(cls, inputs: PostInput, settings: Settings) -> PostSource:
        """Check the inputs. For local paths this needs no JVM."""
        if isinstance(inputs, DataFrame | pd.DataFrame):
            return cls([], inputs, settings)
        named = list(map(_corpus_of_run, named_places(inputs)))
        corpora = [Corpus.open(place) if _is_corpus(place) else None for place in named]
        if len(corpora) == 1 and corpora[0]:
            return cls(named, corpora[0], settings)
        paths = [c.folder / POSTS if c else place for c, place in zip(corpora, named, strict=True)]
        return cls(named, find_inputs([place.path for place in paths], settings), settings)

    @property
    def cache_key(self) -> object:
        """What decides the posts; it changes when a file does."""
        if isinstance(self.found, Corpus):
            return self.found.manifest["id"], self.found.manifest["contents"].get(WITHDRAWN)
        if not isinstance(self.found, Inputs):
            return uuid.uuid4()  # nothing tells whether two frames hold the same rows
        files = [(info.location.path, info.size, info.modified) for info in self.found.files]
        return files, self.settings.input.model_dump(), self.settings.time_zone

    def spark(self) -> SparkSession:
        if isinstance(self.found, Corpus):
            is_small = self.found.manifest["counts"]["posts"] < _FEW_POSTS
        elif isinstance(self.found, Inputs):
            is_small = sum(file.size for file in self.found.files) < _FEW_BYTES
        else:
            is_small = isinstance(self.found, pd.DataFrame) and len(self.found) < _FEW_POSTS
        return get_spark(self.settings, light=is_small)

    def tokenizer(self) -> TokenizerSpec:
        """A prepared corpus's own, unless the settings name another."""
        if isinstance(self.found, Corpus) and not self.settings.text.model_fields_set:
            return self.found.tokenizer
        return tokenizer_from(self.settings)

    def read(
        self,
        spark: SparkSession,
        workspace: Workspace,
        tokenizer: TokenizerSpec | None = None,
        *,
        is_daily: bool = False,
    ) -> Posts:
        """Open the posts. They have `lang` and `terms` only if those were made by `tokenizer`.

        A daily run may be of delete notices alone, and a corpus in days gives it its parts.
        """
        require_classic(spark, "A command that reads posts")
        require_shared(spark, workspace.scratch)
        if isinstance(corpus := self.found, Corpus):
            frame = corpus.posts(spark, with_parts=is_daily)
            if corpus.tokenizer != tokenizer:
                frame = frame.drop(*TOKEN_COLUMNS)
            account = ReadAccount(read=corpus.manifest["counts"]["posts"])
            notices = corpus.notices(spark) if is_daily else None
            return Posts(frame, corpus.kept_columns, lambda: account, notices)
        files, scratch = self.found, workspace.scratch
        if not isinstance(files, Inputs):  # as a file, a frame meets all the rules that files do
            write_any_frame(files, scratch / "DataFrame")
            files = find_inputs([(scratch / "DataFrame").path], self.settings)
        reading = read_posts(
            spark, files, self.settings, scratch / "reading", may_be_empty=is_daily
        )

        @functools.cache
        def finish() -> ReadAccount:
            account = reading.finish(workspace.staging / REJECTED)
            if is_daily and not account.read and reading.notices is None:
                raise InputError(
                    f"There are no posts or delete notices in {files.sources[0]}. Check the input."
                )
            return account

        frame = with_kind(reading.posts, find_templates(reading.uncounted, reading.records))
        return Posts(frame, reading.kept_columns, finish, reading.notices)


def _corpus_of_run(place: Location) -> Location:
    """The folder that `run` wrote stands for its corpus."""
    manifest = peek_manifest(place) if place.is_dir() else None
    is_run = manifest and manifest["kind"] == "scores" and _is_corpus(place / "corpus")
    return place / "corpus" if is_run else place


def _is_corpus(place: Location) -> bool:
    """An unfinished one counts, so that opening it fails instead of reading half of its parts."""
    if not place.is_dir():
        return False
    manifest = peek_manifest(place)
    return manifest["kind"] == "corpus" if manifest else (place / WORK_FOLDER).exists()
