"""The planted-information experiment of Tanaka et al. (2013), and Ukraine in Congress."""

import numpy as np
import pandas as pd
from common import DATA, ensure, hefspark, options, print_table
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

from hefspark.pipeline.bursts import indices as burst_indices
from hefspark.settings import Settings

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
    window = Settings().bursts.window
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
    own = Settings().bursts
    new = new_words(said, own.window) + new_words(reported, own.window)
    levels = burst_indices.burst_levels(posts, burst_indices.usual_volume(posts))
    words = (said + reported).sum(axis=1)
    whole, so_far = (
        burst_indices.indices(levels, burst_indices.information(new, words, flag), own)
        for flag in (False, True)
    )
    scores = {
        "Focused index": whole["focused"],
        "Focused index, word count so far": so_far["focused"],
        "Burst alone": whole["burst"],
        "Information alone": whole["information"],
        "LDA": lda_novelty(said + reported, seed),
    }
    return {name: f_by_alpha(np.asarray(score), planted) for name, score in scores.items()}


def f_by_alpha(score, planted):
    flagged = np.stack([burst_indices.above_stopper(score, alpha) for alpha in ALPHAS])
    return 2 * (flagged & planted).sum(axis=1) / (flagged.sum(axis=1) + planted.sum())


def planted_information(work, reported_seeds=REPORTED_SEEDS):
    default = np.abs(ALPHAS - Settings().bursts.alpha).argmin()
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


def ukraine(work):
    corpus = ensure(
        work / "congress" / "corpus", "prepare", DATA / "corpus" / "en_congress.parquet"
    )
    hefspark("bursts", corpus, "--keyword", "Ukraine", "--out", work / "ukraine")
    days = pd.read_parquet(work / "ukraine" / "series").query("flagged")
    rows = [[f"{d.period:%F}", d.posts, f"{d.focused:.2f}"] for d in days.itertuples()]
    print_table("Flagged days of Ukraine", ["Day", "Posts", "Focused"], rows)


if __name__ == "__main__":
    PARTS = {"planted": planted_information, "ukraine": ukraine}
    chosen, folder = options(__doc__, PARTS)
    for part in chosen:
        PARTS[part](folder)
