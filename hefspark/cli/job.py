"""A job to submit: its script, its settings, and the files that its arguments name."""

from __future__ import annotations

from argparse import ArgumentParser, _SubParsersAction
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hefspark.cli import build_parser
from hefspark.cli.deploy_files import deploy_folder
from hefspark.commands import COMMANDS
from hefspark.errors import InputError, SettingsError
from hefspark.pipeline.arguments import add_common_options, settings_from
from hefspark.settings import Settings
from hefspark.store.locations import LocalLocation, locate

_SIDE_FILE = "FILE"  # the metavar of every argument that is derived from a `SideFile`
_STOP_WORDS = "text.stop_words"


@dataclass(frozen=True)
class Job:
    """`side_files` and `out` are as the arguments spell them."""

    script: Path
    arguments: list[str]
    settings: Settings
    side_files: list[str]
    out: str | None

    @classmethod
    def parse(cls, words: Sequence[str]) -> Job:
        """Read a job's name or script and its arguments, by the command's own parser."""
        script, arguments = _find_script(words[:1]), list(words[1:])
        names = [command.name for command in COMMANDS if command.key == script.stem]
        if names and script.parent.name == "jobs":
            parser = build_parser(names)
            options = parser.parse_args([*names, *arguments])
        else:
            parser = ArgumentParser(prog="hefspark submit", add_help=False, allow_abbrev=False)
            add_common_options(parser)
            options, _ = parser.parse_known_args(arguments)
        values = (getattr(options, name, None) or [] for name in set(_file_arguments(parser)))
        files = sorted({file for v in values for file in ([v] if isinstance(v, str) else v)})
        if options.config and not _is_local(options.config):
            options.config = None  # only the job, which has a JVM, can read it
        return cls(script, arguments, settings_from(options), files, getattr(options, "out", None))

    def on_the_cluster(self) -> tuple[list[str], dict[str, Path]]:
        """Return the arguments for a driver on the cluster, and the files to send it by name."""
        if self.out and _is_local(self.out) and not self.out.startswith("file:"):
            raise SettingsError(
                f"--out {self.out} would be on the disk of the driver's container, which goes with "
                "it. Give a URI such as hdfs:///..., or file:///... for a mount that all share."
            )
        stop_words = self.settings.text.stop_words
        shipped: dict[str, Path] = {}
        names: dict[str, str] = {}
        for given in filter(_is_local, [*self.side_files, *filter(None, [stop_words])]):
            if not (path := Path(locate(given).path)).exists():
                raise InputError(f"There is no file {path} to send to the driver. Check the path.")
            names[given] = path.name if path.name not in shipped else f"{len(shipped)}-{path.name}"
            shipped[names[given]] = path
        arguments = []
        for word in self.arguments:
            flag, _, value = word.partition("=")
            is_joined = flag.startswith("--") and value in names
            arguments += [flag, names[value]] if is_joined else [names.get(word, word)]
        if stop_words in names:
            arguments += ["--set", f"{_STOP_WORDS}={names[stop_words]}"]
        return arguments, shipped


def _find_script(named: Sequence[str]) -> Path:
    jobs = deploy_folder() / "jobs"
    for name in named:
        script = Path(name) if name.endswith(".py") else jobs / f"{name.replace('-', '_')}.py"
        if script.is_file():
            return script
    names = sorted(file.stem.replace("_", "-") for file in jobs.glob("*.py"))
    problem = f"There is no job {named[0]}" if named else "No job was named"
    raise SettingsError(
        f"{problem}. Run `hefspark submit JOB ARGS` with a .py file or one of: {', '.join(names)}."
    )


def _file_arguments(parser: ArgumentParser) -> Iterator[str]:
    """The names of the arguments that take a small file to read, in subcommands too."""
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for inner in action.choices.values():
                yield from _file_arguments(inner)
        elif action.metavar == _SIDE_FILE and action.dest != "out":
            yield action.dest


def _is_local(path: str) -> bool:
    return isinstance(locate(path), LocalLocation)
