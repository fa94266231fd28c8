"""The report of `compare`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.pipeline.compare.result import ASPECTS, TERMS, TOPICS, CompareResult, p_text
from hefspark.pipeline.compare.sample import DAY
from hefspark.pipeline.compare.sides import SIDE
from hefspark.report import charts
from hefspark.report.page import MAX_ASPECTS, READ_CHARACTERS, Page, quotes_posts
from hefspark.scores.intervals import LEVEL
from hefspark.scores.table import Scores
from hefspark.settings import Settings
from hefspark.store.locations import Location
from hefspark.text.mask import mask, mask_text, without_author

_QUOTES_A_SIDE = 3
_QUOTED_ASPECTS, _QUOTED_TOPICS, _QUOTED_TERMS = 10, 6, 5
_LISTED_TERMS = 25
_AUTHOR_COLUMNS = ("user_id", "screen_name", "reply_to_user_id")
_AUTHOR_FILTER = re.compile(rf"({'|'.join(_AUTHOR_COLUMNS)})=\S+", re.IGNORECASE)


class Quote(NamedTuple):
    text: str
    day: str


def quoted_columns(scores: Scores, settings: Settings) -> list[str]:
    """What the page needs of the sampled posts."""
    if not quotes_posts(settings) or "text" not in scores.columns:
        return []
    listed = "aspect" if scores.noun == "aspect" else "aspects"
    dated = ["created_at"] * ("created_at" in scores.columns)
    return [listed, *dated, *["topic"] * scores.has("topic")]


def write_compare_page(
    folder: Location,
    result: CompareResult,
    tables: Mapping[str, pa.Table],
    sample: pa.Table,
    settings: Settings,
) -> None:
    page = Page("compare/report.html", settings)
    _ = page.wording
    has_quotes = quotes_posts(settings) and "text" in sample.column_names
    listed = "aspect" if result.noun == "aspect" else "aspects"

    quoted: list[int] = []

    def quotes(column: str, value: object) -> list[list[int]]:
        by_side = _quoted_rows(sample, column, value) if has_quotes else []
        quoted.extend(row for rows in by_side for row in rows)
        return by_side

    aspects, topics = (_rows(tables[name]) for name in (ASPECTS, TOPICS))
    for row in aspects:
        row["name"] = _.name(row["aspect"])
    shown = sorted(aspects[:MAX_ASPECTS], key=lambda row: -row["difference"])
    names, side_names = [row["name"] for row in shown], result.side_names(_)
    if result.by in _AUTHOR_COLUMNS:  # the page says that it names no author
        side_names = _("the first account"), _("the second account")
    changed = sorted((r for r in aspects if r["differs"]), key=lambda r: -abs(r["difference"]))
    terms = tables[TERMS].to_pylist()
    leaning = [[row for row in terms if sign * row["score"] > 0] for sign in (-1, 1)]
    page.write(
        folder,
        quotes=has_quotes,
        result=result,
        sides=list(zip(side_names, (result.first, result.second), strict=True)),
        design=result.design(_),
        filters=mask_text(_AUTHOR_FILTER.sub(r"\1=…", result.filters)),
        aspects=aspects,
        changed=[(row, quotes(listed, row["aspect"])) for row in changed[:_QUOTED_ASPECTS]],
        differences=charts.bars(
            names,
            {"": [row["difference"] for row in shown]},
            "+.1%",
            errors=[
                [abs(row[end] - row["difference"]) for row in shown] for end in ("low", "high")
            ],
            muted=[not row["differs"] for row in shown],
        ),
        shares=charts.bars(
            names,
            {
                side_names[0]: [row["first"] for row in shown],
                side_names[1]: [row["second"] for row in shown],
            },
            ".1%",
        ),
        terms=[rows[:_LISTED_TERMS] for rows in leaning],
        quoted_terms=[
            [(row, quotes("terms", row["term"])) for row in rows[:_QUOTED_TERMS] if has_quotes]
            for rows in leaning
        ],
        topics=topics,
        quoted_topics=[
            (row, quotes("topic", row["topic"])) for row in topics[:_QUOTED_TOPICS] if has_quotes
        ],
        quoted=_quotes(sample, quoted),  # last, when every row has been chosen
    )


def _rows(tests: pa.Table) -> list[dict]:
    """A table of tests, with its differences also in points and as text."""
    return [
        row
        | {
            "differs": row["p_value"] < LEVEL,
            "points": 100 * row["difference"],
            "interval": f"{100 * row['low']:+z.1f} … {100 * row['high']:+z.1f}",
            "p": p_text(row["p_value"]).removeprefix("= "),
        }
        for row in tests.to_pylist()
    ]


def _quoted_rows(sample: pa.Table, column: str, value: object) -> list[list[int]]:
    """For each side, the sample's first rows with different texts whose `column` has the value."""
    values = sample[column].combine_chunks()
    if pa.types.is_list(values.type) or pa.types.is_large_list(values.type):
        rows = pc.list_parent_indices(values).filter(pc.equal(values.flatten(), value)).to_numpy()
    else:
        rows = np.flatnonzero(pc.equal(values, value).fill_null(False).to_numpy(False))
    found = []
    for side in (0, 1):
        own = rows[sample[SIDE].to_numpy()[rows] == side][: 10 * _QUOTES_A_SIDE]
        distinct = dict(zip(sample["text"].take(own).to_pylist(), own.tolist(), strict=True))
        found.append(list(distinct.values())[:_QUOTES_A_SIDE])
    return found


def _quotes(sample: pa.Table, rows: list[int]) -> dict[int, Quote]:
    """The posts in these rows. They are masked together, as each call has a high cost."""
    if not rows:
        return {}
    posts, days = sample.take(rows).combine_chunks(), [""] * len(rows)
    if "created_at" in posts.column_names:
        dates = posts[DAY].to_numpy().astype("datetime64[D]").astype(str)
        days = np.where(posts["created_at"].is_valid(), dates, "").tolist()
    starts = pc.utf8_slice_codeunits(posts["text"].chunk(0).fill_null(""), 0, READ_CHARACTERS)
    has_names = "screen_name" in posts.column_names
    names = posts["screen_name"].to_pylist() if has_names else [None] * len(rows)
    texts = map(without_author, mask(starts).to_pylist(), names)
    return dict(zip(rows, map(Quote, texts, days), strict=True))
