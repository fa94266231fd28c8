"""Options that several commands share. Most are short forms of a setting."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hefspark.settings import Settings

_SETTING = "setting:"


def add_setting(parser: ArgumentParser, flag: str, key: str, **details: Any) -> None:
    """A flag that stands for `--set key=value`."""
    parser.add_argument(flag, dest=f"{_SETTING}{key}", **details)


def add_common_options(parser: ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="a TOML file of settings")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="one setting; repeatable"
    )
    add_setting(parser, "--master", "master", metavar="URL", help="Spark's; default local[*]")
    add_setting(parser, "--time-zone", "time_zone", metavar="ZONE", help="such as Asia/Tokyo")
    add_setting(parser, "--seed", "seed", metavar="S", help="of all that is random")


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="files, folders, globs or a prepared corpus"
    )


def add_out(parser: ArgumentParser, name: str = "DIR") -> None:
    parser.add_argument("--out", required=True, metavar=name, help="the folder to write")


def add_topic_options(parser: ArgumentParser) -> None:
    add_setting(parser, "--engine", "topics.engine", choices=["gibbs", "mllib"], help="of LDA")
    add_setting(parser, "--topics", "topics.count", metavar="K", help="train one LDA of K topics")
    add_setting(parser, "--iterations", "topics.iterations", metavar="N", help="of LDA")


def add_fit_options(parser: ArgumentParser) -> None:
    parser.add_argument("--labels", metavar="FILE", help="labelled posts; default: the starter set")
    add_setting(parser, "--method", "fit.method", choices=["calibrated", "paper"])
    add_setting(
        parser, "--encoder", "fit.encoder", metavar="NAME", help="a sentence encoder to add"
    )


def add_model(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument("--model", metavar="MODEL", help=f"an aspect model, {purpose}")


def add_aspects(parser: ArgumentParser, purpose: str, *, required: bool = False) -> None:
    several: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    parser.add_argument("--aspect", required=required, metavar="A", help=purpose, **several)


def settings_from(options: Namespace) -> Settings:
    """The file's settings, then --set, then the flags."""
    from hefspark.runtime.session import use_settings
    from hefspark.runtime.storage import locate
    from hefspark.settings import build_settings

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
