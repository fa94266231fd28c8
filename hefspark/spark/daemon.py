"""Spark's Python daemon for local mode, with PySpark imported from its installed folder.

Spark puts PySpark on the workers' path as a zip. That has no bytecode, so each start compiles
it again, and on Spark 3.5 each task re-reads the zip's index once for every subpackage.
"""

import importlib.machinery
import runpy
import sys
from pathlib import Path


def main() -> None:
    folders = [entry for entry in sys.path if not entry.endswith((".zip", ".jar"))]
    if installed := importlib.machinery.PathFinder.find_spec("pyspark", folders):
        home = Path(str(installed.origin)).resolve().parent
        # Archives of another Spark, or the user's own, stay.
        for archive in [entry for entry in sys.path if Path(entry).resolve().is_relative_to(home)]:
            sys.path.remove(archive)
            sys.path_importer_cache.pop(archive, None)
    runpy.run_module("pyspark.daemon", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
