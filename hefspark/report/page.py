"""Rendering a template to one file that holds all it needs."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jinja2

from hefspark import __version__
from hefspark.report.wording import Wording
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.text.mask import as_text_array, mask, without_author

REPORT = "report.html"
MAX_ASPECTS = 50
"""How many get charts and a section of their own, so that a page stays under 10 MB."""

_QUOTED_CHARACTERS = 280
READ_CHARACTERS = 4 * _QUOTED_CHARACTERS
"""How much of a post to fetch for `masked`, which may shorten it."""

_JAPANESE = re.compile("[ぁ-ヿ\u3400-\u9fffｦ-ﾟ]")


@dataclass(frozen=True)
class Page:
    """A command's report. `template` is its path under pipeline/, such as `mood/report.html`."""

    template: str
    settings: Settings

    @property
    def wording(self) -> Wording:
        return Wording(self.settings.report.language, f"pipeline/{self.template.partition('/')[0]}")

    def write(self, folder: Location, **values: Any) -> None:
        """Render the page into `folder`. The template also gets `quotes`: whether to show posts."""
        from plotly.offline import get_plotlyjs

        def render(masking: Callable[..., object], plotly: str) -> str:
            template = _environment(self.wording, masking).get_template(self.template)
            return template.render(
                {"plotly": plotly, "quotes": quotes_posts(self.settings), **values}
            )

        # Masking has a high cost for each call, so a first pass gathers all the page's quotes.
        quotes: list[tuple[str, str | None]] = []
        render(lambda text, author: quotes.append((text, author)), "")
        fit = dict(zip(quotes, masked(quotes), strict=True))
        page = render(lambda text, author: fit[text, author], get_plotlyjs())
        (folder / REPORT).write_bytes(page.encode(errors="replace"))


def quotes_posts(settings: Settings) -> bool:
    """Whether a report may show the text of posts."""
    return settings.report.quotes and settings.scores.text_and_author


def masked(quotes: Sequence[tuple[str, str | None]]) -> list[str]:
    """Make posts fit to quote: short, and without links, addresses or handles.

    Each text comes with its author's screen name, which goes even where it has no @.
    """
    texts = mask(as_text_array(text[:READ_CHARACTERS] for text, _ in quotes)).to_pylist()
    return [
        shortened(without_author(text, author), _QUOTED_CHARACTERS)
        for text, (_, author) in zip(texts, quotes, strict=True)
    ]


def shortened(text: str, length: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _cell(value: Any, style: str) -> str:
    """`style` is a format such as `.1%`, or empty for text."""
    if value is None or value != value:
        return "–"
    return format(value, style) if style else shortened(str(value))


def _environment(wording: Wording, masking: Callable[..., object]) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [
                jinja2.PackageLoader("hefspark", folder)
                for folder in ("report/templates", "pipeline")
            ]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(version=__version__, page_language=wording.language, _=wording.html)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(
        cell=_cell,
        named=wording.name,
        masked=masking,
        short=shortened,
        # Without it, browsers draw kanji in their Chinese forms.
        language=lambda text: "ja" if _JAPANESE.search(text) else "en",
    )
    return environment
