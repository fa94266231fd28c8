"""Reading posts from the files that people have; docs/input.md lists them."""

from hefspark.corpus.readers.account import ReadAccount
from hefspark.corpus.readers.discovery import find_inputs
from hefspark.corpus.readers.driver import posts_on_driver
from hefspark.corpus.readers.frames import conform
from hefspark.corpus.readers.posts import Reading, read_posts
from hefspark.corpus.readers.sources import Inputs

__all__ = [
    "Inputs",
    "ReadAccount",
    "Reading",
    "conform",
    "find_inputs",
    "posts_on_driver",
    "read_posts",
]
