"""What `prepare` stored, and its summary."""

from hefspark.pipeline.daily import DAY_COLUMNS, READING_TABLES, PostTableResult, listed_languages
from hefspark.pipeline.result import Lines, Record, TableDoc

_OF_THE_AUTHOR = "when the post was collected."
POST_DOCS = {
    "id": "The post's id, as text. A post that had none gets one that starts with `h`.",
    "text": "The whole text.",
    "created_at": "When it was posted, in UTC.",
    "user_id": "The author's id.",
    "screen_name": "The author's handle.",
    "conversation_id": "The id of the thread that it belongs to.",
    "reply_to_id": "The id of the post that it answers.",
    "reply_to_user_id": "The id of the author that it answers.",
    "is_reply": "Whether it is a reply.",
    "is_retweet": "Whether it is a retweet or a boost.",
    "hashtags": "Its hashtags.",
    "profile": "The author's description of themselves.",
    "followers_count": f"The author's followers {_OF_THE_AUTHOR}",
    "friends_count": f"The accounts that the author followed {_OF_THE_AUTHOR}",
    "listed_count": f"The lists that the author was on {_OF_THE_AUTHOR}",
    "statuses_count": f"The author's number of posts {_OF_THE_AUTHOR}",
    "favourites_count": f"The author's number of likes {_OF_THE_AUTHOR}",
    "verified": "Whether the account is verified.",
    "user_created_at": "When the account was opened, in UTC.",
    "client": "The name of the app that posted it.",
    "has_time": "False if only the day is known; `created_at` is then the start of that day.",
    "kind": "`original`, `reply`, `retweet` or `automatic`.",
    "lang": "The ISO 639-1 code of its language, or `und` for a post with no letter.",
    "terms": "Its terms, in order.",
}


class CorpusCounts(Record):
    """Trainable posts are those that topics can be learned from."""

    posts: int = 0
    languages: dict[str, int] = {}
    trainable_posts: int = 0
    trainable_tokens: int = 0


class PrepareResult(PostTableResult):
    """After a daily run, `counts` is of all the stored days."""

    tables_written = {
        "posts": TableDoc(
            meaning="A post. Columns named in `input.keep` are added to these.",
            columns=POST_DOCS | DAY_COLUMNS,
        ),
        **READING_TABLES,
    }

    counts: CorpusCounts
    tokenizer: dict[str, object]

    def findings(self) -> Lines:
        yield from self.input.lines()
        yield "Languages", listed_languages(self.counts.languages) or "none"
        yield from self.day_findings()
