"""Spark, a loop over many batches and a loop over one give the same answers."""

import pandas as pd
import pytest

from hefspark.pipeline import find as find_module
from hefspark.pipeline.compare import compare
from hefspark.pipeline.find import find
from hefspark.pipeline.summarize import summarize
from hefspark.scores import local_rows, table
from hefspark.scores.filters import Filters
from hefspark.settings import Settings

REGIONS = pd.DataFrame({"screen_name": ["name1", "name2"], "region": ["East", "West"]})


def answers(scored):
    compared = compare(scored, split="2026-06-16")
    return [
        summarize(scored, by=["hashtags", "region"], join=REGIONS).to_pandas(),
        find(scored, filters=Filters(aspects="Eating", since="2026-06-09"), limit=7).to_pandas(),
        *map(compared.to_pandas, ("aspects", "terms", "topics")),
    ]


@pytest.mark.parametrize("engine", ["spark", "batches"])
def test_the_engine_does_not_change_an_answer(scored, monkeypatch, request, engine):
    expected = answers(scored)
    if engine == "spark":
        request.getfixturevalue("spark")
        monkeypatch.setattr(table, "MAX_LOCAL_BYTES", 0)
    monkeypatch.setattr(local_rows, "BATCH_ROWS", 170)
    for ours, theirs in zip(answers(scored), expected, strict=True):
        pd.testing.assert_frame_equal(ours, theirs)


def test_a_spark_frame_in_many_parts_is_summarized_and_exported(spark, scored, monkeypatch):
    frame = spark.read.parquet(str(scored / "scores")).repartition(3)
    settings = Settings(time_zone="Asia/Tokyo")
    ours, stored = (summarize(given, None, settings, by="day") for given in (frame, scored))
    pd.testing.assert_frame_equal(ours.to_pandas(), stored.to_pandas())
    monkeypatch.setattr(find_module, "MAX_SORTED_POSTS", 10)
    ours, stored = (find(given, filters=Filters(aspects="Eating")) for given in (frame, scored))
    assert sorted(ours.to_pandas()["id"]) == sorted(stored.to_pandas()["id"])
