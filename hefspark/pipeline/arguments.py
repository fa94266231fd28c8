"""Command-line arguments: those that commands share, and those derived from a declaration."""

import json
from argparse import ArgumentError, ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal, get_args, get_origin

from hefspark.pipeline.declaration import Declaration, fields_of
from hefspark.settings import Settings, build_settings
from hefspark.settings.section import Flag
from hefspark.spark.session import use_settings
from hefspark.store.locations import locate

_SETTING = "setting:"


def add_common_options(parser: ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="A TOML file of settings.")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="One setting. Repeatable."
    )
    add_setting_flags(parser, ["master", "time_zone", "seed"])


def add_declared(parser: ArgumentParser, declaration: Declaration) -> None:
    """Add a flag for each side file, and for each declared setting that has one."""
    for file in declaration.files:
        several: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
        parser.add_argument(
            file.flag,
            metavar="FILE",
            help=file.meaning,
            required=file.required,
            **(several if file.several else {}),
        )
    add_setting_flags(parser, declaration.settings)


def add_setting_flags(parser: ArgumentParser, names: Iterable[str]) -> None:
    """Add the flags of these settings or groups. Of two that share a flag, the first has it."""
    for key, field in fields_of(names):
        for flag in (entry for entry in field.metadata if isinstance(entry, Flag)):
            details: dict[str, Any] = {"metavar": flag.metavar}
            if field.annotation is bool:
                details = {"action": "store_const", "const": str(not field.default)}
            elif get_origin(field.annotation) is Literal:
                details["choices"] = get_args(field.annotation)
            elif get_origin(field.annotation) is tuple:
                details["action"] = "append"
            has_default = field.default not in (None, ()) and field.annotation is not bool
            meaning = f"{field.description}{f' The default is {field.default}.' * has_default}"
            with suppress(ArgumentError):
                help_text = meaning.replace("%", "%%")
                parser.add_argument(flag.name, dest=f"{_SETTING}{key}", help=help_text, **details)


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="Files, folders, globs or a prepared corpus."
    )


def add_out(parser: ArgumentParser, name: str = "DIR") -> None:
    parser.add_argument("--out", required=True, metavar=name, help="The folder to write.")


def add_model(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument("--model", metavar="MODEL", help=f"An aspect model, {purpose}.")


def settings_from(options: Namespace) -> Settings:
    """The file's settings, then --set, then the flags."""

    flags = [
        f"{name.removeprefix(_SETTING)}={json.dumps(value, ensure_ascii=False)}"
        for name, value in vars(options).items()
        if name.startswith(_SETTING) and value is not None
    ]
    settings = use_settings(build_settings("", [*options.set, *flags]))
    if options.config:
        text = locate(options.config).require_file("settings file").read_bytes()
        toml = text.decode("utf-8-sig", errors="replace")
        settings = use_settings(build_settings(toml, [*options.set, *flags]))
    return settings
