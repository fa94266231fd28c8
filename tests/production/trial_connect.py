"""The DataFrame functions against Spark's own Connect server, in another process on loopback."""

import os
import socket
import subprocess
import sys
import time
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
import pyspark
import pytest
from pyspark.sql import SparkSession

import hefspark
from hefspark.errors import SetupError

SAMPLE = resources.files("hefspark.pipeline.demo") / "data" / "sample_posts.csv"


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    properties = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 4,
    }
    command = [Path(pyspark.__file__).parent / "bin" / "spark-submit", "--master", "local[2]"]
    command += [
        part for name, value in properties.items() for part in ("--conf", f"{name}={value}")
    ]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    variables = {"PYSPARK_PYTHON": sys.executable, "PYSPARK_DRIVER_PYTHON": sys.executable}
    variables |= {"SPARK_LOCAL_IP": "127.0.0.1"}
    server = subprocess.Popen(
        command, env=os.environ | variables, cwd=tmp_path_factory.mktemp("server")
    )
    try:
        wait_for(port)
        session = SparkSession.builder.remote(f"sc://127.0.0.1:{port}").getOrCreate()
        yield session
        session.stop()
    finally:
        server.terminate()
        server.wait()


def wait_for(port):
    for _ in range(240):
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.5)
    pytest.fail("the Connect server did not start")


@pytest.fixture(scope="module")
def posts(remote):
    return remote.createDataFrame(pd.read_csv(SAMPLE, dtype=str, keep_default_na=False))


def test_the_stages_give_the_results_of_local_mode(posts, tmp_path):
    model = hefspark.fit(hefspark.train_topics(hefspark.prepare(posts)))
    scored = hefspark.score(model, posts)
    found = scored.toPandas().set_index("id").sort_index().filter(regex="^p_")
    demo = [sys.executable, "-m", "hefspark", "demo", "--out", tmp_path]
    local = {name: value for name, value in os.environ.items() if "SPARK_" not in name}
    subprocess.run(demo, check=True, env=local)
    expected = pd.read_parquet(tmp_path / "scores").set_index("id").loc[found.index, found.columns]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    shares = hefspark.summarize(scored).to_pandas().set_index("aspect")["share"]
    assert shares["Weather"] == pytest.approx(found["p_weather"].mean(), abs=1e-5)
    assert pyspark.SparkContext._active_spark_context is None


def test_what_needs_a_classic_session_says_so(posts):
    with pytest.raises(SetupError, match="Spark Connect"):
        hefspark.train_topics(posts, hefspark.Settings(topics={"engine": "mllib"}))
    with pytest.raises(SetupError, match="Spark Connect"):
        hefspark.mood(posts)
