"""The `hefspark` command: arguments in, one library call, a summary out."""

import argparse
import importlib
import logging
import sys
from collections.abc import Sequence

from hefspark import __version__
from hefspark.cli.failures import report_failure
from hefspark.commands import COMMANDS

# These have parsers of their own, in the modules of their names here.
_TOOLS = {
    "submit": "Run a command on a cluster through spark-submit.",
    "deploy-files": "Copy the Airflow DAGs, the jobs and example settings to a folder.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command as the shell would, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] in _TOOLS:
        tool = importlib.import_module(f"{__name__}.{arguments[0].replace('-', '_')}")
        return int(tool.main(arguments[1:]))
    log, handler = logging.getLogger("hefspark"), logging.StreamHandler()
    if not sys.stderr.isatty():
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        options = build_parser(arguments[:1]).parse_args(arguments)
        from hefspark.pipeline.arguments import settings_from
        from hefspark.spark.class_archive import save_archive

        options.run(options, settings_from(options))
        sys.stdout.flush()
        save_archive()
    except (Exception, KeyboardInterrupt) as error:
        return report_failure(error)
    finally:
        log.removeHandler(handler)
    return 0


def build_parser(chosen: Sequence[str]) -> argparse.ArgumentParser:
    """Build the parser. Only the `chosen` commands are loaded, which keeps the start quick."""
    parser = argparse.ArgumentParser(
        prog="hefspark", description="What Japanese and English posts say about people's lives."
    )
    parser.add_argument("--version", action="version", version=f"hefspark {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        own = commands.add_parser(command.name, help=command.purpose, description=command.purpose)
        if command.name in chosen:
            from hefspark.pipeline.arguments import add_common_options

            module = command.module("command")
            module.add_arguments(own)
            add_common_options(own)
            own.set_defaults(run=module.run)
    for name, purpose in _TOOLS.items():
        commands.add_parser(name, help=purpose)
    return parser
