"""The base of every group of settings, and the two ways to write a list as one string."""

import re
from typing import Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Section(BaseModel):
    """Frozen and validated; an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _parted_at(separators: str) -> BeforeValidator:
    def parts(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return [part.strip() for part in re.split(separators, value) if part.strip()]

    return BeforeValidator(parts)


NAMES = _parted_at(",")  # a name may hold spaces
WORDS = _parted_at(r"[,、\s]")
