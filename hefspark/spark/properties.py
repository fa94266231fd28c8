"""Spark properties: hefspark's defaults, the user's files, and a way to pass secrets."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

import psutil

from hefspark.settings import Settings
from hefspark.spark.installation import spark_home

# Spark waits for ever on a result whose thread ran out of memory, so the JVM must exit then.
_LOCAL_JAVA_OPTIONS = (
    "-XX:+UseParallelGC -XX:+UseTransparentHugePages -Xms1g -XX:+ExitOnOutOfMemoryError"
)
# A container's limit also covers Python, for which Spark's own default leaves 384 MB.
_PYTHON_MB_A_CORE, _PYTHON_DRIVER_MB = 1024, 4096

DEFAULTS = {
    "spark.app.name": "hefspark",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "25000",
    # With any lower limit, Spark 4 measures every column after every row.
    "spark.sql.execution.arrow.maxBytesPerBatch": str(2**31 - 1),
    "spark.driver.maxResultSize": "0",
    "spark.rdd.compress": "false",  # the sampler's state is rewritten every round
    "spark.broadcast.compress": "false",
    # Workers reuse their large buffers instead of faulting in new pages for every task.
    "spark.executorEnv.MALLOC_MMAP_THRESHOLD_": str(256 << 20),
    "spark.executorEnv.MALLOC_TRIM_THRESHOLD_": str(512 << 20),
}
"""Under a cluster master these give way to whatever the user has set."""


def local_defaults(master: str, settings: Settings) -> dict[str, str]:
    """The properties of a job on this machine, sized to its cores and memory."""
    asked = re.search(r"\d+", master)
    cores = int(asked.group()) if asked else os.cpu_count() or 1
    half_of_memory = psutil.virtual_memory().total // 2**21
    # MLlib keeps dense matrices in the JVM; the other stages only pass batches through it.
    is_mllib = settings.topics.engine == "mllib"
    heap_mb = half_of_memory if is_mllib else min(2048 + 256 * cores, half_of_memory)
    return {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.driver.memory": f"{heap_mb}m",
        "spark.driver.defaultJavaOptions": _LOCAL_JAVA_OPTIONS,
        "spark.sql.shuffle.partitions": str(2 * cores),
        "spark.locality.wait": "0",
        "spark.python.daemon.module": "hefspark.spark.daemon",
    }


def container_defaults(given: Mapping[str, str]) -> dict[str, str]:
    """Room for Python in the containers of YARN and Kubernetes, unless the user has made some."""
    cores = int(given.get("spark.executor.cores", 1))
    overheads = {"driver": _PYTHON_DRIVER_MB, "executor": 512 + _PYTHON_MB_A_CORE * cores}
    sized = [name for name in given if name.endswith(("memoryOverheadFactor", "pyspark.memory"))]
    return {"spark.driver.memory": "2g", "spark.executor.memory": "2g"} | {
        f"spark.{role}.memoryOverhead": f"{megabytes}m"
        for role, megabytes in overheads.items()
        if not any(name.startswith((f"spark.{role}.", "spark.kubernetes.")) for name in sized)
    }


def defaults_text(properties_file: str | None = None) -> str:
    """The text of the file that spark-submit reads by itself."""
    folder = os.environ.get("SPARK_CONF_DIR") or spark_home() / "conf"
    file = Path(properties_file or Path(folder, "spark-defaults.conf"))
    return file.read_text("utf-8") if properties_file or file.exists() else ""


def parse_properties(text: str) -> dict[str, str]:
    return dict(re.findall(r"(?m)^[ \t]*(spark\.[^\s=:]+)[ \t=:]+(.*?)[ \t]*$", text))


def write_private_properties(properties: Mapping[str, str], defaults: str) -> Path:
    """Write a file for --properties-file that only this user can read. The caller deletes it.

    A command line is open to every user of the machine. The file takes the place of Spark's
    `defaults`, so it starts with them.
    """

    def escaped(text: str) -> str:
        return re.sub(r"[\\=:\s]", lambda found: f"\\u{ord(found[0]):04x}", text)

    lines = (f"{escaped(name)}={escaped(value)}" for name, value in properties.items())
    descriptor, name = tempfile.mkstemp(prefix="hefspark-", suffix=".conf")
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write("\n".join([defaults, "", *lines, ""]))
    return Path(name)
