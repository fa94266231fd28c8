"""The base of every group of settings, and how one setting is declared."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Section(BaseModel):
    """Frozen and validated; an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Flag:
    """The command-line flag that stands for a setting."""

    name: str
    metavar: str | None = None


def setting(default: Any, meaning: str, flag: Flag | None = None, **limits: Any) -> Any:
    """Declare a setting. `meaning`, in whole sentences, is its help and its entry in the docs."""
    field = Field(default, description=meaning, **limits)
    if flag:
        field.metadata.append(flag)
    return field


def _parted_at(separators: str) -> BeforeValidator:
    def parts(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return [part.strip() for part in re.split(separators, value) if part.strip()]

    return BeforeValidator(parts)


NAMES = _parted_at(",")  # a name may hold spaces
WORDS = _parted_at(r"[,、\s]")
