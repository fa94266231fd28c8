"""What a record can turn out to be."""

from typing import Any, NamedTuple

from hefspark.errors import InputError
from hefspark.tables.streams import Broken

# Output column -> value as the file has it. Spark gives the values their types.
Post = dict[str, Any]


class Skipped(NamedTuple):
    reason: str


class Deletion(NamedTuple):
    id: str


Outcome = Post | Skipped | Deletion | Broken

BLANK = Skipped("blank")
NOT_A_POST = Skipped("not_a_post")
PRIVATE = Skipped("private")
DELETE_NOTICE, DUPLICATE, WITHDRAWN = "delete_notice", "duplicate", "withdrawn"


class NoPostsError(InputError):
    """The file is sound, but holds something other than posts."""


class NoTextColumnError(NoPostsError):
    """The file has records, and none of their columns is known as the text."""
