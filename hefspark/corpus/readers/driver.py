"""Reading posts in this process, with no JVM."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from hefspark.corpus.readers.batches import DELETED_ID, REJECTION, Tally, to_batches
from hefspark.corpus.readers.columns import pick_columns
from hefspark.corpus.readers.records import file_records
from hefspark.corpus.readers.sources import FILE, ROW, Inputs
from hefspark.errors import InputError
from hefspark.settings import Settings


def posts_on_driver(inputs: Inputs, settings: Settings) -> Iterator[pa.RecordBatch]:
    """Yield the posts with their kept columns, FILE and ROW. A bad record is an error.

    Repeats stay, and a missing id is null.
    """
    for source in inputs.sources:
        with source.file.location.local_copy() as path, path.open("rb") as file:
            if source.footer:
                picked = pick_columns(source.names, settings.input)
                table = pq.read_table(file).flatten()
                columns = {name: table[found[0]] for name, found in picked.items()}
                places = {FILE: [str(source)] * len(table), ROW: range(1, len(table) + 1)}
                yield from pa.table(columns | places).to_batches()
                continue
            tally, records = Tally(0), file_records(file, source, settings.input)
            for batch in to_batches(records, source, settings, tally):
                if tally.first_rejection:
                    line, reason = tally.first_rejection
                    raise InputError(f"{source}, line {line}: {reason}. Correct it.")
                yield batch.filter(batch[DELETED_ID].is_null()).drop_columns(REJECTION)
            if tally.failure:
                raise InputError(tally.failure)
