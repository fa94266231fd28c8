from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyspark.sql import functions as F

from hefspark.corpus.periods import (
    Calendar,
    hour_of_day,
    local_day,
    local_hours,
    parse_day,
    time_limit,
    weekdays,
)

ZONES = ["Asia/Kathmandu", "America/Sao_Paulo", "America/New_York"]
SECONDS = np.random.default_rng(0).integers(-(10**8), 18 * 10**8, 300)
TIMES = pd.to_datetime(SECONDS, unit="s", utc=True)


@pytest.mark.parametrize("zone", ZONES)
def test_periods_are_named_as_pandas_names_them(zone):
    clock, hours = TIMES.tz_convert(zone).tz_localize(None), local_hours(pa.array(TIMES), zone)
    expected = {
        "hour": clock.strftime("%Y-%m-%d %H:00"),
        "day": clock.strftime("%Y-%m-%d"),
        "week": clock.to_period("W").start_time.strftime("%Y-%m-%d"),
        "month": clock.strftime("%Y-%m"),
        "year": clock.strftime("%Y"),
    }
    for unit, names in expected.items():
        calendar = Calendar(unit, zone)
        assert calendar.names(calendar.containing(hours.data)) == list(names)
    assert weekdays(hours).tolist() == list(clock.weekday)


def test_spark_agrees_and_gives_no_hour_to_a_post_with_only_a_day(spark):
    zone, rows = ZONES[0], [(int(second), n % 3 > 0) for n, second in enumerate(SECONDS)]
    posts = spark.createDataFrame(rows, "second long, has_time boolean")
    posts = posts.withColumn("created_at", F.timestamp_seconds("second"))
    week, clock = Calendar("week", zone), TIMES.tz_convert(zone)
    found = posts.select(
        week.period_of(posts), local_day(F.col("created_at"), zone), hour_of_day(posts, zone)
    )
    weeks, days, hours = map(list, zip(*found.collect(), strict=True))
    assert weeks == week.containing(local_hours(pa.array(TIMES), zone)).tolist()
    assert days == list(clock.date)
    assert hours == [hour if n % 3 else None for n, hour in enumerate(clock.hour)]


def test_the_last_day_is_included_even_when_it_has_23_hours():
    since, until = (time_limit("2026-03-08", f, "America/New_York") for f in ("--from", "--to"))
    assert until.timestamp() - since.timestamp() == 23 * 3600
    assert time_limit("1970-01-01T09:00", "--to", "Asia/Tokyo") == datetime.fromtimestamp(0, UTC)


@pytest.mark.parametrize("written", ["2026-06-03", " 2026/6/3", "20260603", date(2026, 6, 3)])
def test_a_day_may_be_written_in_several_ways(written):
    assert parse_day(written, "--from") == date(2026, 6, 3)
