"""The words of a page in the reader's language.

Templates and report code are written in English. Beside each template stands `ja.toml`, which
gives the Japanese for each of its sentences.
"""

import functools
import re
import tomllib
from dataclasses import dataclass
from importlib import resources

from markupsafe import Markup, escape

SHARED_FOLDER = "report/templates"


@dataclass(frozen=True)
class Wording:
    """Translates for the page in `folder`, such as `pipeline/mood`. Bind it to the name `_`."""

    language: str = "en"
    folder: str = SHARED_FOLDER

    def __call__(self, english: str, **values: object) -> str:
        """Translate a sentence, and fill in its fields as `str.format` does."""
        return self._translated(english).format(**values)

    def html(self, english: str, **values: object) -> Markup:
        """The same for a template. Backticks mark code, and the values stay text."""
        sentence = re.sub("`([^`]*)`", r"<code>\1</code>", str(escape(self._translated(english))))
        return Markup(sentence).format(**values)

    def name(self, name: str) -> str:
        """Translate a built-in name, such as an aspect, mood or period. Others stay as they are."""
        return self._catalogue("names").get(name, name)

    def _translated(self, english: str) -> str:
        english = " ".join(english.split())
        return self._catalogue("sentences").get(english, english)

    def _catalogue(self, part: str) -> dict[str, str]:
        return _merged(self.language, self.folder, part)


@functools.cache
def _merged(language: str, folder: str, part: str) -> dict[str, str]:
    files = (resources.files("hefspark") / f / f"{language}.toml" for f in (SHARED_FOLDER, folder))
    catalogues = [tomllib.loads(file.read_text("utf-8")) for file in files if file.is_file()]
    return {key: value for found in catalogues for key, value in found.get(part, {}).items()}
