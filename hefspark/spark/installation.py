"""The Spark and the Java that a job will use, and whether they work together."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from hefspark.errors import SetupError

_MIN_JAVA = 17
# The first Spark that supports each later Java. Between those, Java's own APIs change.
_NEWEST_JAVA = {(3, 5): 20, (4, 0): 23, (4, 2): 25}


def spark_home() -> Path:
    """The Spark in SPARK_HOME, or else the one that pip installed."""
    from pyspark.find_spark_home import _find_spark_home

    return Path(_find_spark_home())


def jar_version(name: str) -> str | None:
    """The version of one of Spark's jars, such as `hadoop-client-api`, if it has that jar."""
    jars = (jar.stem for jar in (spark_home() / "jars").glob(f"{name}*.jar"))
    return next((found[1] for jar in jars if (found := re.search(r"-(\d+\.\d.*)", jar))), None)


def check_installation() -> None:
    """Point Spark at the Java that `make setup` installed, and refuse what cannot work together."""
    import pyspark

    spark = jar_version("spark-core_") or pyspark.__version__
    require_compatible(spark, _java_version(), sys.version_info[:2])


def require_compatible(spark: str, java: int, python: tuple[int, int]) -> None:
    """Refuse versions that would fail later, with a stack trace."""
    release = tuple(map(int, spark.split(".")[:2]))
    known = [first for first in _NEWEST_JAVA if first <= release]
    if not known:
        raise SetupError(f"hefspark needs Spark 3.5 or later, and this is {spark}. Upgrade it.")
    if release < (4, 0) and python >= (3, 12):
        raise SetupError(
            f"Spark {spark} does not work on Python {python[0]}.{python[1]}. Use Python 3.11, or "
            "Spark 4."
        )
    # A Java newer than any that is listed may well work with the newest Spark.
    if java > _NEWEST_JAVA[max(known)] and max(known) != max(_NEWEST_JAVA):
        raise SetupError(
            f"Spark {spark} does not work on Java {java}. Point JAVA_HOME at Java {_MIN_JAVA}, or "
            "upgrade Spark."
        )


def _java_version() -> int:
    installed_by_setup = Path(sys.prefix, "java", "lib", "jvm")
    if installed_by_setup.is_dir():
        os.environ["JAVA_HOME"] = str(installed_by_setup)
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    remedy = f"Install Java {_MIN_JAVA} or later (`make setup` does), or point JAVA_HOME at it."
    if java is None:
        place = f"in JAVA_HOME ({home})" if home else "on PATH"
        raise SetupError(f"Spark needs Java, and there is none {place}. {remedy}")
    banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(?:1\.)?(\d+)', banner)
    if version is None or int(version[1]) < _MIN_JAVA:
        found = f"is Java {version[1]}" if version else "does not start"
        raise SetupError(f"{java} {found}. {remedy}")
    return int(version[1])
