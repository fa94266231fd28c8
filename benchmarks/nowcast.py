"""`nowcast` on influenza, on polls, and on an illness that is planted in real tweets.

`planted` reads ja/posts.parquet and en/posts.parquet (`id`, `user`, `text`, `created_at`) from the
folder that HEFSPARK_TWEETS names.
"""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, ensure, hefspark, options, print_table

from hefspark.pipeline.nowcast import nowcast
from hefspark.settings import Settings

KEYPHRASES = ["flu", "influenza", "flu season", "flu shot", "fever", "cough", "sore throat"]
POLLS = {
    "biden_approval": ["approve", "disapprove"],
    "generic_ballot": ["democrats", "republicans"],
}
ERRORS = ["Estimate", "Text alone", "Mean", "Last value", "Seasonal", "Without text", "Verdict"]
WEEKS, OUTBREAK, UNRELATED = 208, 180, 10


def cells(result):
    return [*(f"{error:.3f}" for error in result.rmse.values()), result.verdict.partition(":")[0]]


def run(corpus, out, series, columns, terms=None, **own):
    target, settings = DATA / "series" / f"{series}.csv", Settings(nowcast=own)
    return nowcast(corpus, target, columns, out, settings, terms=terms).results


def prepared(work, folder, name):
    return ensure(work / folder / "corpus", "prepare", DATA / "corpus" / f"{name}.parquet")


def influenza(work):
    corpus, phrases = prepared(work, "health", "en_health_news"), pd.DataFrame({"term": KEYPHRASES})
    runs = [("elastic-net", delay) for delay in (1, 2, 4)]
    runs += [(method, 1) for method in ("ridge", "lasso", "bolasso", "keyphrase")]
    rows = []
    for method, delay in runs:
        out, terms = work / f"flu-{method}-{delay}", phrases if method == "keyphrase" else None
        (result,) = run(corpus, out, "ilinet", "weighted_ili", terms, method=method, delay=delay)
        rows.append([method, delay, *cells(result)])
    print_table("RMSE of the influenza-like illness rate", ["Method", "Delay", *ERRORS], rows)


def polls(work):
    corpus = prepared(work, "congress", "en_congress")
    rows = [
        [method, result.target, *cells(result)]
        for series, columns in POLLS.items()
        for method in ("bgl", "elastic-net")
        for result in run(corpus, work / f"{series}-{method}", series, columns, method=method)
    ]
    print_table("RMSE of the poll averages", ["Method", "Target", *ERRORS], rows)


def seasonal_series(random):
    """A weekly rate with a peak each winter, and lasting departures from it."""
    departures = pd.Series(random.normal(0, 0.5, WEEKS)).ewm(alpha=0.3).mean().to_numpy()
    winter = np.exp(2 * np.cos(2 * np.pi * np.arange(WEEKS) / 52.18) - 2)
    return (1 + 4 * winter) * np.exp(departures)


def planted(work):
    """A symptom joins as many posts in a hundred as the rate says. Other series get no words."""
    if "HEFSPARK_TWEETS" not in os.environ:
        return print("Skipped `planted`: set HEFSPARK_TWEETS.")
    weeks, rows = pd.date_range("2012-01-01", periods=WEEKS, freq="7D", tz="UTC"), []
    for language, symptom in {"ja": "発熱", "en": "fever"}.items():
        random = np.random.default_rng(0)
        target = pd.DataFrame(
            {f"series {n}": seasonal_series(random) for n in range(1 + UNRELATED)}
        )
        target.iloc[OUTBREAK : OUTBREAK + 6, 0] += [3, 6, 7, 5, 2, 1]
        posts = pd.read_parquet(Path(os.environ["HEFSPARK_TWEETS"], language, "posts.parquet"))
        posts["week"] = (posts["created_at"] - weeks[0]).dt.days // 7
        posts = posts[posts["week"].between(0, WEEKS - 1)].sample(100_000, random_state=0)
        is_ill = 100 * random.random(len(posts)) < target.iloc[posts["week"], 0].to_numpy()
        posts.loc[is_ill, "text"] += f" {symptom}"
        posts = posts[["id", "user", "text", "created_at"]]
        result = nowcast(posts, target.set_index(weeks), list(target), work / f"planted-{language}")
        ill, *others = result.results
        worst = result.to_pandas().query("target == 'series 0'").nlargest(1, "actual").iloc[0]
        height = "{actual:.1f}, {predicted:.1f}, {without_text:.1f}".format(**worst)
        helped = sum(other.verdict.startswith("The text helps") for other in others)
        rows.append([language, *cells(ill), height, f"{helped} of {UNRELATED}"])
    more = ["Peak: actual, estimate, without text", "Unrelated series said to gain"]
    return print_table("RMSE of the planted illness", ["Language", *ERRORS, *more], rows)


def speed(work):
    corpus, series = prepared(work, "congress", "en_congress"), "biden_approval"
    target = ["--target", DATA / "series" / f"{series}.csv", "--column", *POLLS[series]]
    commands = {f"{series}-bgl": ["nowcast", *target, "--method", "bgl"], "topics": ["topics"]}
    rows = []
    for name, (command, *more) in commands.items():
        shutil.rmtree(work / name, ignore_errors=True)
        taken = hefspark(command, corpus, *more, "--out", work / name)
        rows.append([name, f"{taken.seconds:.0f}", f"{taken.peak_gb:.1f}"])
    print_table("BGL and `topics` on en_congress", ["Run", "Seconds", "Peak GB"], rows)


if __name__ == "__main__":
    PARTS = {"influenza": influenza, "polls": polls, "planted": planted, "speed": speed}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
