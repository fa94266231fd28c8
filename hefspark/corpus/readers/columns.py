"""Which of an input's columns hold which part of a post."""

import re
from collections.abc import Collection, Iterable

from hefspark.corpus.readers.outcomes import NoTextColumnError
from hefspark.corpus.schema import POST_COLUMNS
from hefspark.errors import InputError, SettingsError
from hefspark.settings.input import InputSettings
from hefspark.tables.layout import plain_name


def _of_author(names: str) -> str:
    """The names as they stand in an author object, and bare."""
    owners = ("user.", "author.", "account.", "author.public_metrics.", "")
    return " ".join(owner + name for owner in owners for name in names.split())


# The whole text is in the first of these that is filled.
_WHOLE_TEXT = "extended_tweet.full_text note_tweet.text full_text text"

# Best first. Case, width, spaces and punctuation do not count.
_USUAL_NAMES = {
    "id": "id_str tweet_id status_id id comment_id message_id post_id ツイートid 投稿id ポストid",
    "text": f"{_WHOLE_TEXT} raw_content tweet_text post_text tweet content body message post "
    "comment sentence utterance 本文 テキスト ツイート本文 投稿本文 ポスト本文 ツイート内容 "
    "投稿内容 ツイート 投稿 ポスト 内容 コメント メッセージ 発言 発話 文章 つぶやき",
    "created_at": "created_at tweet_created_at tweet_created posted_at published_at timestamp "
    "datetime created_utc created_time created timestamp_ms date time 投稿日時 ツイート日時 "
    "作成日時 日時 投稿日 作成日 日付 年月日 投稿時間 投稿時刻",
    "user_id": "user.id_str user_id author_id account_id ユーザーid ユーザid 投稿者id",
    "screen_name": _of_author("screen_name username handle")
    + " user author ユーザー名 ユーザ名 アカウント名 スクリーンネーム 投稿者 ユーザー",
    "conversation_id": "conversation_id_str conversation_id thread_id 会話id スレッドid",
    "reply_to_id": "reply_to_id in_reply_to_status_id_str in_reply_to_status_id in_reply_to_id "
    "in_reply_to_tweet_id reply_to_status_id referenced_tweets.replied_to.id 返信先id",
    "reply_to_user_id": "reply_to_user_id in_reply_to_user_id_str in_reply_to_user_id "
    "in_reply_to_account_id in_reply_to_user.id 返信先ユーザーid",
    "is_reply": "is_reply",
    "is_retweet": "is_retweet is_repost",
    "hashtags": "hashtags entities.hashtags ハッシュタグ",
    "profile": "profile user.raw_description user.description author.description bio user.bio "
    "プロフィール 自己紹介",
    "followers_count": _of_author("followers_count followers") + " フォロワー数",
    "friends_count": _of_author("friends_count following_count friends") + " フォロー数",
    "listed_count": _of_author("listed_count") + " リスト数",
    "statuses_count": _of_author("statuses_count tweet_count") + " ツイート数 投稿数",
    "favourites_count": _of_author("favourites_count favorites_count") + " user.favourites",
    "client": "client source_label source application.name",
    "has_time": "has_time",
    "verified": _of_author("verified") + " 認証済み",
    "user_created_at": "user_created_at author.created_at account.created_at user.created "
    "アカウント作成日",
}
_ADDED_BY_STAGES = re.compile(r"lang|terms|tags|aspects?|model_id|known_terms|p_.*|_.*", re.I)


def name_key(name: str) -> str:
    return re.sub(r"[\W_]", "", plain_name(name))


_USUAL_KEYS = {field: [*map(name_key, names.split())] for field, names in _USUAL_NAMES.items()}
_ALL_KEYS = {key for keys in _USUAL_KEYS.values() for key in keys}
_WHOLE_TEXT_KEYS = [*map(name_key, _WHOLE_TEXT.split())]


def kept_name(name: str) -> str:
    """What an `input.keep` column is called in the output."""
    name = re.sub("[.`]", "_", name)  # Spark would take a dot for a path
    if name.lower() in POST_COLUMNS:
        return name.lower()
    return f"input_{name}" if _ADDED_BY_STAGES.fullmatch(name) else name


def extra_columns(settings: InputSettings) -> dict[str, str]:
    """The kept columns beyond the post schema: output name -> the name asked for."""
    unique = {name.lower(): name for name in settings.keep}.values()
    return {kept_name(name): name for name in unique if kept_name(name) not in POST_COLUMNS}


def is_known_name(name: str, settings: InputSettings) -> bool:
    return name_key(name) in _ALL_KEYS or plain_name(name) in map(
        plain_name, settings.columns.values()
    )


def pick_columns(names: Iterable[str], settings: InputSettings) -> dict[str, list[str]]:
    """For each output column found, the input's names to take it from: the first that is filled."""
    last_first = list(names)[::-1]
    by_key = {name_key(name): name for name in last_first}
    exact = {plain_name(name): name for name in last_first}
    asked = {**settings.columns, **extra_columns(settings)}
    picked = {
        field: [name if name in last_first else exact[plain_name(name)]]
        for field, name in asked.items()
        if plain_name(name) in exact
    }
    taken = {picked[field][0] for field in settings.columns if field in picked}
    for field, keys in _USUAL_KEYS.items():
        found = [key for key in dict.fromkeys(keys) if key in by_key and by_key[key] not in taken]
        whole = [key for key in found if key in _WHOLE_TEXT_KEYS]
        if found and field not in picked:
            picked[field] = [by_key[key] for key in whole or found[:1]]
    return picked


def require_text(names: Collection[str], settings: InputSettings, where: object) -> None:
    if "text" not in pick_columns(names, settings):
        asked = settings.columns.get("text")
        missing = f"column {asked!r}" if asked else "text column"
        raise NoTextColumnError(
            f"{where} has no {missing}; it has {_listed(names)}. "
            "Name the one with the posts: --set input.columns.text=NAME."
        )


def require_asked_columns(names: Collection[str], settings: InputSettings) -> None:
    """Every column that a setting names must be in at least one input."""
    present = set(map(plain_name, names))
    asked = [(f"input.columns.{field}", name) for field, name in settings.columns.items()]
    for setting, name in asked + [("input.keep", n) for n in extra_columns(settings).values()]:
        if plain_name(name) not in present:
            raise InputError(
                f"No input has the column {name!r}; there are {_listed(names)}. Correct {setting}."
            )


def require_known_fields(settings: InputSettings) -> None:
    for field in settings.columns.keys() - POST_COLUMNS.keys():
        raise SettingsError(
            f"There is no setting input.columns.{field}. Write input.columns.FIELD=YOUR_COLUMN, "
            f"where FIELD is one of {', '.join(POST_COLUMNS)}."
        )


def _listed(names: Collection[str]) -> str:
    shown = [repr(name[:40]) for name in dict.fromkeys(names) if name]
    return ", ".join(shown[:15]) + (" and more" if len(shown) > 15 else "") or "no columns"
