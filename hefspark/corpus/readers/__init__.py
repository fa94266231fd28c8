"""Reading posts from the files that people have; docs/input.md lists them."""

from hefspark.corpus.readers.discovery import find_inputs
from hefspark.corpus.readers.frames import conform
from hefspark.corpus.readers.posts import Reading, read_posts
from hefspark.corpus.readers.sources import Inputs

__all__ = ["Inputs", "Reading", "conform", "find_inputs", "read_posts"]
