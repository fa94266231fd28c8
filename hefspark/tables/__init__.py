"""The one reader for the small tables that users bring, as files or as DataFrames.

table = read_table(given, settings, expect=("entity", "day", "label"))
table = table.filled(table.require("label", "is_event"))
days = table.require("day", "date").dates()
"""

from hefspark.tables.column import Column
from hefspark.tables.frames import TableInput, is_frame, is_parquet
from hefspark.tables.layout import plain_name
from hefspark.tables.names import label_key, name_key, split_labels
from hefspark.tables.reader import read_list, read_lists, read_table
from hefspark.tables.table import Table

__all__ = [
    "Column",
    "Table",
    "TableInput",
    "is_frame",
    "is_parquet",
    "label_key",
    "name_key",
    "plain_name",
    "read_list",
    "read_lists",
    "read_table",
    "split_labels",
]
