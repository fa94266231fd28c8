import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from hefspark.cli import main
from hefspark.settings import Settings
from hefspark.spark.session import get_spark

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    # Short test jobs end before the optimising compiler pays for itself.
    quick_jvm = {"spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1"}
    return get_spark(Settings(master="local[2]", spark=quick_jvm))


@pytest.fixture(scope="session")
def public_data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("HEFSPARK_DATA", default))
    if not folder.is_dir():
        pytest.skip(f"no public data in {folder}; set HEFSPARK_DATA")
    return folder


@pytest.fixture(scope="session")
def demo_run(spark, tmp_path_factory):
    """A finished demo run, for tests to read."""
    out = tmp_path_factory.mktemp("demo") / "run"
    assert main(["demo", "--out", str(out)]) == 0
    return out
