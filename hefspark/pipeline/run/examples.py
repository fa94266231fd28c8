"""The posts that the report quotes, and the words that mark a peak."""

import re
from collections import ChainMap
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.corpus.periods import local_hours
from hefspark.model.term_tables import count_terms
from hefspark.pipeline.run.topic_lists import strongest_words
from hefspark.report.page import READ_CHARACTERS
from hefspark.scores.measures import Measure
from hefspark.scores.questions import Question, Rows
from hefspark.scores.sums import author_columns, authors, hashes
from hefspark.scores.table import Scores
from hefspark.text.mask import LINK
from hefspark.text.tokenizer import open_tokenizer
from hefspark.topics.model import TopicModel

SHOWN_POSTS = 3
_PEAK_WORDS = 8


class Wanted(NamedTuple):
    """Up to `most` posts whose top aspect, or main topic, is `subject`."""

    subject: int
    most: int
    is_topic: bool = False
    days: tuple[int, int] | None = None
    surest: bool = False  # else they are drawn at random


class Example(NamedTuple):
    order: tuple[float, int]  # the lowest are kept
    text: str
    share: float
    day: str | None
    author: int


def draw_examples(
    scores: Scores, measure: Measure, wanted: Sequence[Wanted], seed: int
) -> list[list[Example]]:
    """Draw the posts for each wish, in one pass. Equal texts count once."""

    def combine(answers: Sequence[list[list[Example]]]) -> list[list[Example]]:
        merged = []
        for wish, parts in zip(wanted, zip(*answers, strict=True), strict=True):
            posts = sorted((post for part in parts for post in part), key=_rank, reverse=True)
            merged.append(
                sorted({post.text: post for post in posts}.values(), key=_rank)[: wish.most]
            )
        return merged

    columns = [*author_columns(scores.columns), "text", "created_at", "topic", *measure.columns]
    answer = partial(_draw, measure, wanted, scores.time_zone, seed)
    return scores.ask(Question(columns, answer, combine))


def describe(posts: Sequence[Example], topics: TopicModel) -> tuple[list[str], list[Example]]:
    """Give the terms that most set these posts apart from the corpus, and the posts that show them.

    The terms are of the topics' vocabulary, which has no handles.
    """
    terms = open_tokenizer(topics.tokenizer)([post.text for post in posts]).terms
    present = count_terms(terms, topics.terms).sign()
    found = np.unique(present.indices)
    present = present[:, found]
    holders, expected = present.sum(axis=0), len(posts) * topics.term_posts[found] / topics.posts
    weights = holders * np.log(holders / expected) * (holders > 1)
    words = strongest_words(topics.terms.take(pa.array(found, pa.int64())), weights, _PEAK_WORDS)
    chosen = list(words)
    # A post of one word says little, and a long one holds many words by chance.
    fit = np.sqrt(present[:, chosen] @ weights[chosen]) * [post.share for post in posts]
    best = (posts[at] for at in np.argsort(-fit, kind="stable")[: 5 * SHOWN_POSTS])
    ranked = list({re.sub(LINK, "", post.text): post for post in best}.values())
    one_an_author = {post.author: post for post in reversed(ranked)}
    ranked.sort(key=lambda post: post is not one_an_author.get(post.author))
    shown = sorted(ranked[:SHOWN_POSTS], key=lambda post: post.day or "")
    return list(words.values()), shown


def handles_of(posts: Sequence[Example], corpus: Rows) -> dict[int, str]:
    """Look up the handles of these posts' authors, since an app may write one without its @."""
    wanted = pa.array({post.author for post in posts}, pa.int64())

    def answer(batch: pa.RecordBatch) -> dict[int, str]:
        found = pa.table({"author": authors(batch), "name": batch["screen_name"]}).drop_null()
        found = found.filter(pc.is_in(found["author"], wanted)).group_by(["author", "name"])
        return {row["author"]: row["name"] for row in found.aggregate([]).to_pylist()}

    columns = [*author_columns(corpus.columns), "screen_name"]
    question = Question(columns, answer, lambda answers: dict(ChainMap(*answers)))
    return corpus.ask(question, lambda batch: batch)


def _rank(post: Example) -> tuple[tuple[float, int], str, int]:
    return post.order, post.day or "", post.author


def _draw(
    measure: Measure, wanted: Sequence[Wanted], zone: str, seed: int, batch: pa.RecordBatch
) -> list[list[Example]]:
    shares, topics = measure.values(batch), batch["topic"].fill_null(-1).to_numpy()
    tops, days = shares.argmax(axis=0), local_hours(batch["created_at"], zone) // 24
    draws, writers = hashes(batch["text"], seed), authors(batch).to_numpy()
    answers = []
    for wish in wanted:
        rows = np.flatnonzero((topics if wish.is_topic else tops) == wish.subject)
        if wish.days:
            rows = rows[((days[rows] >= wish.days[0]) & (days[rows] <= wish.days[1])).filled(False)]
        rows = rows[np.lexsort((writers[rows], days.data[rows]))]
        rows = rows[np.unique(draws[rows], return_index=True)[1]]
        share = np.ones(len(rows)) if wish.is_topic else shares[wish.subject, rows]
        kept = np.argsort(-share * wish.surest, kind="stable")[: wish.most]
        texts = pc.utf8_slice_codeunits(batch["text"].take(rows[kept]), 0, READ_CHARACTERS)
        answers.append(
            [
                Example(
                    (float(-share[at] * wish.surest), int(draws[row])),
                    text,
                    float(share[at]),
                    None
                    if days[row] is np.ma.masked
                    else str(days.data[row].astype("datetime64[D]")),
                    int(writers[row]),
                )
                for at, row, text in zip(kept, rows[kept], texts.to_pylist(), strict=True)
            ]
        )
    return answers
