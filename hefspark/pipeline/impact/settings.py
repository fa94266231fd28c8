"""Settings for `impact`."""

from typing import Annotated

from pydantic import Field

from hefspark.settings import CommandSettings
from hefspark.settings.section import WORDS

_SERIOUS = (
    "election vote voter government senate congress president law court judge police tax economy "
    "inflation unemployment war military health hospital vaccine disease cancer "
    "選挙 投票 政府 政治 国会 首相 法律 裁判 警察 税金 経済 物価 戦争 医療 病院 感染 ワクチン"
)
_LIGHT = (
    "movie film actor episode music song album concert game football baseball basketball "
    "championship birthday fashion dress lol haha "
    "映画 俳優 ドラマ 音楽 曲 歌 ライブ ゲーム アニメ 漫画 サッカー 野球 試合 誕生 服"
)


class ImpactSettings(CommandSettings):
    group = "impact"

    min_posts: int = Field(3, ge=1)
    max_users: int = Field(50_000, ge=50, le=200_000)
    folds: int = Field(5, ge=2, le=20)
    words: int = Field(100, ge=1, le=1000)
    clusters: int = Field(100, ge=2, le=200)
    serious: Annotated[tuple[str, ...], WORDS] = tuple(_SERIOUS.split())
    light: Annotated[tuple[str, ...], WORDS] = tuple(_LIGHT.split())
