"""What a sample of values shows: whether a table has a header, which column is which, and how
its dates are written."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from hefspark.corpus.readers import moments
from hefspark.corpus.readers.cells import as_text
from hefspark.corpus.readers.columns import is_known_name, listed
from hefspark.corpus.readers.layouts import LAYOUTS
from hefspark.corpus.readers.post_table import Fields
from hefspark.corpus.readers.sources import DateStyle, NoPostsError, Source
from hefspark.settings.input import InputSettings
from hefspark.tables.dates import MISSING, AmbiguousDateError, possible_orders, written_date
from hefspark.tables.delimited import Row
from hefspark.tables.layout import Layout, is_blank

Samples = Mapping[str, list[str]]
"""Each column's filled values."""

_DATA = re.compile(r"[-+]?[\d\s.,:/+-]*\d(e\+\d+)?|(https?|at)://\S+", re.I)
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]")
_ABOUT_THE_AUTHOR = re.compile(r"(?i)descr|bio|name|location|note|summary|agent|名|住所|紹介|備考")
_OTHER_TIME = re.compile(
    r"(?i)user|author|account|join|birth|collect|scrap|crawl|retriev|fetch|updat|edit|index|expir"
    r"|parent|quot|retweet|reply|取得|収集|登録|更新|生年"
)
_VISIBILITY = "(?i)(public|unlisted|home|private|direct|limited|followers|specified)$"
_LEAST_WORDS, _CLEAR_LEAD, _MOST = 2.5, 2, 0.9


def with_header(source: Source, header: Layout, rows: list[Row], settings: InputSettings) -> Source:
    """Return the source with this header, or with numbered columns if that row is only a post."""
    filled = {n: cells for n, cells in rows if isinstance(cells, list) and not is_blank(cells)}
    top = min(filled, default=0)
    first_row = header._replace(columns=tuple(map(str.strip, filled.get(top, ()))), header_row=top)
    for candidate in (header, first_row)[: 1 + (len(first_row.columns) == len(header.columns))]:
        if _is_header(candidate, filled, settings):
            return replace(source, header=candidate)
    width, count = Counter(map(len, filled.values())).most_common(1)[0] if filled else (1, 0)
    # A list of posts needs no quotes, so its commas part nothing.
    if count < 0.6 * len(filled) or all(row[-1].startswith(" ") for row in filled.values()):
        width = 1
    first = "\t".join(next(iter(filled.values()), ()))
    layout = next((t for t in LAYOUTS if t.first_row and re.fullmatch(t.first_row, first)), None)
    numbered = header._replace(columns=tuple(str(n + 1) for n in range(width)), header_row=0)
    guessed = layout.fields if layout else {"text": "1"} if width == 1 else {}
    return replace(source, header=numbered, layout=layout, guessed=guessed)


def _is_header(header: Layout, rows: dict[int, list[str]], settings: InputSettings) -> bool:
    names = [name for name in header.columns if name]
    known = sum(is_known_name(name, settings) for name in set(names))
    above = [cells for number, cells in rows.items() if number < header.header_row]
    below = [cells for number, cells in rows.items() if number > header.header_row]
    if len(header.columns) == 1:
        follows_title = len(above) <= 3 and header.header_row - 1 not in rows
        is_label = re.fullmatch(r"[A-Za-z]\w*", names[0], re.A) and _words(map("".join, below)) >= 3
        return bool((known or is_label) and (not above or follows_title))
    if known >= 3 or names == [str(number) for number in range(len(names))]:  # as pandas writes
        return True
    follows_rows = any(sum(map(bool, cells)) >= len(names) and is_data(cells[0]) for cells in above)
    if any(map(is_data, names)):
        return known >= 2 and not above
    columns = list(
        zip(*(cells for cells in below if len(cells) == len(header.columns)), strict=True)
    )
    if known or any(all(map(is_data, cells)) for cells in columns):
        return not follows_rows
    is_repeated = any(name in cells for name, cells in zip(header.columns, columns, strict=False))
    return not is_repeated and max((_words([name]) for name in names), default=0) < 3


def is_data(cell: str) -> bool:
    """Whether a cell is a number, a date or a link."""
    return bool(_DATA.fullmatch(cell.strip())) or _is_date(cell)


def _is_date(cell: str) -> bool:
    try:
        return written_date(cell) is not None
    except AmbiguousDateError:
        return True
    except ValueError:
        return False


def _words(cells: Iterable[str]) -> float:
    lengths = [len(cell.split()) + len(_IDEOGRAPH.findall(cell)) / 2 for cell in cells]
    return sum(lengths) / max(len(lengths), 1)


def _mostly(values: list[str], pattern: str) -> bool:
    return sum(bool(re.match(pattern, value)) for value in values) >= _MOST * len(values) > 0


def unused_samples(fields: Fields) -> Samples:
    """Return some values of each column that no field takes."""
    taken = {name for field, names in fields.names.items() if "." not in field for name in names}
    samples = {}
    for name in fields.chunk.names:
        if name not in taken and "." not in (name if fields.layout.name else name[-1:]):
            cells = as_text(fields.chunk.column(name)[:50]).drop_null().tolist()
            samples[name] = [cell for cell in cells if cell.strip().lower() not in MISSING]
    return {name: values for name, values in samples.items() if values}


def date_columns(samples: Samples) -> list[str]:
    """Return the columns full of dates. A number counts only under a name that speaks of time."""
    return [
        name
        for name, values in samples.items()
        if re.search("(?i)time|date|日", name) or not _mostly(values, r"\d+(\.\d+)?$")
        if not _mostly(values, r"\d{1,5}$") and _is_date(values[0])
        if sum(map(_is_date, values)) >= _MOST * len(values)
    ]


def guessed_columns(fields: Fields, *, is_named: bool) -> dict[str, str]:
    """Find the text and the time where no name tells them, and with the text the id and link."""
    samples, source, guessed = unused_samples(fields), fields.source, {}
    lacking = {"text", "created_at", "id", "link"} - {*fields.names, *fields.settings.input.columns}
    if "text" not in fields.names:
        guessed["text"] = _text_column(samples, fields, is_named)
        if scopes := [name for name, cells in samples.items() if _mostly(cells, _VISIBILITY)]:
            guessed["visibility"] = scopes[0]
    times = [name for name in date_columns(samples) if not _OTHER_TIME.search(name)]
    if "created_at" in lacking and len(times) == 1:
        guessed["created_at"] = times[0]
    elif "created_at" in lacking and times and guessed:
        raise _ambiguous(source, "time", "created_at", times, samples)
    kinds = {"id": r"(x?\d{15,19}|at://\S+)$", "link": r"https?://[\w.]+/\w+/status/\d+"}
    for field in (
        kinds.keys() & lacking if "text" in guessed or not source.header.header_row else ()
    ):
        found = [
            name
            for name, values in samples.items()
            if _mostly(values, kinds[field]) and len(set(values)) >= _MOST * len(values)
            if not _OTHER_TIME.search(name)
        ]
        guessed |= {field: found[0]} if len(found) == 1 else {}
    return guessed


def _text_column(samples: Samples, fields: Fields, is_named: bool) -> str:
    lengths = {
        name: _words(values)
        for name, values in samples.items()
        if not _mostly(values, r"(\[.*\]|\{.*\}|<a .*)$") and len(set(values)) > len(values) / 5
        if sum(map(is_data, values)) < len(values) / 2 and _words(values) >= _LEAST_WORDS
    }
    # In a folder, a table of accounts or a file of settings must not be taken for posts.
    likely = {name: n for name, n in lengths.items() if not _ABOUT_THE_AUTHOR.search(name)}
    likely = likely if is_named or fields.size > 1 else {}
    lengths = likely or (lengths if is_named else {})
    asked = fields.settings.input.columns.get("text")
    if asked or not lengths:
        raise no_text_column(fields.source, fields.chunk.names, asked)
    best = [name for name, n in lengths.items() if n * _CLEAR_LEAD > max(lengths.values())]
    if len(best) > 1:
        raise _ambiguous(fields.source, "text", "text", best, samples)
    return best[0]


def no_text_column(source: Source, names: tuple[str, ...], asked: str | None) -> NoPostsError:
    return NoPostsError(
        f"{source} has no {f'column {asked!r}' if asked else 'text column'}; it has "
        f"{listed(names)}. Name the one with the posts: --set input.columns.text=NAME.",
        names,
    )


def _ambiguous(
    source: Source, what: str, field: str, names: list[str], samples: Samples
) -> NoPostsError:
    shown = " or ".join(f"column {name!r} ({samples[name][0][:40]!r})" for name in names[:5])
    return NoPostsError(
        f"The posts' {what} in {source} could be {shown}. Say which, as in "
        f"--set 'input.columns.{field}={names[0]}'.",
        tuple(samples),
    )


def date_style(fields: Fields, dates: list[str]) -> DateStyle:
    """Find how the dates are written, from a chunk and from `dates`, which may be more."""
    orders, ids = possible_orders(dates, fields.settings.input), fields.first("id")
    days = fields.first("created_at")
    if len(orders) > 1 and not np.isnan(id_times := moments.id_times(ids)).all():
        readings = {o: moments.written_dates(days, DateStyle(o)).values for o in orders}
        near = {o for o in orders if np.nanmedian(abs(readings[o] - id_times)) < moments.DAY}
        orders = near if len(near) == 1 else orders
    style = DateStyle(min(orders) if len(orders) == 1 else None)
    with suppress(AmbiguousDateError):
        written = fields.written_dates(style)
        is_local = np.isin(written.kinds, (moments.LOCAL, moments.UNKNOWN_ZONE))
        times = written.values[is_local]
        follows = ~np.isnan(moments.offsets_by_id(written, ids))[is_local]
        are_days = len(times) > 1 and not (times % moments.DAY).any()
        seconds = set(moments.id_times(ids)[is_local][follows] // 1e6)
        follow_ids = len(seconds) > 3 and follows.mean() >= _MOST
        style = DateStyle(style.order, bool(are_days), bool(follow_ids))
    return style
