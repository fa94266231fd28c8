import re
import runpy
from pathlib import Path

import pytest

import hefspark
from hefspark.commands import COMMANDS
from hefspark.pipeline.declaration import fields_of
from hefspark.settings import Settings, all_groups

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])


def test_the_reference_pages_are_those_that_the_code_gives():
    pages = runpy.run_path(str(ROOT / "docs" / "reference" / "generate.py"))["pages"]()
    stale = [file.name for file, text in pages.items() if file.read_text("utf-8") != text]
    assert stale == [], "run `make reference`"


def test_every_setting_says_what_it_means():
    names = {*Settings.model_fields, *all_groups()}
    assert [key for key, field in fields_of(names) if not field.description] == []


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_command_has_its_functions_and_its_job(command):
    assert all(getattr(hefspark, name).__doc__ for name in command.functions)
    has_job = (ROOT / "jobs" / f"{command.key}.py").exists()
    assert has_job == (command.name not in ("demo", "predict", "inspect"))


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_in_the_docs_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
