"""`impact` on the public corpora, and its Gaussian process on generated authors."""

import time

import numpy as np
import pandas as pd
from common import CORPORA, DATA, ensure, hefspark, manifest, options, print_table

from hefspark.pipeline.impact.gaussian_process import SparseGP

FEATURES, TESTED = 120, 5000


def show(title, out, measured):
    metrics = pd.read_parquet(out / "metrics")
    cells = metrics.assign(cell=[f"{m.r:.3f} / {m.rmse:.2f}" for m in metrics.itertuples()])
    rows = [[name, *rows["cell"]] for name, rows in cells.groupby("features", sort=False)]
    cost = f"{measured.seconds:.0f} s, {measured.peak_gb:.1f} GB"
    title = f"{title}: {manifest(out)['counts']['validated']:,} authors, {cost}; r / RMSE"
    print_table(title, ["Features", *metrics["method"].unique()], rows)


def stocks(work, *more, name="stocks"):
    corpus = ensure(work / "stocks" / "corpus", "prepare", DATA / "corpus" / "en_stocks.parquet")
    out = work / f"impact-{name}"
    show(name, out, hefspark("impact", corpus, *more, "--out", out))


def aspects(work):
    corpus = ensure(work / "en" / "corpus", "prepare", CORPORA["en"])
    model = work / "en" / "model"
    if not model.exists():
        ensure(model, "fit", ensure(work / "en" / "topics", "topics", corpus))
    stocks(work, "--model", model, name="aspects")


def congress(work):
    posts, users = (DATA / "corpus" / f"en_congress{end}" for end in (".parquet", "_users.csv"))
    corpus, out = ensure(work / "congress" / "corpus", "prepare", posts), work / "impact-congress"
    show("congress", out, hefspark("impact", corpus, "--users", users, "--out", out))


def generated(_):
    """Five of the features decide the target, three of them in ways that no line can follow."""
    random, rows = np.random.default_rng(0), []
    for count in (4000, 40_000):
        x = random.normal(size=(count + TESTED, FEATURES))
        truth = x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] * x[:, 3] / 2 + np.abs(x[:, 4])
        y = truth + random.normal(size=len(x))
        y = (y - y.mean()) / y.std()
        started = time.perf_counter()
        gp = SparseGP(np.full(FEATURES, 0.1), 0).fit(x[:count], y[:count])
        seconds = time.perf_counter() - started
        r, best = (np.corrcoef(p, y[count:])[0, 1] for p in (gp.predict(x[count:]), truth[count:]))
        found = (np.argsort(-gp.relevance)[:5] < 5).sum()
        rows.append([f"{count:,}", f"{seconds:.1f}", f"{r:.3f}", f"{best:.3f}", found])
    header = ["Authors", "Seconds a fit", "r", "r of the true function", "True features in top 5"]
    print_table(f"Generated authors, {FEATURES} features", header, rows)


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (stocks, aspects, congress, generated)}
    parts, work = options(__doc__, PARTS)
    for part in parts:
        PARTS[part](work)
