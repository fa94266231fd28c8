"""`hefspark submit`: spark-submit, with all that the driver and the executors need."""

import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hefspark.cli.deploy_files import deploy_folder
from hefspark.cli.failures import report_failure
from hefspark.cli.job import Job
from hefspark.errors import HefsparkError, SettingsError
from hefspark.settings import Settings
from hefspark.settings.secrets import split_properties
from hefspark.spark import environment_archive as packing
from hefspark.spark.class_archive import cache_folder
from hefspark.spark.connect import is_local
from hefspark.spark.installation import check_installation, spark_home
from hefspark.spark.properties import (
    container_defaults,
    defaults_text,
    local_defaults,
    parse_properties,
    write_private_properties,
)

_AS_PROPERTIES = {
    "master": "spark.master",
    "deploy-mode": "spark.submit.deployMode",
    "files": "spark.files",
    "archives": "spark.archives",
    "driver-memory": "spark.driver.memory",
    "executor-cores": "spark.executor.cores",
    "executor-memory": "spark.executor.memory",
}
_PASSED_ON = (
    *("name", "jars", "packages", "exclude-packages", "repositories", "py-files", "queue"),
    *("driver-java-options", "driver-library-path", "driver-class-path", "driver-cores"),
    *("total-executor-cores", "num-executors", "proxy-user", "principal", "keytab"),
)
_PYTHON, _DRIVER_PYTHON = "spark.pyspark.python", "spark.pyspark.driver.python"


class Submission(NamedTuple):
    """spark-submit's arguments, and the properties that must stay off its command line."""

    arguments: list[str]
    private: dict[str, str]
    properties_file: str | None


def main(arguments: Sequence[str] | None = None) -> int:
    """Become spark-submit, or return an exit status if the job cannot be submitted."""
    try:
        # A Spark of the user's own comes with its own settings.
        if "SPARK_HOME" not in os.environ:
            os.environ.setdefault("SPARK_CONF_DIR", str(deploy_folder() / "conf"))
        os.environ["SPARK_HOME"] = str(spark_home())
        os.environ.pop("PYSPARK_DRIVER_PYTHON", None)  # cluster deploy mode must not inherit it
        check_installation()
        command, private, file = submission(sys.argv[1:] if arguments is None else arguments)
        if private:
            file = str(write_private_properties(private, defaults_text(file)))
            _delete_at_exit(file)
    except (HefsparkError, OSError, KeyboardInterrupt) as error:
        return report_failure(error)
    command = ["--properties-file", file, *command] if file else command
    os.execv(spark_home() / "bin" / "spark-submit", ["spark-submit", *command])


def submission(arguments: Sequence[str]) -> Submission:
    """Work out what to tell spark-submit. Its own options may stand before or after the job."""
    options, rest = _parser().parse_known_args(arguments)
    job = Job.parse(rest)
    settings, explicit = job.settings, _given_properties(options, job.settings)
    harmless, private = split_properties(settings.spark)
    defaults = parse_properties(defaults_text(options.properties_file))
    known = {**defaults, **settings.spark, **explicit}
    master = known.get("spark.master", "local[*]")
    is_remote_driver = known.get("spark.submit.deployMode") == "cluster"
    if is_remote_driver and (is_local(master) or master.startswith("spark://")):
        raise SettingsError(
            f"Spark cannot run a Python job on {master} in cluster deploy mode. "
            "Use --deploy-mode client."
        )
    job_arguments, side_files = job.on_the_cluster() if is_remote_driver else (job.arguments, {})
    ours = {} if is_remote_driver else {_DRIVER_PYTHON: sys.executable}
    shipped: dict[str, list[str]] = {}
    if is_local(master):
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        ours |= {**local_defaults(master, settings), _PYTHON: sys.executable}
    else:
        ours |= {_PYTHON: packing.PYTHON}
        ours |= {} if master.startswith("spark://") else container_defaults(known)
        extras = None if _PYTHON in known else _extras(options, settings)
        shipped = _shipped(settings, side_files, extras)
    properties = {name: ours[name] for name in ours if name not in known} | harmless | explicit
    for name, added in shipped.items():
        if added:  # to the user's own, wherever those are passed
            place = private if name in private and name not in explicit else properties
            place[name] = ",".join([*filter(None, [known.get(name)]), *added])
    command = ["--master", master]
    for name in ("files", "archives"):  # as properties, YARN would deliver them twice
        command += [f"--{name}", value] if (value := properties.pop(f"spark.{name}", "")) else []
    command += [part for pair in properties.items() for part in ("--conf", "=".join(pair))]
    for name in _PASSED_ON:
        command += [f"--{name}", value] if (value := vars(options)[name]) else []
    command += ["--verbose"] * options.verbose
    if settings.master:  # the job would otherwise go by its file
        job_arguments = [*job_arguments, "--master", master]
    return Submission([*command, str(job.script), *job_arguments], private, options.properties_file)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="hefspark submit", add_help=False, allow_abbrev=False)
    for name in (*_AS_PROPERTIES, *_PASSED_ON):
        parser.add_argument(f"--{name}", dest=name)
    parser.add_argument("--properties-file")
    parser.add_argument("--conf", action="append", default=[])
    parser.add_argument("--extra", action="append", default=[], choices=packing.extra_names())
    parser.add_argument("--verbose", action="store_true")
    return parser


def _given_properties(options: Namespace, settings: Settings) -> dict[str, str]:
    properties = {"spark.master": settings.master} if settings.master else {}
    for pair in options.conf:
        name, equals, properties[name] = pair.partition("=")
        if not equals:
            raise SettingsError(f"--conf {pair} has no value. Write name=value.")
    flags: Mapping[str, str] = vars(options)
    return properties | {name: flags[flag] for flag, name in _AS_PROPERTIES.items() if flags[flag]}


def _extras(options: Namespace, settings: Settings) -> set[str]:
    needed = {
        "encoder": settings.fit.encoder or "bert" in settings.classify.chosen_methods,
        "unidic": settings.text.dictionary == "unidic-lite",
    }
    return {*options.extra, *(extra for extra, is_needed in needed.items() if is_needed)}


def _shipped(
    settings: Settings, side_files: Mapping[str, Path], extras: set[str] | None
) -> dict[str, list[str]]:
    """The entries of `spark.files` and `spark.archives`. No `extras`: the user ships a Python."""
    cache = cache_folder()
    files, archives = [], [] if extras is None else packing.pack_environment(cache, extras)
    dictionaries = filter(None, (settings.text.dictionary, settings.text.user_dictionary))
    paths = (Path(name).expanduser().absolute() for name in dictionaries)
    for name, path in {**{p.name: p for p in paths if p.exists()}, **side_files}.items():
        if path.is_dir():
            archives.append(packing.pack_folder(cache, path, name))
        else:
            files.append(path.as_uri() + ("" if name == path.name else f"#{name}"))
    return {"spark.files": files, "spark.archives": archives}


def _delete_at_exit(file: str) -> None:
    """Leave a shell that waits on a pipe, which closes when spark-submit ends, even if killed."""
    reading, writing = os.pipe()
    script = ["sh", "-c", 'read _; rm -f "$0"', file]
    quiet = subprocess.DEVNULL
    subprocess.Popen(script, stdin=reading, stdout=quiet, stderr=quiet, start_new_session=True)
    os.set_inheritable(writing, True)


if __name__ == "__main__":
    sys.exit(main())
