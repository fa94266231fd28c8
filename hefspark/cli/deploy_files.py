"""`hefspark deploy-files`: the DAGs, jobs and example settings, for those with no checkout."""

import shlex
import shutil
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import hefspark
from hefspark.cli.failures import report_failure
from hefspark.errors import OutputError

_FOLDERS = ("conf", "dags", "jobs")


def deploy_folder() -> Path:
    """The folder that holds conf/, dags/ and jobs/: inside a wheel, or else the checkout."""
    package = Path(hefspark.__path__[0])
    return package / "deploy" if (package / "deploy" / "jobs").is_dir() else package.parent


def main(arguments: Sequence[str]) -> int:
    """Copy the files to a new folder, with a `spark-submit` for Airflow that runs this hefspark."""
    parser = ArgumentParser(prog="hefspark deploy-files", description=main.__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    folder = parser.parse_args(arguments).folder.expanduser()
    try:
        if folder.exists() and any(folder.iterdir()):
            raise OutputError(f"{folder} holds other things. Name a new or empty folder.")
        for name in _FOLDERS:
            compiled = shutil.ignore_patterns("__pycache__")
            shutil.copytree(deploy_folder() / name, folder / name, ignore=compiled)
        script = folder / "bin" / "spark-submit"
        script.parent.mkdir()
        python = shlex.quote(sys.executable)
        script.write_text(f'#!/bin/sh\nexec {python} -P -m hefspark.cli.submit "$@"\n')
        script.chmod(0o755)
    except (OutputError, OSError) as error:
        return report_failure(error)
    print(f"{'Wrote':<10}{folder}: bin, {', '.join(_FOLDERS)}")
    return 0
