import ast
import string
import tomllib
from pathlib import Path

import jinja2
import pytest

import hefspark
from hefspark.report.wording import SHARED_FOLDER, Wording

PACKAGE = Path(hefspark.__file__).parent
TRANSLATED = sorted(file.parent for file in PACKAGE.rglob("ja.toml") if file.parent.name != "data")


def sentences_in(folder):
    """The first argument of each call to `_` in the folder's templates and code."""
    for file in folder.glob("*.html"):
        for call in jinja2.Environment().parse(file.read_text()).find_all(jinja2.nodes.Call):
            if getattr(call.node, "name", "") == "_":
                yield call.args[0].as_const()
    for file in (folder.parent if folder.name == "templates" else folder).glob("*.py"):
        for call in ast.walk(ast.parse(file.read_text())):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "_":
                yield ast.literal_eval(call.args[0])


def catalogue(folder):
    return tomllib.loads((folder / "ja.toml").read_text()).get("sentences", {})


def fields(sentence):
    return {name for _, name, _, _ in string.Formatter().parse(sentence) if name}


@pytest.mark.parametrize("folder", TRANSLATED, ids=lambda folder: folder.name)
def test_every_sentence_has_japanese_with_the_same_fields(folder):
    used, own = {" ".join(text.split()) for text in sentences_in(folder)}, catalogue(folder)
    assert used - own.keys() - catalogue(PACKAGE / SHARED_FOLDER).keys() == set()
    assert [
        english for english, japanese in own.items() if fields(english) != fields(japanese)
    ] == []
    if folder.name != "templates":
        assert own.keys() - used == set()


def test_a_value_stays_text_in_a_translated_sentence():
    assert Wording("ja").html("cut at {kept}", kept="<b>`x`") == "&lt;b&gt;`x` 位で区切り"
    assert Wording().html("Use `a<b`.") == "Use <code>a&lt;b</code>."


def test_only_built_in_names_are_translated():
    assert list(map(Wording("ja").name, ["Weather", "Parenting"])) == ["気象", "Parenting"]
