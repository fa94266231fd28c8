"""The `hefspark` command: arguments in, one library call, a summary out."""

import argparse
import importlib
import logging
import sys
from collections.abc import Sequence

from hefspark import __version__
from hefspark.cli.failures import report_failure
from hefspark.cli.options import add_common_options, settings_from

# Each is a module of `commands` with `add_arguments` and `run`. They import the library inside
# `run`, which keeps --help quick.
_COMMANDS = (
    "demo",
    "run",
    "prepare",
    "topics",
    "fit",
    "score",
    "predict",
    "find",
    "summarize",
    "suggest",
    "promote",
    "evaluate",
    "mood",
    "bursts",
    "nowcast",
    "events",
    "impact",
    "classify",
    "child-age",
)


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    log, handler = logging.getLogger("hefspark"), logging.StreamHandler()
    if not sys.stderr.isatty():
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        options.run(options, settings_from(options))
    except (Exception, KeyboardInterrupt) as error:
        return report_failure(error)
    finally:
        log.removeHandler(handler)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hefspark", description="What Japanese and English posts say about people's lives."
    )
    parser.add_argument("--version", action="version", version=f"hefspark {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = importlib.import_module(f"hefspark.cli.commands.{name.replace('-', '_')}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        add_common_options(command)
        command.set_defaults(run=module.run)
    return parser
