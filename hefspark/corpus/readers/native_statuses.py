"""What `mastodon_post` does to a status, as Spark expressions for Parquet."""

from collections.abc import Mapping

from pyspark.sql.types import ArrayType, BooleanType, LongType, StringType

from hefspark.corpus.readers.flat_statuses import StatusTable
from hefspark.corpus.readers.open_networks import HIDDEN, MARKUP
from hefspark.corpus.readers.post_schema import Field, hashtag_list
from hefspark.corpus.readers.timestamps import is_missing

# Commons Text, which comes with Spark, lacks one entity and throws on a number past Unicode.
_FOR_COMMONS_TEXT = {
    "&apos;": "&#39;",
    r"(?i)&#(0*[1-9]\d{6,}|x0*[1-9a-f][\da-f]{5,});": "&#xFFFD;",
}


def status_fields(
    picked: Mapping[str, Field], fields: Mapping[str, Field], table: StatusTable
) -> tuple[dict[str, Field], str]:
    """`picked` as it should be for statuses, and SQL for whether a row is private."""
    parts = {part: fields[name] for part, name in table.parts.items()}

    def cell(part: str) -> str:
        text = f"trim(CAST({parts[part][0] if part in parts else 'NULL'} AS string))"
        return f"if({is_missing(text)}, NULL, {text})"

    def body(name: str) -> str:
        return f"if({is_boost}, {cell(f'reblog.{name}')}, {cell(name)})"

    def tags(part: str) -> str:
        found = hashtag_list(*parts[part]) if part in parts else "NULL"
        return f"if({cell(part)} IS NULL, array(), coalesce({found}, array()))"

    is_boost = f"coalesce({cell('reblog.content')}, {cell('reblog.visibility')}) IS NOT NULL"
    text = f"coalesce(nullif({_html_to_text(body('content'))}, ''), {body('spoiler_text')})"
    hashtags = f"if({is_boost}, {tags('reblog.tags')}, {tags('tags')})"
    own: dict[str, Field] = {
        "text": (text, StringType()),
        "is_retweet": (is_boost, BooleanType()),
        "favourites_count": ("NULL", LongType()),
        "hashtags": (hashtags, ArrayType(StringType())),
        "screen_name": (cell("account.acct"), StringType()),
        "profile": (_html_to_text(cell("account.note")), StringType()),
    }
    either = " OR ".join(f"{cell(p)} IN {HIDDEN}" for p in ("visibility", "reblog.visibility"))
    is_private = f"nvl({either}, false)"
    # Emptied, a private row is counted as nothing else, and displaces no public copy.
    merged = {**picked, **{column: own[column] for column in table.columns}}
    emptied = {c: (f"if({is_private}, NULL, {sql})", kind) for c, (sql, kind) in merged.items()}
    return emptied, is_private


def _html_to_text(markup: str) -> str:
    text = f"nvl({markup}, '')"
    for pattern, replacement in (MARKUP | _FOR_COMMONS_TEXT).items():
        text = f"regexp_replace({text}, {pattern!r}, {replacement!r})"
    return f"reflect('org.apache.commons.text.StringEscapeUtils', 'unescapeHtml4', {text})"
