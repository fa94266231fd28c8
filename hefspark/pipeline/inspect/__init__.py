"""`inspect`: how the input would be read, shown without Spark."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hefspark.corpus.readers import FormatUsed, find_inputs, first_posts
from hefspark.pipeline.screen import one_line
from hefspark.settings import Settings
from hefspark.store.locations import Place, named_places

_POSTS, _SHOWN_FORMATS, _SHOWN_IGNORED, _SHOWN_CHARACTERS = 5, 20, 5, 200


class Post(NamedTuple):
    """A post as it would be read. `created_at` is in `time_zone`."""

    id: str | None
    created_at: datetime | None
    has_time: bool | None
    author: str | None
    text: str

    def __str__(self) -> str:
        spelling = "%Y-%m-%d %H:%M:%S %z" if self.has_time else "%Y-%m-%d, no time of day"
        moment = self.created_at.strftime(spelling) if self.created_at else "no time"
        about = one_line(f"{self.id or 'no id'} | {moment} | {self.author or 'no author'}")
        cut = "…" * (len(self.text) > _SHOWN_CHARACTERS)
        return f"  {about}\n    {one_line(self.text[:_SHOWN_CHARACTERS])}{cut}"


class Example(NamedTuple):
    """One way in which files are read, the first of those files, and its first posts."""

    format: FormatUsed
    file: str
    encoding: str
    posts: list[Post]
    left_out: dict[str, int]

    def __str__(self) -> str:
        lines = [("File", self.file), *self.format.lines()]
        lines += [("Encoding", self.encoding)] if self.encoding != "utf_8" else []
        counts = ", ".join(f"{n:,} {why.replace('_', ' ')}" for why, n in self.left_out.items())
        lines += [("Left out", f"{counts}, among the first records")] if counts else []
        shown = (f"{title:<9} {one_line(text)}" for title, text in lines)
        return "\n".join((*shown, *map(str, self.posts)))


@dataclass(frozen=True, repr=False)
class Inspection:
    """How the input would be read. `ignored` names the files and sheets that hold no posts."""

    examples: list[Example]
    ignored: list[str]

    def __repr__(self) -> str:
        names = one_line(", ".join(self.ignored[:_SHOWN_IGNORED]))
        more = len(self.ignored[_SHOWN_IGNORED:])
        ignored = [f"Ignored   {names}{f' and {more:,} more' * bool(more)}"] if names else []
        return "\n\n".join((*map(str, self.examples), *ignored))


def inspect(inputs: Place | Sequence[Place], settings: Settings | None = None) -> Inspection:
    """Show each format that was recognised, its columns and five posts as they would be read."""
    settings = settings or Settings()
    found = find_inputs([place.path for place in named_places(inputs)], settings)
    zone, examples = ZoneInfo(settings.time_zone), []
    for used in found.formats[:_SHOWN_FORMATS]:
        source = next(s for s in found.sources if s.used == used.model_copy(update={"files": 1}))
        rows, left_out = first_posts(source, settings, _POSTS)
        posts = [
            Post(
                row["id"],
                row["created_at"] and row["created_at"].astimezone(zone),
                row["has_time"],
                row["screen_name"] or row["user_id"],
                row["text"],
            )
            for row in rows.to_pylist()
        ]
        examples.append(Example(used, str(source), source.encoding, posts, left_out))
    return Inspection(examples, found.ignored)
