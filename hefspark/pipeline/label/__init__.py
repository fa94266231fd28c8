"""`label`: random posts to a label file, by a language model."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from hefspark.corpus.source import PostInput, PostSource
from hefspark.errors import InputError, OutputError
from hefspark.pipeline.label.answers import fetch_answers
from hefspark.pipeline.label.journal import Journal
from hefspark.pipeline.label.question import Question
from hefspark.pipeline.label.result import LabelResult
from hefspark.pipeline.label.server import Server
from hefspark.pipeline.label.settings import LabelSettings
from hefspark.pipeline.sheet_posts import DrawnPost, draw_posts, require_outside
from hefspark.scores.filters import Filters
from hefspark.settings import Settings
from hefspark.store.locations import LocalLocation, Location, Place, locate
from hefspark.tables import TableInput
from hefspark.tables.sheets import Menu, check_sheet, write_sheet
from hefspark.text.same_post import wordings

__all__ = ["LabelResult", "label"]

_MAX_COUNT = 50_000
_DRAWN_FOR_EACH, _LEAST_DRAWN = 3, 20_000  # repeats and bare links leave fewer
_COLUMNS = ("id", "text", "annotator", "aspect", "rank")


def label(
    inputs: PostInput,
    out: Place,
    settings: Settings | None = None,
    *,
    llm: str,
    llm_model: str,
    aspects: TableInput | None = None,
    count: int = 2000,
    filters: Filters | None = None,
) -> LabelResult:
    """Send `count` random posts, masked, to the server at `llm`, and write its labels.

    Answers are kept beside `out`, so a second call sends only the posts that have none.
    """
    settings, filters, target = settings or Settings(), filters or Filters(), locate(out)
    if not 1 <= count <= _MAX_COUNT:
        raise InputError(f"--count cannot be {count}. Ask for 1 to {_MAX_COUNT:,} posts.")
    if filters.aspects:
        raise InputError("`label` has no model for --aspect. Name your aspects by --aspects FILE.")
    if not llm_model.strip():
        raise InputError("--llm-model is empty. Give the model's name on the server.")
    journal, own = _open_journal(target), LabelSettings.of(settings)
    question, source = Question.about(aspects, settings), PostSource.find(inputs, settings)
    server = Server(llm, llm_model, question, own)
    require_outside(source, target)

    drawn = draw_posts(source, filters, max(_DRAWN_FOR_EACH * count, _LEAST_DRAWN), "label", target)
    posts = _distinct(drawn)[:count]
    messages = [question.message(post) for post in posts]
    keys = [question.key(llm_model, message) for message in messages]
    journal.file.parent.mkdir(parents=True, exist_ok=True)
    journal.file.touch()  # a folder that cannot be written must fail before anything is paid for
    sent = fetch_answers(
        dict(zip(keys, messages, strict=True)), question, server, journal, own.parallel
    )

    answers = [journal.answers.get(key, []) for key in keys]
    if not any(answers):
        raise InputError(f"No reply could be used. To ask again, delete {journal.file}.")
    rows = [
        (post.id, post.text, llm_model, aspect, rank)
        for post, named in zip(posts, answers, strict=True)
        for rank, aspect in enumerate(named, 1)
    ]
    write_sheet(target, _COLUMNS, rows, Menu([_COLUMNS.index("aspect")], question.names))
    journal.add_sheet()
    main_aspects = Counter(dict.fromkeys(question.names, 0))
    main_aspects.update(named[0] for named in answers if named)
    return LabelResult(
        file=target.path,
        annotator=llm_model,
        posts=len(posts),
        sent=sent,
        unusable=answers.count([]),
        aspects=dict(main_aspects.most_common()),
    )


def _open_journal(target: Location) -> Journal:
    """Open the answers so far. A label file is replaced only if it is as this command wrote it."""
    if not isinstance(target, LocalLocation):
        raise OutputError(f"--out {target} cannot be added to as answers come. Name a local file.")
    journal = Journal(Path(target.path))
    remedy = "It may hold someone's labels or corrections. Name a new file, or move this one."
    check_sheet(target, overwrite=journal.has_sheet(), remedy=remedy)
    return journal


def _distinct(drawn: list[DrawnPost]) -> list[DrawnPost]:
    """The first copy of each post that has a word or an emoji."""
    firsts: dict[str, DrawnPost] = {}
    for post, wording in zip(drawn, wordings(p.text for p in drawn).to_pylist(), strict=True):
        if wording:
            firsts.setdefault(wording, post)
    if not firsts:
        raise InputError("No post of the input has a word to label. Check its text column.")
    return list(firsts.values())
