"""The post schema: what every input becomes."""

# Column -> Spark SQL type, in order. Only id, text and is_retweet are never null.
POST_COLUMNS = {
    "id": "string",
    "text": "string",
    "created_at": "timestamp",
    "user_id": "string",
    "screen_name": "string",
    "conversation_id": "string",
    "reply_to_id": "string",
    "reply_to_user_id": "string",
    "is_reply": "boolean",
    "is_retweet": "boolean",
    "hashtags": "array<string>",
    "profile": "string",
    "followers_count": "bigint",
    "friends_count": "bigint",
    "listed_count": "bigint",
    "statuses_count": "bigint",
    "favourites_count": "bigint",
    "verified": "boolean",
    "user_created_at": "timestamp",
    "client": "string",  # the name of the app that posted it
    "has_time": "boolean",  # false where only the day is known; created_at is then its start
}
DATE_COLUMNS = tuple(name for name, kind in POST_COLUMNS.items() if kind == "timestamp")

MAX_POST_CHARACTERS = 1_000_000
TOO_LONG = f"the text is longer than {MAX_POST_CHARACTERS:,} characters"
