"""The settings and side files of `impact`."""

from typing import Annotated

from hefspark.pipeline.analysis import SHOWN
from hefspark.pipeline.declaration import Declaration, SideFile
from hefspark.settings import CommandSettings
from hefspark.settings.section import WORDS, Flag, setting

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

    min_posts: int = setting(
        3,
        "The number of posts that an author needs for a prediction.",
        Flag("--min-posts", "N"),
        ge=1,
    )
    max_users: int = setting(
        50_000,
        "At most this many authors are drawn for training and the report. All get a prediction.",
        ge=50,
        le=200_000,
    )
    folds: int = setting(5, "The number of cross-validation folds.", ge=2, le=20)
    words: int = setting(100, "How many of the commonest terms are features.", ge=1, le=1000)
    clusters: int = setting(100, "The largest number of word clusters.", ge=2, le=200)
    serious: Annotated[tuple[str, ...], WORDS] = setting(
        tuple(_SERIOUS.split()), "A cluster with two more of these than of `light` is serious."
    )
    light: Annotated[tuple[str, ...], WORDS] = setting(
        tuple(_LIGHT.split()), "A cluster with two more of these than of `serious` is light."
    )


USERS = SideFile("users", "A table of account counts by user_id or screen_name.")
DECLARED = Declaration(settings=("impact", *SHOWN), files=(USERS,))
