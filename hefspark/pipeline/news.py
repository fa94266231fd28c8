"""Dated news as a second input beside the posts, for `events` and `bursts`."""

from argparse import ArgumentParser
from dataclasses import replace

from pyspark.sql import DataFrame

from hefspark.corpus.readers import ReadAccount
from hefspark.corpus.source import PostInput
from hefspark.pipeline.analysis import Analysis
from hefspark.store.output import Workspace


def add_news(parser: ArgumentParser) -> None:
    meaning = "Dated headlines or articles, in any input format. Repeatable."
    parser.add_argument("--news", action="append", default=[], metavar="INPUT", help=meaning)


def with_news(posts: Analysis, news: PostInput | None) -> tuple[Analysis, Analysis | None]:
    """Check the news, which gets the posts' tokenizer, model and dates.

    Also give `posts` again, now protecting the news from being overwritten.
    """
    press = None if news is None else posts.beside(news)
    return replace(posts, read_from=[*posts.read_from, *(press.read_from if press else ())]), press


def read_news(press: Analysis, workspace: Workspace) -> tuple[DataFrame, ReadAccount]:
    """Read the news. Its rejected records go to the table `news/rejected`."""
    apart = replace(
        workspace, staging=workspace.staging / "news", scratch=workspace.scratch / "news"
    )
    read, account = press.read(apart)
    return read.posts, account
