"""What scripts/submit.sh runs: spark-submit, with all that the executors need."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from pyspark.find_spark_home import _find_spark_home

from hefspark.cli.failures import report_failure
from hefspark.errors import HefsparkError, SettingsError
from hefspark.pipeline.arguments import add_common_options, settings_from
from hefspark.settings import Settings
from hefspark.spark import environment_archive as packing
from hefspark.spark.cluster import is_local
from hefspark.spark.session import find_java, local_defaults
from hefspark.store.locations import LocalLocation, locate

_AS_PROPERTIES = {
    "master": "spark.master",
    "deploy-mode": "spark.submit.deployMode",
    "files": "spark.files",
    "archives": "spark.archives",
    "driver-memory": "spark.driver.memory",
}
_PASSED_ON = (
    *("name", "jars", "packages", "exclude-packages", "repositories", "py-files", "queue"),
    *("driver-java-options", "driver-library-path", "driver-class-path", "driver-cores"),
    *("executor-memory", "executor-cores", "total-executor-cores", "num-executors"),
    *("proxy-user", "principal", "keytab", "properties-file"),
)
_SIDE_FILES = ("--config", "--labels", "--lexicon", "--target", "--terms", "--entities")
_PYTHON, _DRIVER_PYTHON = "spark.pyspark.python", "spark.pyspark.driver.python"


def main(checkout: Path, arguments: Sequence[str]) -> int:
    try:
        # A Spark of the user's own comes with its own settings.
        if "SPARK_HOME" not in os.environ:
            os.environ.setdefault("SPARK_CONF_DIR", str(checkout / "conf"))
        os.environ["SPARK_HOME"] = _find_spark_home()
        os.environ.pop("PYSPARK_DRIVER_PYTHON", None)  # cluster deploy mode must not inherit it
        find_java()
        command = submit_command(checkout, arguments)
    except (HefsparkError, OSError, KeyboardInterrupt) as error:
        return report_failure(error)
    os.execv(Path(os.environ["SPARK_HOME"], "bin", "spark-submit"), ["spark-submit", *command])


def submit_command(checkout: Path, arguments: Sequence[str]) -> list[str]:
    """spark-submit's arguments. Its own options may stand before or after the job."""
    options, rest = _parser().parse_known_args(arguments)
    script, job_arguments = _find_job(checkout, rest[:1]), rest[1:]
    settings = _job_settings(job_arguments)
    # A secret stays off the command line: the job reads it from its settings.
    given = {**settings.public()["spark"], **_given_properties(options, settings)}
    known = {**_default_properties(vars(options)["properties-file"]), **given}
    master = known.get("spark.master", "local[*]")
    is_remote_driver = known.get("spark.submit.deployMode") == "cluster"
    if is_remote_driver and (is_local(master) or master.startswith("spark://")):
        raise SettingsError(
            f"Spark cannot run a Python job on {master} in cluster deploy mode. "
            "Use --deploy-mode client."
        )
    ours = {} if is_remote_driver else {_DRIVER_PYTHON: sys.executable}
    shipped: list[Path] = []
    archives: list[str] = []
    if is_local(master):
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        ours |= {**local_defaults(master, settings), _PYTHON: sys.executable}
    else:
        cache = Path(os.environ.get("HEFSPARK_CACHE", checkout / "build" / "shipped"))
        if _PYTHON not in known:
            ours[_PYTHON] = packing.PYTHON
            archives += packing.pack_environment(cache, _extras(options, settings))
        if (dictionary := Path(settings.text.dictionary).expanduser()).is_dir():
            archives.append(packing.pack_folder(cache, dictionary))
        if settings.text.user_dictionary:
            shipped.append(Path(settings.text.user_dictionary).expanduser())
    if is_remote_driver:
        job_arguments = _with_shipped_names(job_arguments, shipped)
    properties = {**{k: v for k, v in ours.items() if k not in known}, **given}
    command = ["--master", master]
    for name, added in (("files", [str(p.absolute()) for p in shipped]), ("archives", archives)):
        if listed := [*filter(None, [known.get(f"spark.{name}")]), *added]:
            command += [f"--{name}", ",".join(listed)]
    command += [part for pair in properties.items() for part in ("--conf", "=".join(pair))]
    for name in _PASSED_ON:
        command += [f"--{name}", value] if (value := vars(options)[name]) else []
    command += ["--verbose"] * options.verbose
    if settings.master:  # the job would otherwise go by its file
        job_arguments = [*job_arguments, "--master", master]
    return [*command, str(script), *job_arguments]


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="submit.sh", add_help=False, allow_abbrev=False)
    for name in (*_AS_PROPERTIES, *_PASSED_ON):
        parser.add_argument(f"--{name}", dest=name)
    parser.add_argument("--conf", action="append", default=[])
    parser.add_argument("--extra", action="append", default=[], choices=["encoder", "unidic"])
    parser.add_argument("--verbose", action="store_true")
    return parser


def _find_job(checkout: Path, named: Sequence[str]) -> Path:
    for name in named:
        job = checkout / "jobs" / f"{name.replace('-', '_')}.py"
        if (script := Path(name) if name.endswith(".py") else job).is_file():
            return script
    jobs = sorted(file.stem.replace("_", "-") for file in (checkout / "jobs").glob("*.py"))
    problem = f"There is no job {named[0]}" if named else "No job was named"
    raise SettingsError(
        f"{problem}. Run scripts/submit.sh JOB ARGS with a .py file or one of: {', '.join(jobs)}."
    )


def _job_settings(job_arguments: Sequence[str]) -> Settings:
    parser = ArgumentParser(prog="submit.sh", add_help=False, allow_abbrev=False)
    add_common_options(parser)
    for flag, key in (("--engine", "topics.engine"), ("--encoder", "fit.encoder")):
        parser.add_argument(flag, dest="set", action="append", type=f"{key}={{}}".format)
    options, _ = parser.parse_known_args(job_arguments)
    if options.config and not isinstance(locate(options.config), LocalLocation):
        options.config = None  # only the job, which has a JVM, can read it
    return settings_from(options)


def _given_properties(options: Namespace, settings: Settings) -> dict[str, str]:
    properties = {"spark.master": settings.master} if settings.master else {}
    for pair in options.conf:
        name, equals, properties[name] = pair.partition("=")
        if not equals:
            raise SettingsError(f"--conf {pair} has no value. Write name=value.")
    flags: Mapping[str, str] = vars(options)
    return properties | {name: flags[flag] for flag, name in _AS_PROPERTIES.items() if flags[flag]}


def _default_properties(properties_file: str | None) -> dict[str, str]:
    """What spark-submit will read by itself, so that nothing of ours overrides it."""
    folder = os.environ.get("SPARK_CONF_DIR") or Path(_find_spark_home(), "conf")
    file = Path(properties_file or Path(folder, "spark-defaults.conf"))
    text = file.read_text("utf-8") if properties_file or file.exists() else ""
    return dict(re.findall(r"(?m)^[ \t]*(spark\.[^\s=:]+)[ \t=:]+(.*?)[ \t]*$", text))


def _extras(options: Namespace, settings: Settings) -> set[str]:
    needed = {
        "encoder": settings.fit.encoder or "bert" in settings.classify.chosen_methods,
        "unidic": settings.text.dictionary == "unidic-lite",
    }
    return {*options.extra, *(extra for extra, is_needed in needed.items() if is_needed)}


def _with_shipped_names(job_arguments: Sequence[str], shipped: list[Path]) -> list[str]:
    """A driver on the cluster finds the files shipped to it in its working folder."""
    renamed = [
        part
        for argument in job_arguments
        for part in (
            argument.split("=", 1) if argument.partition("=")[0] in _SIDE_FILES else [argument]
        )
    ]
    for at, value in enumerate(renamed[1:], 1):
        file = locate(value)
        if renamed[at - 1] in _SIDE_FILES and isinstance(file, LocalLocation):
            shipped.append(Path(file.path))
            renamed[at] = file.name
    return renamed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
