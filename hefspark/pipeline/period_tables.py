"""Writing the small tables of an analysis by period, and the posts that it quotes."""

import pandas as pd
import pyarrow as pa

from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.store.parquet import write_small_table

_WORD_LISTS = ("words", "new_words")


def write_frame(frame: pd.DataFrame, folder: Location) -> None:
    """NaN becomes null, and a column with no rows keeps a type that Spark can read."""
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    for at, field in enumerate(table.schema):
        is_list = pa.types.is_list(field.type) or field.name in _WORD_LISTS
        if frame[field.name].dtype == object:
            kind = pa.list_(pa.string()) if is_list else pa.string()
            table = table.set_column(at, field.name, table.column(at).cast(kind))
    write_small_table(table, folder)


def write_with_examples(
    frame: pd.DataFrame, keys: list[str], folder: Location, name: str, settings: Settings
) -> None:
    """Write `frame` as `name`, and its `examples` as a table of their own with its `keys`."""
    write_frame(frame.drop(columns="examples"), folder / name)
    posts = frame[[*keys, "examples"]].explode("examples").dropna(subset="examples")
    for column in ("id", "text") if settings.scores.text_and_author else ("id",):
        posts[column] = posts["examples"].map(lambda post, key=column: post[key]).astype(object)
    write_frame(posts.drop(columns="examples"), folder / "examples")
