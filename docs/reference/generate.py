"""Write the reference pages from the code: `make reference`. A test checks them."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from hefspark.commands import COMMANDS, Command
from hefspark.pipeline.arguments import add_common_options
from hefspark.pipeline.result import Result
from hefspark.scores.filters import add_filters
from hefspark.settings import Settings, all_groups
from hefspark.settings.section import Flag

_NOTICE = "<!-- Generated from the code by `make reference`. -->"


def commands() -> Iterator[str]:
    yield "# Commands\n\n`hefspark COMMAND --help` prints the same. Every command takes these.\n"
    common = argparse.ArgumentParser(add_help=False)
    add_common_options(common)
    yield from _options(common, set())
    yield "\nA command whose usage shows `[filters]` also takes these [filters](../filters.md).\n"
    filters = argparse.ArgumentParser(add_help=False)
    add_filters(filters)
    yield from _options(filters, set())
    shown_once = {(a.dest, a.help) for a in (*common._actions, *filters._actions)}
    for command in COMMANDS:
        module = command.module("command")
        yield f"\n## {command.name}\n\n{command.purpose}"
        for step, add_arguments in getattr(module, "STEPS", {"": module.add_arguments}).items():
            name = f"hefspark {command.name} {step}".strip()
            parser = argparse.ArgumentParser(name, add_help=False)
            add_arguments(parser)
            yield f"\n```\n{_usage(parser)}\n```\n"
            yield from _options(parser, shown_once)


def settings() -> Iterator[str]:
    yield (
        "# Settings\n\nEvery command takes `--config FILE`, a TOML file, and any number of "
        "`--set key=value`. A flag wins over\n`--set`, which wins over the file. An unknown key "
        'is an error. Write a list as `a,b` or `["a", "b"]`.\n`conf/` has ready files. In Python, '
        'give each group as a dictionary: `Settings(topics={"count": 50})`.\n'
    )
    groups = all_groups()
    yield from _fields("", {k: f for k, f in Settings.model_fields.items() if k not in groups})
    for name, group in groups.items():
        yield f"\n## {name}\n"
        yield from _fields(f"{name}.", group.model_fields)


def tables() -> Iterator[str]:
    yield (
        "# Tables and columns\n\nEach table is a folder of Parquet files in the command's `--out`. "
        "[Outputs](../outputs.md) says how to open them."
    )
    for command in COMMANDS:
        documented = [pair for kind in _results(command) for pair in kind.tables_written.items()]
        if documented:
            yield f"\n## {command.name}"
        for name, table in dict(documented).items():
            yield f"\n### `{name}`\n\n{table.meaning}\n"
            yield from _table(
                ("Column", "Meaning"), [(f"`{k}`", v) for k, v in table.columns.items()]
            )


def pages() -> dict[Path, str]:
    """The text of each page, by its file."""
    folder = Path(__file__).parent
    writers = (commands, settings, tables)
    return {folder / f"{page.__name__}.md": "\n".join([_NOTICE, *page(), ""]) for page in writers}


def _results(command: Command) -> list[type[Result]]:
    own = f"{command.module().__name__}."
    found, pending = [], [Result]
    while pending:
        found.append(pending.pop(0))
        pending += found[-1].__subclasses__()
    return [kind for kind in found if f"{kind.__module__}.".startswith(own)]


def _usage(parser: argparse.ArgumentParser) -> str:
    needed = [action for action in parser._actions if action.required or not action.option_strings]
    has_filters = any(action.dest == "where" for action in parser._actions)
    ordered = sorted(needed, key=lambda action: bool(action.option_strings))
    return " ".join(
        [parser.prog, *map(_spelled, ordered), *["[filters]"] * has_filters, "[options]"]
    )


def _spelled(action: argparse.Action) -> str:
    value = action.metavar or "|".join(map(str, action.choices or [action.dest.upper()]))
    value = " ".join(value) if isinstance(value, tuple) else value
    value += "..." * (action.nargs in ("+", "*"))
    return " ".join([*action.option_strings[:1], *[value] * (action.nargs != 0)])


def _options(
    parser: argparse.ArgumentParser, left_out: set[tuple[str, str | None]]
) -> Iterator[str]:
    own = (action for action in parser._actions if (action.dest, action.help) not in left_out)
    rows = [(f"`{_spelled(action)}`", (action.help or "") % vars(action)) for action in own]
    return _table(("Argument", "Meaning"), rows)


def _fields(prefix: str, fields: dict[str, FieldInfo]) -> Iterator[str]:
    rows = []
    for name, field in fields.items():
        flags = ", ".join(f"`{entry.name}`" for entry in field.metadata if isinstance(entry, Flag))
        meaning = field.description or ""
        if get_origin(field.annotation) is Literal:
            meaning += (
                f" The choices are {', '.join(f'`{c}`' for c in get_args(field.annotation))}."
            )
        rows.append((f"`{prefix}{name}`", flags, _default(field), meaning))
    return _table(("Key", "Flag", "Default", "Meaning"), rows)


def _default(field: FieldInfo) -> str:
    value = field.get_default(call_default_factory=True)
    if value in (None, (), {}):
        return ""
    if isinstance(value, tuple):
        return f"`{','.join(map(str, value[:6]))}`" + f" and {len(value) - 6} more" * (
            len(value) > 6
        )
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def _table(titles: tuple[str, ...], rows: list[tuple[str, ...]]) -> Iterator[str]:
    for cells in (titles, ["---"] * len(titles), *rows):
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, "utf-8")
