"""The names of the columns of scores. Readers of scores import this without the model."""

import re


def column_name(aspect: str) -> str:
    """The column of the scores that holds this aspect's share."""
    return "p_" + (re.sub(r"\W+", "_", aspect.lower()).strip("_") or aspect)
