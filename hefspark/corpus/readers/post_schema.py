"""Columns of any name and type as the post schema, by native expressions."""

from collections.abc import Collection, Iterator, Mapping

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, StructType

from hefspark.corpus.readers.columns import (
    extra_columns,
    pick_columns,
)
from hefspark.corpus.readers.timestamps import is_missing, to_timestamp
from hefspark.corpus.schema import DATE_COLUMNS, POST_COLUMNS
from hefspark.settings import Settings

BAD_DATE = "_bad_date"

# A column as an SQL expression, and its type.
Field = tuple[str, DataType]

_EXACT_BELOW = {"float": 2**24, "double": 2**53}


def made_id(*columns: str) -> str:
    return f"concat('h', lpad(hex(xxhash64({', '.join(columns)})), 16, '0'))"


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def leaves(schema: StructType, name: str = "", path: str = "") -> Iterator[tuple[str, Field]]:
    """Every column, and every field of a struct under its dotted name."""
    for field in schema:
        yield name + field.name, (path + quoted(field.name), field.dataType)
        if isinstance(field.dataType, StructType):
            yield from leaves(
                field.dataType, f"{name}{field.name}.", f"{path}{quoted(field.name)}."
            )


def pick_fields(fields: Mapping[str, Field], settings: Settings) -> dict[str, Field]:
    kept = {name.lower() for name in settings.input.keep}
    usable = [n for n, f in fields.items() if not isinstance(f[1], StructType) or n.lower() in kept]
    picked = {}
    for column, names in pick_columns(usable, settings.input).items():
        path, kind = fields[names[0]]
        if len(names) > 1:
            filled = (f"nullif(CAST({fields[name][0]} AS string), '')" for name in names)
            path = f"coalesce({', '.join(filled)})"
        if column not in POST_COLUMNS or not isinstance(kind, StructType):
            picked[column] = path, kind
    if "text" in picked and "text" not in settings.input.columns:
        picked["text"] = _with_whole_retweets(picked["text"], fields)
    return picked


def _with_whole_retweets(text: Field, fields: Mapping[str, Field]) -> Field:
    """Raw v1.1 statuses that were converted to Parquet hold a retweet's end in its original."""
    names = (f"retweeted_status.{n}" for n in ("extended_tweet.full_text", "full_text", "text"))
    if not (wholes := [fields[name][0] for name in names if name in fields]):
        return text
    prefix = f"regexp_extract({text[0]}, '^RT @[^ :]+: ', 0)"
    return f"coalesce(concat({prefix}, coalesce({', '.join(wholes)})), {text[0]})", text[1]


def post_columns(
    frame: DataFrame,
    fields: Mapping[str, Field],
    settings: Settings,
    where: object,
    tidy: Collection[str] = (),
) -> list[Column]:
    """The post schema with null for a missing or damaged id, the kept columns, and BAD_DATE.

    The columns in `tidy` are known to need no more than a cast.
    """
    sql = {name: f"CAST(NULL AS {kind})" for name, kind in POST_COLUMNS.items()}
    for name in sql.keys() & fields.keys():
        cast = f"CAST({fields[name][0]} AS {POST_COLUMNS[name]})"
        sql[name] = cast if name in tidy else _converted(name, *fields[name])
    sql["text"] = f"coalesce({sql['text']}, '')"
    sql["is_retweet"] = f"coalesce({sql['is_retweet']}, startswith({sql['text']}, 'RT @'))"
    if targets := [fields[n][0] for n in ("reply_to_id", "reply_to_user_id") if n in fields]:
        named = " OR ".join(f"NOT {is_missing(f'CAST({t} AS string)')}" for t in targets)
        sql["is_reply"] = f"coalesce({sql['is_reply']}, {named}, false)"
    sql["user_id"] = f"coalesce({sql['user_id']}, {sql['screen_name']})"
    for name in extra_columns(settings.input):
        sql[name] = fields[name][0] if name in fields else "NULL"
    columns = {name: F.expr(f"{expression} AS {quoted(name)}") for name, expression in sql.items()}
    is_bad = F.lit(False)
    for name in DATE_COLUMNS:
        if name in fields:
            path, kind = fields[name]
            moment, failed = to_timestamp(frame, path, kind.simpleString(), settings, where)
            columns[name], is_bad = moment.alias(name), is_bad | failed
            if name == "created_at" and "has_time" not in fields:
                seconds = F.unix_seconds(moment)  # archives give only the day until November 2010
                has_time = (seconds % 86400 != 0) | (seconds > 1_291_161_600)
                columns["has_time"] = has_time.alias("has_time")
    return [*columns.values(), is_bad.alias(BAD_DATE)]


def _converted(name: str, column: str, kind: DataType) -> str:
    text = f"CAST({column} AS string)"
    if name == "id" or name.endswith("_id"):
        return _identifier(column, kind.simpleString())
    if name == "hashtags":
        return hashtag_list(column, kind)
    if name == "client":
        return f"nullif(regexp_replace({text}, '</?a[^>]*>', ''), '')"
    if name == "screen_name":
        return f"nullif(trim(LEADING '@' FROM trim({text})), '')"
    if POST_COLUMNS[name] == "boolean":
        return f"try_cast(replace({text}, '.0') AS boolean)"
    if POST_COLUMNS[name] == "bigint" and kind.simpleString() != "string":
        return f"try_cast({column} AS bigint)"
    if POST_COLUMNS[name] == "bigint":
        # A count is whole, so 1,234 and 1.234 both mean a thousand and more.
        separators = r"[,.\\h\\x27’](?=\\d{3}(\\D|$))|[.,]0+$"
        digits = f"translate({text}, '０１２３４５６７８９，', '0123456789,')"
        plain = f"try_cast(regexp_replace({digits}, '{separators}', '') AS bigint)"
        with_exponent = f"try_cast(try_cast({column} AS double) AS bigint)"
        return f"coalesce(try_cast({column} AS bigint), {plain}, {with_exponent})"
    return text


def _identifier(column: str, kind: str) -> str:
    """An id that has been through a float is no id."""
    if kind in _EXACT_BELOW:
        is_exact = f"abs({column}) < {_EXACT_BELOW[kind]} AND {column} = rint({column})"
        return f"if({is_exact}, CAST(try_cast({column} AS bigint) AS string), NULL)"
    if kind == "binary":
        return f"hex({column})"
    if kind != "string":
        return f"CAST({column} AS string)"
    text = f"trim({column})"
    damaged = r"^\\d([.,]\\d+[eE]\\+?|[eE]\\+)\\d+$|^\\d{16,}[.,]0+$"
    dressed = r"^(?:\\x27|=\")(\\d+)\"?$|^(\\d+)[.,]0+$"  # '123, ="123" and 123.0
    return f"""CASE
        WHEN {is_missing(text)} THEN NULL
        WHEN NOT (contains({column}, '.') OR contains({column}, '+')
            OR ascii({column}) IN (39, 61)) THEN {text}
        WHEN {text} NOT RLIKE '{damaged}' THEN regexp_replace({text}, '{dressed}', '$1$2')
    END"""


def hashtag_list(column: str, kind: DataType) -> str:
    if isinstance(kind, ArrayType):
        element = kind.elementType
        if not isinstance(element, StructType):
            return f"transform({column}, tag -> trim(LEADING '#＃' FROM CAST(tag AS string)))"
        names = [name for name in ("text", "tag", "name") if name in element.names]
        return f"CAST({f'{column}.{names[0]}' if names else 'NULL'} AS array<string>)"
    text = f"CAST({column} AS string)"
    in_objects = r"(?:text|tag|name)[\"\\x27]: *[\"\\x27]([^\"\\x27]+)"
    words = r"[^\\s\\h,;|、#＃\\[\\]\"\\x27]+"
    return f"""CASE
        WHEN contains({text}, '{{') THEN regexp_extract_all({text}, '{in_objects}', 1)
        WHEN {text} = '' THEN array()
        ELSE regexp_extract_all({text}, '{words}', 0)
    END"""
