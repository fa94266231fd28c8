"""What `impact` found, and its summary."""

from hefspark.pipeline.analysis import AnalysisResult
from hefspark.pipeline.impact.activity import ACTIVITY, PROFILE
from hefspark.pipeline.result import Lines, Record, TableDoc


class AuthorCounts(Record):
    """`active` authors have `min_posts`, and the `scored` among them have account counts too."""

    users: int
    min_posts: int
    active: int
    scored: int
    validated: int
    in_table: int
    uses_listed: bool


class ImpactResult(AnalysisResult):
    """`r` and `rmse` are held out. Without skill, no feature is relevant.

    `left_out` gives the input column that each missing feature needs.
    """

    tables_written = {
        "users": TableDoc(
            meaning="Every author. A feature that the input lacks has no column.",
            columns={
                "user_id": "The author. It is null with `scores.text_and_author=false`.",
                "impact": "The impact score. It is null without account counts.",
                "predicted": "The score as predicted by models that did not see this author.",
                "fold": "The author's fold. It and `predicted` are null under `impact.min_posts`.",
                **{
                    f.name: f"{f.title}." + f" It needs {f.needs}." * bool(f.needs)
                    for f in (*ACTIVITY, *PROFILE)
                },
                "share_<aspect>": "With `--model`, the author's mean share of each aspect.",
                "cluster_shares": "The author's share of each word cluster, in their order.",
            },
        ),
        "metrics": TableDoc(
            meaning="How well each method predicts held-out authors from each set of features.",
            columns={
                "features": "The set of features.",
                "method": "One of ridge, gp, trees and gp+trees.",
                "feature_count": "The number of features in the set.",
                "r": "The correlation of prediction and impact.",
                "rmse": "The root mean square error.",
            },
        ),
        "features": TableDoc(
            meaning="Each feature that varies between authors, the most relevant first.",
            columns={
                "feature": "Its name.",
                "kind": "One of activity, profile, aspect, word and cluster.",
                "title": "What the report calls it.",
                "relevance": "The model's typical slope along it. It is null if the model has no "
                "skill.",
                "correlation": "Its rank correlation with impact.",
            },
        ),
        "clusters": TableDoc(
            meaning="Each cluster of words that occur together.",
            columns={
                "cluster": "Its number.",
                "terms": "Its terms, the most central first.",
                "mean_share": "Its mean share of an author's words.",
                "tone": "Either serious or light, or null if neither.",
            },
        ),
        "groups": TableDoc(
            meaning="Each group of authors whose impact is compared with another's.",
            columns={
                "kind": "Whether one feature or a kind of behaviour parts the groups.",
                "comparison": "The name of the comparison.",
                "group": "The name of the group.",
                "users": "The number of its authors.",
                "mean_impact": "Their mean impact.",
                "edges": "The edges of a histogram of their impact.",
                "counts": "The number of authors in each of its bars.",
            },
        ),
    }

    counts: AuthorCounts
    left_out: dict[str, str]
    r: float
    rmse: float
    mean_impact: float
    sd_impact: float
    has_skill: bool
    most_relevant: tuple[str, ...]

    def findings(self) -> Lines:
        yield from super().findings()
        counts = self.counts
        active = f"{counts.active:,} have {counts.min_posts} posts or more"
        yield "Authors", f"{counts.users:,}; {active}, and {counts.scored:,} of those a score"
        if counts.in_table:
            yield "Table", f"{counts.in_table:,} of the authors are in it"
        if not counts.uses_listed:
            yield "Score", "from followers and friends alone, as there are no listed counts"
        if self.left_out:
            yield "Left out", f"{', '.join(self.left_out)} (not in the input)"
        errors = f"r = {self.r:.3f}, RMSE = {self.rmse:.2f} on {counts.validated:,} authors"
        yield "Held out", f"{errors}; guessing the mean gives {self.sd_impact:.2f}"
        if self.has_skill:
            yield "Relevant", ", ".join(self.most_relevant)
        else:
            yield "No skill", "the model does no better than chance, so it explains nothing"
