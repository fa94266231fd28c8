from argparse import ArgumentParser
from datetime import UTC, date, datetime

import pyarrow as pa
import pytest

from hefspark.errors import InputError
from hefspark.scores.filters import Filters, add_filters, filters_from

SCHEMA = (
    "id string, text string, created_at timestamp, kind string, lang string, "
    "aspects array<string>, Region string, size double, verified boolean"
)
NAMES = [column.split()[0] for column in SCHEMA.split(", ")]
ROWS = [
    ("a", "Rain!", datetime(2026, 6, 1, 15, tzinfo=UTC), "reply", "en", ["A"], "East", 1.0, True),
    ("b", "train", datetime(2026, 6, 1, 14, tzinfo=UTC), "retweet", "en", [], "West", 2.5, False),
    ("c", "大雨", None, "original", "ja", ["B", "A"], None, None, None),
    ("d", "ok", datetime(2026, 6, 2, 15, tzinfo=UTC), "automatic", "und", None, "east", 1.0, True),
]
BATCH = pa.record_batch(list(map(pa.array, zip(*ROWS, strict=True))), NAMES)


def parsed(flags):
    parser = ArgumentParser()
    add_filters(parser)
    return filters_from(parser.parse_args(flags.split()))


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        ("", "abcd"),
        ("--from 2026-06-02", "ad"),
        ("--to 2026/6/2", "ab"),
        ("--keyword rain --keyword 雨", "ac"),
        ("--aspect A", "ac"),
        ("--kind Original,reply", "ac"),
        ("--kind all", "abcd"),
        ("--lang JA und", "cd"),
        ("--where region=EAST", "ad"),
        ("--where region=west --where region=", "bc"),
        ("--where size=1.0 --where verified=True --lang en", "a"),
        ("--where aspects=b", "c"),
    ],
)
def test_each_flag_keeps_the_posts_that_it_names(flags, ids):
    assert "".join(parsed(flags).selection(NAMES, "Asia/Tokyo")(BATCH)["id"].to_pylist()) == ids


def test_a_spark_frame_is_filtered_alike(spark):
    filters = Filters(since=date(2026, 6, 2), keywords="rain", aspects="A", where={"size": 1})
    kept = filters.apply(spark.createDataFrame(ROWS, SCHEMA), "Asia/Tokyo")
    assert [row.id for row in kept.collect()] == ["a"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--from 06/07/2026", "--from '06/07/2026' is not a date"),
        ("--from 2026-07-02 --to 2026-07-01", "Swap them"),
        ("--kind retwet", "Did you mean retweet?"),
        ("--where regon=x", "Did you mean Region?"),
        ("--where region", "COLUMN=VALUE"),
    ],
)
def test_a_wrong_filter_is_named(flags, message):
    with pytest.raises(InputError, match=message):
        parsed(flags).selection(NAMES, "UTC")
