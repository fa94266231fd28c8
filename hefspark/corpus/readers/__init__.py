"""Reading posts from the files that people have; docs/input.md lists them.

`discovery` and `formats` find each source and how to read it. `records` and `parquet` cut it into
chunks, `columns` maps their names by the table in `layouts`, and `post_table` makes the posts.
All of that is free of Spark, which only spreads the work (`parsed_parts`) and finds repeats.
"""

from hefspark.corpus.readers.account import FormatUsed, ReadAccount
from hefspark.corpus.readers.discovery import find_inputs
from hefspark.corpus.readers.frames import conform
from hefspark.corpus.readers.local_parts import first_posts, posts_on_driver
from hefspark.corpus.readers.posts import Reading, read_posts
from hefspark.corpus.readers.sources import Inputs

__all__ = [
    "FormatUsed",
    "Inputs",
    "ReadAccount",
    "Reading",
    "conform",
    "find_inputs",
    "first_posts",
    "posts_on_driver",
    "read_posts",
]
