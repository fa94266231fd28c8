import gzip
import json
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from hefspark.corpus.readers import find_inputs, read_posts
from hefspark.corpus.readers.batches import Tally, batch_schema, to_batches
from hefspark.corpus.readers.bundles import Opener
from hefspark.corpus.readers.local_parts import source_pieces
from hefspark.settings import build_settings
from hefspark.store.locations import locate


@pytest.fixture(scope="session")
def save():
    """Writes text, bytes, or a list of values as JSON Lines, and returns the path."""

    def save(path, content):
        if isinstance(content, list):
            content = "".join(json.dumps(value) + "\n" for value in content)
        content = content.encode() if isinstance(content, str) else content
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
        return path

    return save


@pytest.fixture(scope="session")
def parse():
    """The posts of a path and their tally, with no JVM. Repeats stay."""

    def parse(path, *overrides):
        settings = build_settings(overrides=overrides)
        inputs, tally, rows = find_inputs([str(path)], settings), Tally(0), []
        schema = batch_schema(inputs.sources, settings)
        with Opener() as opener:
            for source in inputs.sources:
                pieces = source_pieces(source, settings, opener)
                batches = to_batches(pieces, source, settings, schema, tally)
                found = (row for batch in batches for row in batch.to_pylist())
                rows += sorted(found, key=lambda row: (row["_row"], row["_item"] or 0))
        posts = [row for row in rows if not row["_rejection"] and not row["_deleted_id"]]
        return SimpleNamespace(
            posts=posts,
            texts=[post["text"] for post in posts],
            rejected=[(row["_row"], row["_rejection"]) for row in rows if row["_rejection"]],
            deleted=[row["_deleted_id"] for row in rows if row["_deleted_id"]],
            tally=tally,
            ignored=inputs.ignored,
            formats=inputs.formats,
        )

    return parse


@pytest.fixture(scope="session")
def read(spark, tmp_path_factory):
    """The whole reader, as a stage uses it."""

    def read(path, *overrides):
        settings, folder = build_settings(overrides=overrides), tmp_path_factory.mktemp("reading")
        reading = read_posts(spark, find_inputs([str(path)], settings), settings, locate(folder))
        posts = [row.asDict() for row in reading.posts.collect()]
        counts = reading.finish(locate(folder / "rejected")).model_dump(mode="json")
        rejected = pq.read_table(folder / "rejected").to_pylist() if counts["rejected"] else []
        return SimpleNamespace(posts=posts, counts=counts, rejected=rejected, reading=reading)

    return read
