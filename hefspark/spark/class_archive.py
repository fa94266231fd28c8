"""A class-data archive in the user's cache, which spares the JVM most of its loading of Spark.

The first command that succeeds makes it. The JVM checks an archive against itself and its jars,
and goes on without one that does not fit, so a stale or unwritable cache costs only time.
"""

import hashlib
import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from hefspark.spark.installation import spark_home

_KEPT_ARCHIVES = 3
_SECONDS_TO_DUMP = 120
_QUIET = "-Xlog:cds*=off"

_to_make: list[tuple[Path, Path]] = []  # jcmd, and the archive


def cache_folder() -> Path:
    """The folder of what hefspark can make again: HEFSPARK_CACHE, or the user's cache."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "hefspark")
    return Path(os.environ.get("HEFSPARK_CACHE", usual))


def archive_options() -> str:
    """Give the JVM's options for using the archive or, if there is none yet, for making it."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    configuration = Path(os.environ.get("SPARK_CONF_DIR") or spark_home() / "conf")
    # The JVM makes no archive while a folder with files in it leads the class path.
    if java is None or any(configuration.glob("*")):
        return ""
    sources = (Path(java).resolve(), spark_home() / "jars")
    name = hashlib.sha256(repr([(path, path.stat().st_mtime) for path in sources]).encode())
    archive = cache_folder() / f"classes-{name.hexdigest()[:16]}.jsa"
    if not re.fullmatch(r"[\w./@+-]+", str(archive), re.ASCII):  # it goes through two parsers
        return ""
    if os.path.isfile(archive):
        return f"{_QUIET} -XX:SharedArchiveFile={archive}"
    if not (jcmd := sources[0].with_name("jcmd")).exists():  # a JRE has none
        return ""
    _to_make.append((jcmd, archive))
    return f"{_QUIET} -XX:+IgnoreUnrecognizedVMOptions -XX:+RecordDynamicDumpInfo"


def save_archive() -> None:
    """Have the JVM write the classes that it has loaded, if it was started without an archive."""
    while _to_make:
        jcmd, archive = _to_make.pop()
        unfinished = archive.with_suffix(f".{os.getpid()}")
        with suppress(OSError, subprocess.SubprocessError):
            archive.parent.mkdir(parents=True, exist_ok=True)
            unfinished.touch()  # fails before the work, where the cache is not ours
            _dump_classes(jcmd, unfinished)
            if unfinished.stat().st_size:
                unfinished.rename(archive)
            held = sorted(archive.parent.glob("classes-*"), key=lambda file: -file.stat().st_mtime)
            for file in held[_KEPT_ARCHIVES:]:
                file.unlink()
        with suppress(OSError):
            unfinished.unlink()


def _dump_classes(jcmd: Path, file: Path) -> None:
    from pyspark import SparkContext

    process = SparkContext._gateway.proc  # type: ignore[union-attr]
    command = [str(jcmd), str(process.pid), "VM.cds", "dynamic_dump", str(file)]
    subprocess.run(command, capture_output=True, check=True, timeout=_SECONDS_TO_DUMP)
