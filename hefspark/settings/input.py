"""Settings for reading posts and tables."""

import codecs
from typing import Annotated

from pydantic import BeforeValidator, field_validator

from hefspark.settings.section import NAMES, Section, setting

# Excel writes Microsoft's superset under these names, with characters such as ① and 髙.
_SUPERSETS = {"shift_jis": "cp932"}


class InputSettings(Section):
    columns: dict[str, Annotated[str, BeforeValidator(str)]] = setting(
        {},
        "Set `input.columns.FIELD` to the name of the column that holds FIELD, or to its position, "
        "counted from 1. Files without that column use the usual names. An empty name means that "
        "no column holds FIELD.",
    )
    keep: Annotated[tuple[str, ...], NAMES] = setting(
        (), "These columns of the input are carried through to the output."
    )
    encoding: str | None = setting(
        None, "Files that are not Unicode have this encoding. By default it is detected."
    )
    day_first: bool | None = setting(
        None, "If true, 01/02/2024 is the first of February. By default the other dates decide."
    )
    year_first: bool = setting(False, "If true, 24.01.05 and 24/01/05 are the fifth of January.")
    max_rejected_share: float = setting(
        0.5, "The job stops if more than this share of a file's records is unreadable.", ge=0, le=1
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            "".encode(name)
        except LookupError:
            raise ValueError("use a name such as utf-8, cp932 or cp1252") from None
        name = codecs.lookup(name).name
        return _SUPERSETS.get(name, name)
