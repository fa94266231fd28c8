"""Labels that name their posts by id, with or without the text."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hefspark.aspects.label_file import read_labels
from hefspark.aspects.labels import Labels
from hefspark.errors import LabelError
from hefspark.settings import Settings
from hefspark.store.locations import Place, locate
from hefspark.tables import read_table

_ID_COLUMN = re.compile(r"id[\s_-]*(str)?|(post|tweet)[\s_-]*id", re.IGNORECASE)
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


def read_labels_by_id(path: Place, settings: Settings, aspects: Sequence[str]) -> Labels:
    """Every post has an id. Its text is empty unless the file gives one for every post."""
    source = locate(path).require_file("label file")
    table = read_table(source, settings, expect=("id", "aspect", "aspect1", "label"))
    name = next(filter(_ID_COLUMN.fullmatch, table.columns), None)
    if name is None:
        raise LabelError(
            f"{source} has no id column, only {', '.join(table.columns)}. A scored table is "
            "joined on `id`: add it, or evaluate the model."
        )
    for row, cells in table.rows:
        post_id = cells[table.columns.index(name)]
        if not post_id:
            raise LabelError(f"{source}, row {row}: no id. Add it or drop the row.")
        if _ROUNDED_ID.fullmatch(post_id):
            raise LabelError(
                f"{source}, row {row}: a spreadsheet has rounded the id to {post_id}. "
                "Keep the id column as text."
            )
    try:
        return read_labels(source, settings, aspects)
    except LabelError:
        # Let the id stand in for the text. Any other fault of the file is raised again.
        ids_as_text = settings.input.model_copy(update={"columns": {"text": name}})
        labels = read_labels(source, settings.model_copy(update={"input": ids_as_text}), aspects)
        return replace(labels, posts=[post._replace(text="") for post in labels.posts])
