"""`bursts`: the planted experiment of Tanaka et al. (2013), shuffled times, and Ukraine.

`shuffled` reads ja/four.parquet (`id`, `user`, `text`, `created_at`) from the folder that
HEFSPARK_TWEETS names, and the model in HEFSPARK_MODEL or else the demo's.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, ensure, hefspark, options, print_table
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

from hefspark import Settings
from hefspark.pipeline.bursts import bursts
from hefspark.pipeline.bursts import indices as burst_indices
from hefspark.pipeline.bursts.settings import BurstSettings

OWN = BurstSettings()

# The paper's Table 7.
NEW_SHARE, DECAY, MOST_REACTIONS, MOST_NOISE = 0.30, 3, 100, 30
# From what is legible of its steps.
KNOWN_WORDS, EVENTS, ARTICLE_WORDS = 5000, 32, (10, 2250)
# Not legible, so chosen here.
DAYS, POST_WORDS, OTHER_WORDS = 365, (5, 50), 200_000

ALPHAS = np.arange(1, 100) / 100
TUNING_SEEDS, REPORTED_SEEDS = range(10), range(100, 110)


def stream(seed, with_decoys):
    """Daily posts, the words of posts and of news as (days, words) counts, and the planted days.

    Decoys are as many bursts with nothing new in them, and as many articles that nobody notices.
    """
    random = np.random.default_rng(seed)
    window = OWN.window
    days = window + random.choice(DAYS - window, 3 * EVENTS, replace=False)
    planted, chatter, unnoticed = np.split(days, 3)
    zipf = 1 / np.arange(1, KNOWN_WORDS + 1)

    def reactions(starts):
        posts = np.zeros(DAYS, int)
        for day, size in zip(starts, random.integers(MOST_REACTIONS + 1, size=EVENTS), strict=True):
            posts[day:] += (size / np.arange(1, DAYS - day + 1) ** DECAY).astype(int)
        return posts

    def words(totals, new_share):
        new = random.binomial(totals, new_share)
        known = random.choice(KNOWN_WORDS, (totals - new).sum(), p=zipf / zipf.sum())
        others = KNOWN_WORDS + random.integers(OTHER_WORDS, size=new.sum())
        rows = np.repeat(np.tile(np.arange(DAYS), 2), np.concatenate([totals - new, new]))
        places = (rows, np.concatenate([known, others]))
        return sparse.csr_array((np.ones(len(rows)), places), (DAYS, KNOWN_WORDS + OTHER_WORDS))

    def post_words(posts, new_share):
        return words(np.array([random.integers(*POST_WORDS, n).sum() for n in posts]), new_share)

    posts = random.integers(MOST_NOISE + 1, size=DAYS) + reactions(planted)
    said, reported = post_words(posts, NEW_SHARE), np.zeros(DAYS, int)
    reported[planted] = random.integers(*ARTICLE_WORDS, EVENTS)
    if with_decoys:
        idle = reactions(chatter)
        posts, said = posts + idle, said + post_words(idle, 0)
        reported[unnoticed] = random.integers(*ARTICLE_WORDS, EVENTS)
    return posts, said, words(reported, NEW_SHARE), np.isin(np.arange(DAYS), planted)


def new_words(counts, window):
    """What the Spark aggregation gives; a test holds the two equal."""
    last_seen, new = np.full(counts.shape[1], -np.inf), []
    for day, used in enumerate(np.split(counts.indices, counts.indptr[1:-1])):
        new.append((day - last_seen[used] > window).sum())
        last_seen[used] = day
    return np.array(new)


def lda_novelty(counts, seed):
    """30 topics, as the paper's rival: a day's words above each topic's 14-day mean."""
    common = counts[:, np.flatnonzero((counts > 0).sum(axis=0) >= 3)]
    lda = LatentDirichletAllocation(30, max_iter=5, max_doc_update_iter=20, random_state=seed)
    sizes = pd.DataFrame(lda.fit_transform(common) * common.sum(axis=1)[:, None])
    return (sizes - sizes.rolling(14, 1).mean().shift()).clip(lower=0).sum(axis=1)


def detectors(seed, with_decoys):
    posts, said, reported, planted = stream(seed, with_decoys)
    counts = pd.DataFrame(
        {
            "posts": posts,
            "articles": (reported.sum(axis=1) > 0).astype(int),
            "words": (said + reported).sum(axis=1),
            "post_words": said.sum(axis=1),
            "new_words": new_words(said, OWN.window) + new_words(reported, OWN.window),
        }
    )
    whole, so_far = (
        burst_indices.topic_series(counts, posts, BurstSettings(word_count=count, alpha=0))
        for count in ("whole", "so_far")
    )
    rivals = {
        "Focused index without the test of chance": whole["focused"],
        "Burst alone": whole["burst"],
        "Information alone": whole["information"],
        "LDA": lda_novelty(said + reported, seed),
    }
    ours = {"Focused index": whole, "Focused index, word count so far": so_far}
    return {
        **{name: f_by_alpha(t["focused"], planted, t["flagged"]) for name, t in ours.items()},
        **{name: f_by_alpha(score, planted) for name, score in rivals.items()},
    }


def f_by_alpha(score, planted, allowed=True):
    above = [burst_indices.above_stopper(np.asarray(score), alpha) for alpha in ALPHAS]
    flagged = np.stack(above) & np.asarray(allowed)
    return 2 * (flagged & planted).sum(axis=1) / (flagged.sum(axis=1) + planted.sum())


def planted_information(work, reported_seeds=REPORTED_SEEDS):
    default = np.abs(ALPHAS - OWN.alpha).argmin()
    for title, with_decoys in {"Table 7's stream": False, "With decoys": True}.items():
        tuning, reported = (
            [detectors(seed, with_decoys) for seed in seeds]
            for seeds in (TUNING_SEEDS, reported_seeds)
        )
        rows = []
        for name in tuning[0]:
            best = np.mean([run[name] for run in tuning], axis=0).argmax()
            scores = np.array([run[name] for run in reported])
            cells = (
                f"{scores[:, at].mean():.3f} ± {scores[:, at].std():.2f}" for at in (best, default)
            )
            rows.append([name, ALPHAS[best], *cells])
        print_table(title, ["Detector", "α from other seeds", "F", "F at the default α"], rows)


def shuffled(work):
    """The days with a flag of any aspect and kind, on the true times and on shuffled ones."""
    model = os.environ.get("HEFSPARK_MODEL") or ensure(work / "demo", "demo") / "model"
    congress = pd.read_parquet(DATA / "corpus" / "en_congress.parquet")
    corpora = {"en_congress, a fifth": (congress.sample(frac=0.2, random_state=0), "UTC")}
    if "HEFSPARK_TWEETS" in os.environ:
        archives = pd.read_parquet(Path(os.environ["HEFSPARK_TWEETS"], "ja", "four.parquet"))
        corpora["Japanese archives"] = (archives.rename(columns={"user": "user_id"}), "Asia/Tokyo")
    rows = []
    for name, (posts, zone) in corpora.items():
        times = posts["created_at"].sample(frac=1, random_state=0).set_axis(posts.index)
        for kind, frame in {"true": posts, "shuffled": posts.assign(created_at=times)}.items():
            result = bursts(
                frame, work / f"{zone[-3:]}-{kind}", Settings(time_zone=zone), model=model
            )
            flags = result.to_pandas("flagged")
            days, periods = flags["period"].nunique(), result.counts.periods
            rows.append(
                [name, kind, periods, days, f"{days / periods:.2%}", flags["posts"].median()]
            )
    header = ["Posts", "Times", "Days", "Flagged", "Share", "Median posts of a flag"]
    print_table("Flags by chance", header, rows)


def ukraine(work):
    congress = DATA / "corpus" / "en_congress.parquet"
    hefspark("bursts", congress, "--keyword", "Ukraine", "--out", work / "ukraine")
    days = pd.read_parquet(work / "ukraine" / "series").query("flagged")
    rows = [[f"{d.period:%F}", d.posts, f"{d.focused:.2f}"] for d in days.itertuples()]
    print_table("Flagged days of Ukraine", ["Day", "Posts", "Focused"], rows)


if __name__ == "__main__":
    PARTS = {"planted": planted_information, "shuffled": shuffled, "ukraine": ukraine}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
