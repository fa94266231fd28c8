"""Settings for `impact`."""

from typing import Any

from pydantic import Field, field_validator

from hefspark.settings.section import Section

_SERIOUS = (
    "election government senate law tax economy inflation war health hospital vaccine "
    "選挙 政府 政治 法律 税金 経済 戦争 医療 病院"
)
_LIGHT = (
    "movie music song game football party birthday fashion lol "
    "映画 音楽 ゲーム アニメ 漫画 ドラマ サッカー ライブ"
)


class ImpactSettings(Section):
    min_posts: int = Field(3, ge=1)
    max_users: int = Field(50_000, ge=50, le=200_000)
    folds: int = Field(5, ge=2, le=20)
    words: int = Field(100, ge=1, le=1000)
    clusters: int = Field(100, ge=2, le=200)
    serious: tuple[str, ...] = tuple(_SERIOUS.split())
    light: tuple[str, ...] = tuple(_LIGHT.split())

    @field_validator("serious", "light", mode="before")
    @classmethod
    def _split_words(cls, words: Any) -> Any:
        return (
            words.replace(",", " ").replace("、", " ").split() if isinstance(words, str) else words
        )
