"""Settings for reading posts and tables."""

import codecs
from typing import Annotated

from pydantic import Field, field_validator

from hefspark.settings.section import NAMES, Section

# Excel writes Microsoft's superset under these names, with characters such as ① and 髙.
_SUPERSETS = {"shift_jis": "cp932"}


class InputSettings(Section):
    columns: dict[str, str] = Field(default_factory=dict)
    keep: Annotated[tuple[str, ...], NAMES] = ()
    encoding: str | None = None
    day_first: bool | None = None
    max_rejected_share: float = Field(0.5, ge=0, le=1)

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
