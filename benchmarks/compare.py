"""How often `compare` reports a difference where there is none, and finds one that is planted.

    python benchmarks/compare.py SCORES...

Each SCORES is a folder that `run` or `score` wrote, of posts with authors and times. A trial draws
10,000 posts and splits them at random. To plant a rise, some posts of the second side give way to
real posts about one aspect, until its share is two points higher.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
from common import print_table

from hefspark.pipeline.compare.differences import choose_design, differences
from hefspark.pipeline.compare.sides import SIDE
from hefspark.scores.filters import Filters
from hefspark.scores.intervals import LEVEL
from hefspark.scores.local_rows import LocalRows
from hefspark.scores.measures import Measure, counted_posts
from hefspark.scores.questions import Question
from hefspark.scores.table import Scores
from hefspark.settings import Settings

POSTS, RISE, FEW_AUTHORS = 10_000, 0.02, 4


class Corpus:
    def __init__(self, folder):
        scores = counted_posts(Scores.open(folder, Settings()), Filters())[0]
        self.aspects, self.zone = scores.aspects, scores.time_zone
        self.measure = Measure.of_aspects(scores)
        names = ["id", "user_id", "created_at", *self.measure.columns]
        table = scores.ask(Question(names, lambda b: pa.table(b.select(names)), pa.concat_tables))
        self.table = table.drop_null().combine_chunks()
        self.shares = self.measure.values(self.table.to_batches()[0])
        self.authors = self.table["user_id"].chunk(0).dictionary_encode().indices.to_numpy()
        days = self.table["created_at"].to_pandas().dt.tz_convert(self.zone).dt.date
        self.days = days.factorize()[0]

    def draw(self, random, few_authors):
        rows = np.arange(len(self.table))
        if few_authors:
            sizes = np.bincount(self.authors)
            busy = np.flatnonzero(sizes >= np.median(sizes))
            rows = rows[np.isin(self.authors, random.choice(busy, FEW_AUTHORS, replace=False))]
        return random.choice(rows, min(POSTS, len(rows)), replace=False)

    def test(self, rows, sides, shares):
        """The units that `compare` chooses, and its columns."""
        columns = {name: self.table[name].take(rows) for name in ("id", "user_id", "created_at")}
        columns |= dict(zip(self.measure.columns, shares, strict=True))
        columns[SIDE] = sides.astype(np.int8)
        held = LocalRows(list(columns), lambda names: {name: columns[name] for name in names})
        design, totals = choose_design(
            Scores(held, self.aspects, self.zone, []), self.measure, None
        )
        return design.unit, differences(totals, design).columns(len(self.aspects))


def false_alarm(corpus, random, few_authors, drawn, second_share):
    rows = corpus.draw(random, few_authors)
    keys = {"posts": rows, "authors": corpus.authors[rows], "days": corpus.days[rows]}[drawn]
    distinct, places = np.unique(keys, return_inverse=True)
    sides = (random.permutation(len(distinct)) < second_share * len(distinct))[places]
    unit, found = corpus.test(rows, sides, corpus.shares[:, rows])
    return unit, found["p_value"].min() < LEVEL


def planted_rise(corpus, random, few_authors, aspect):
    rows = corpus.draw(random, few_authors)
    sides, shares = random.random(len(rows)) < 0.5, corpus.shares[:, rows]
    about = np.flatnonzero(corpus.shares.argmax(axis=0) == aspect)
    gain = corpus.shares[aspect, about].mean() - shares[aspect].mean()
    replaced = np.flatnonzero(sides & (random.random(len(rows)) < RISE / gain))
    shares[:, replaced] = corpus.shares[:, random.choice(about, len(replaced))]
    found = corpus.test(rows, sides, shares)[1]
    return found["p_value"][aspect] < LEVEL and found["difference"][aspect] > 0


SPLITS = {
    "Posts, in halves": (False, "posts", 0.5),
    "Posts, a tenth and the rest": (False, "posts", 0.1),
    "Authors, in halves": (False, "authors", 0.5),
    "Authors, a quarter and the rest": (False, "authors", 0.25),
    "Days, in halves": (False, "days", 0.5),
    "Posts of four authors": (True, "posts", 0.5),
    "Days of four authors": (True, "days", 0.5),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", nargs="+", type=Path)
    parser.add_argument("--trials", type=int, default=450)
    options, random = parser.parse_args(), np.random.default_rng(0)
    corpora = {folder.name: Corpus(folder) for folder in options.scores}
    alarms = [[title] for title in SPLITS]
    rises = []
    for name, corpus in corpora.items():
        for row, split in zip(alarms, SPLITS.values(), strict=True):
            trials = [false_alarm(corpus, random, *split) for _ in range(options.trials)]
            units, reported = zip(*trials, strict=True)
            row.append(f"{np.mean(reported):.1%} ({max(set(units), key=units.count)})")
        aspects = np.unique(corpus.shares.argmax(axis=0))
        repeats = range(options.trials // len(aspects))
        found = np.array(
            [[planted_rise(corpus, random, False, a) for _ in repeats] for a in aspects]
        )
        worst = aspects[found.mean(axis=1).argmin()]
        hardest = f"{corpus.aspects[worst]}, with {corpus.shares[worst].mean():.0%} of the posts"
        rises.append([name, f"{found.mean():.0%}", f"{found.mean(axis=1).min():.0%}", hardest])
    print_table(
        "Comparisons that report a difference, and their units", ["Split", *corpora], alarms
    )
    print_table("Planted rises found", ["Corpus", "All aspects", "The hardest", "Which is"], rises)
