"""What `predict` found, and how it is shown."""

from __future__ import annotations

import html
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hefspark.model.columns import column_name
from hefspark.model.explain import Explanation, Reason
from hefspark.pipeline.screen import bar, one_line, padded

if TYPE_CHECKING:
    import pandas as pd

_LEAST_BARS, _TOPIC_TERMS = 5, 6


class Predictions(list[Explanation]):
    """One explanation for each text. It prints as the command does."""

    def to_pandas(self) -> pd.DataFrame:
        """A row for each text, with the columns of the scores."""
        import pandas as pd

        plain = ("text", "lang", "known_terms", "aspect", "aspects", "unscored")
        return pd.DataFrame(
            {name: getattr(found, name) for name in plain}
            | {column_name(aspect): share for aspect, share in (found.probabilities or {}).items()}
            for found in self
        )

    def __str__(self) -> str:
        return "\n".join(line for found in self for line in (*_lines(found), ""))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


def _lines(found: Explanation) -> Iterator[str]:
    yield one_line(found.text or "")
    if not found.probabilities or not found.reasons:
        yield f"  Not scored: {found.unscored}"
        return
    ranked = sorted(found.probabilities.items(), key=lambda pair: -pair[1])
    shown = max(_LEAST_BARS, len(found.reasons))
    shown += len(ranked) == shown + 1  # one aspect needs no summing up
    rest = [share for _, share in ranked[shown:]]
    names = padded([*(name for name, _ in ranked[:shown]), f"{len(rest)} others" if rest else ""])
    for name, (aspect, share) in zip(names, ranked[:shown], strict=False):
        yield f"  {name}  {share:.2f} {bar(share)}"
        reason = found.reasons.get(aspect, Reason([], []))
        if terms := [f"{term.term} +{term.effect:.1f}" for term in reason.terms]:
            yield f"      terms: {one_line(', '.join(terms))}"
        for topic in reason.topics:
            yield f"      topic {topic.topic}: {one_line(' '.join(topic.terms[:_TOPIC_TERMS]))}"
    if rest:
        yield f"  {names[-1]}  {sum(rest):.2f}"
