"""Which features matter, and the groups of authors that slides 45 and 46 compare. No Spark."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from scipy.special import entr

from hefspark.pipeline.impact.features import FeatureSpace
from hefspark.pipeline.impact.settings import ImpactSettings
from hefspark.tables import plain_name

Comparison = tuple[str, dict[str, pd.Series]]
"""A title, and which authors are in each of two named groups."""

_FEATURES_COMPARED, _RELEVANT_CLUSTERS = 6, 3
_LEAST_SHARE_OF_TOP = 0.1
_LEAST_GROUP = 10
_LEAST_LEAD = 2  # one word is often there by chance


def rank_features(
    space: FeatureSpace, authors: pd.DataFrame, impact: np.ndarray, relevance: np.ndarray
) -> pd.DataFrame:
    """Rank the features by relevance. Spearman's `correlation` with impact gives the direction."""
    varies = authors.columns[authors.nunique() > 1]
    ranks = pd.Series(impact).rank()
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = authors[varies].rank().corrwith(ranks).reindex(authors.columns)
    table = space.table.drop(columns="scale")
    table = table.assign(relevance=relevance, correlation=correlation.to_numpy())
    table = table[table["feature"].isin(varies)]
    return table.sort_values("relevance", ascending=False, kind="stable", ignore_index=True)


def relevant(ranked: pd.DataFrame) -> pd.DataFrame:
    """Keep the features that matter beside the first. Without skill, none does."""
    return ranked[ranked["relevance"] >= _LEAST_SHARE_OF_TOP * ranked["relevance"].max()]


def compare_groups(
    space: FeatureSpace,
    authors: pd.DataFrame,
    impact: np.ndarray,
    ranked: pd.DataFrame,
    settings: ImpactSettings,
) -> pd.DataFrame:
    """A row for each group, with a histogram of its impact. Small groups are left out."""
    edges, ranked = np.histogram_bin_edges(impact, "sturges"), ranked.dropna(subset="relevance")
    kinds = {
        "feature": _by_feature(authors, relevant(ranked)),
        "behaviour": [*_by_interaction(authors), *_by_topics(space, authors, ranked, settings)],
    }
    rows = []
    for kind, comparisons in kinds.items():
        usable = [c for c in comparisons if min(map(pd.Series.sum, c[1].values())) >= _LEAST_GROUP]
        for title, groups in usable[:_FEATURES_COMPARED]:
            for name, members in groups.items():
                scores = impact[members.to_numpy()]
                counts = np.histogram(scores, edges)[0]
                rows.append((kind, title, name, len(scores), scores.mean(), edges, counts))
    columns = ["kind", "comparison", "group", "users", "mean_impact", "edges", "counts"]
    return pd.DataFrame(rows, columns=columns)


def tone(terms: Collection[str], settings: ImpactSettings) -> str | None:
    """A cluster is serious or light by which list has clearly more of its terms."""
    serious, light = (
        len(set(map(plain_name, words)).intersection(terms))
        for words in (settings.serious, settings.light)
    )
    return None if abs(serious - light) < _LEAST_LEAD else "serious" if serious > light else "light"


def high_and_low(values: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The top and bottom quarters, with their ties. Where these meet: the rest, and the ties."""
    low, high = values.quantile([0.25, 0.75])
    if low < high:
        return values >= high, values <= low
    if (values > high).sum() >= (values < low).sum():
        return values > high, values <= high
    return values >= low, values < low


def _by_feature(authors: pd.DataFrame, ranked: pd.DataFrame) -> Iterator[Comparison]:
    of_accounts = ranked[ranked["kind"].isin(["activity", "profile"])]
    for name, title in zip(of_accounts["feature"], of_accounts["title"], strict=True):
        high, low = high_and_low(authors[name])
        yield title, {"high": high, "low": low}


def _by_interaction(authors: pd.DataFrame) -> Iterator[Comparison]:
    names = authors.columns.intersection(["active_day_share", "mention_share", "reply_share"])
    if "unique_mentions" not in authors or names.empty:
        return
    talking = authors[names].rank(pct=True).mean(axis=1)
    most, least = high_and_low(talking)
    most &= authors["unique_mentions"] > 0
    widely = authors["unique_mentions"] > authors["unique_mentions"][most].median()
    yield "Interaction", {"interactive": most & widely, "not interactive": least & ~widely}
    yield "Cliques", {"interactive": most & widely, "within a clique": most & ~widely}


def _by_topics(
    space: FeatureSpace, authors: pd.DataFrame, ranked: pd.DataFrame, settings: ImpactSettings
) -> Iterator[Comparison]:
    if not space.clusters:
        return
    shares = authors.iloc[:, space.columns("cluster")]
    leading = ranked["feature"][ranked["kind"] == "cluster"].head(_RELEVANT_CLUSTERS)
    if "link_share" in authors and len(leading):
        discuss, _ = high_and_low(shares[leading].sum(axis=1))
        many, few = high_and_low(authors["link_share"].where(discuss))
        yield "Links in the most relevant topics", {"many links": many, "few links": few}

    # A few posts cannot cover many topics, so authors are ranked among those who post as much.
    entropy = entr(shares).sum(axis=1).where(shares.sum(axis=1) > 0)
    posts = authors.get("posts", pd.Series(1, authors.index))
    broad, focused = high_and_low(entropy.groupby(np.log2(posts).round()).rank(pct=True))
    yield "Topic focus", {"focused": focused, "broad": broad}

    tones = np.array([tone(terms, settings) for terms in space.cluster_terms])
    balance = shares @ ((tones == "serious").astype(int) - (tones == "light"))
    most, least = high_and_low(balance)
    groups = {"serious": most & (balance > 0), "light": least & (balance < 0)}
    yield "Serious and light topics", groups
