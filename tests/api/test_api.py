import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyspark.ml import Pipeline
from pyspark.ml.linalg import Vectors

import hefspark
from hefspark.errors import InputError, LabelError
from hefspark.ml import AspectEstimator, AspectTransformer

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def by_id(frame):
    table = (
        frame
        if isinstance(frame, pd.DataFrame)
        else pd.DataFrame(frame.collect(), columns=frame.columns)
    )
    return table.sort_values("id", ignore_index=True)


def probabilities(frame, prefix=""):
    return by_id(frame).filter(regex=f"^{prefix}p_").to_numpy(float)


@pytest.fixture(scope="module")
def page(spark, demo_run, tmp_path_factory):
    """What the examples in the docs leave behind, run in a session with settings of its own."""
    out, names = tmp_path_factory.mktemp("page"), {}
    code = "\n".join(re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text("utf-8")))
    code = code.replace('"out/demo', f'"{demo_run}').replace('"out/', f'"{out}/')
    own = {"spark.sql.session.timeZone": "America/Lima", "spark.sql.ansi.enabled": "true"}
    usual = {name: spark.conf.get(name) for name in own}
    try:
        for name, value in own.items():
            spark.conf.set(name, value)
        before = (spark.sql("SET").collect(), spark.sparkContext.getCheckpointDir())
        exec(code, names)
        after = (spark.sql("SET").collect(), spark.sparkContext.getCheckpointDir())
    finally:
        for name, value in usual.items():
            spark.conf.set(name, value)
    return {**names, "out": out, "session before": before, "session after": after}


def test_the_callers_session_is_left_as_it_was(page):
    assert page["session after"] == page["session before"]


def test_every_route_gives_the_same_probabilities(page, demo_run):
    model, posts, stored = page["model"], page["posts"], by_id(pd.read_parquet(demo_run / "scores"))
    routes = [
        model.predict_proba(stored["text"]),
        probabilities(model.transform(posts)),
        probabilities(AspectTransformer(model).transform(posts)),
        probabilities(pd.read_parquet(page["out"] / "streamed")),
    ]
    for shares in routes:
        np.testing.assert_allclose(shares, probabilities(stored), atol=1e-6)
    assert np.isnan(page["shares"][2]).all()


def test_a_model_fitted_on_dataframes_is_stored_whole(page):
    stored = hefspark.load(page["out"] / "own-model")
    assert stored.aspects == ["Food", "Travel"]
    expected = stored.predict_proba(by_id(page["posts"])["text"])
    np.testing.assert_allclose(probabilities(page["scores"]), expected, atol=1e-6)


def test_a_pipeline_saves_and_loads_before_and_after_fitting(page):
    expected = page["fitted"].stages[0].model.predict_proba(by_id(page["posts"])["text"])
    np.testing.assert_allclose(probabilities(page["featured"], "life_"), expected, atol=1e-6)
    Pipeline(stages=[page["aspects"]]).save(str(page["out"] / "unfitted"))
    [loaded] = Pipeline.load(str(page["out"] / "unfitted")).getStages()
    assert isinstance(loaded, AspectEstimator)
    assert loaded.explainParams() == page["aspects"].explainParams()


def test_transform_keeps_columns_of_any_name_and_type(spark, demo_run):
    rows = [("Rain and thunder", "xx", Vectors.dense(1, 2), {"a": [1]}), (None, None, None, None)]
    posts = spark.createDataFrame(rows, ["the.`body", "lang", "vector", "terms"])
    scored = hefspark.load(demo_run / "model").transform(posts, "the.`body").collect()
    assert [row[:4] for row in scored] == rows
    assert [(row.aspect, row.p_weather is None) for row in scored] == [
        ("Weather", False),
        (None, True),
    ]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("body string", "no text column 'text' among body"),
        ("text int", "holds strings"),
        ("text string, Aspect string", "already has a column 'aspect'"),
    ],
)
def test_transform_refuses_what_it_would_misread_or_overwrite(spark, demo_run, schema, message):
    with pytest.raises(InputError, match=message):
        hefspark.load(demo_run / "model").transform(spark.createDataFrame([], schema))


def test_a_bad_dataframe_of_labels_is_named_as_such(demo_run):
    with pytest.raises(
        LabelError, match=r"^The DataFrame given as label file has no aspect column"
    ):
        hefspark.fit(demo_run / "topics", pd.DataFrame({"text": ["rain"], "mood": ["sad"]}))


def test_heavy_libraries_are_loaded_only_when_needed(demo_run):
    code = """if True:
        import sys, hefspark, hefspark.cli
        hefspark.cli.build_parser([])
        assert not {"numpy", "pyarrow", "pydantic", "pyspark"} & sys.modules.keys()
        hefspark.load(sys.argv[1]).predict_proba(["rain"])
        assert not {"numba", "pyspark", "sklearn"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", code, demo_run / "model"], check=True)
