"""A random sample of each side's posts, which gives the terms that differ and the quotes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.corpus.periods import local_hours
from hefspark.pipeline.compare.sides import SIDE
from hefspark.scores.questions import Question
from hefspark.scores.sums import AUTHOR, author_columns, authors, hashes
from hefspark.scores.table import Scores

DAY = "_day"
POSTS_WITH_TERMS, POSTS_TO_TOKENIZE = 50_000, 5_000
"""The most posts of a side, if the corpus has their terms, and if they must be found again."""

_DRAW = "_draw"
_READ_CHARACTERS = 2000


def sample_posts(scores: Scores, columns: Sequence[str], seed: int) -> pa.Table:
    """Draw posts, in random order: these columns, `SIDE`, `AUTHOR`, `DAY`, and `terms` if any."""
    has_text = "text" in scores.columns
    if "terms" in scores.columns:
        drawn = _draw(scores, [*columns, "terms"], POSTS_WITH_TERMS, seed)
        if not (has_text and drawn["terms"].null_count):  # nulls: the corpus has changed since
            return drawn
    drawn = _draw(scores, [*columns, *["text"] * has_text], POSTS_TO_TOKENIZE, seed)
    return drawn.append_column("terms", _terms(drawn["text"], scores)) if has_text else drawn


def _draw(scores: Scores, columns: Sequence[str], size: int, seed: int) -> pa.Table:
    kept, zone = list(dict.fromkeys([*columns, SIDE])), scores.time_zone
    dated = ["created_at"] if "created_at" in scores.columns else []

    def answer(batch: pa.RecordBatch) -> pa.Table:
        draws = hashes(batch["id"], seed + 1)
        rows = _lowest(draws, batch[SIDE].to_numpy(), size)
        batch = batch.take(rows)
        days = local_hours(batch["created_at"], zone).filled(0) // 24 if dated else draws[rows]
        more = {AUTHOR: authors(batch), DAY: days, _DRAW: draws[rows]}
        return pa.table({**{name: batch[name] for name in kept}, **more})

    def combine(tables: Sequence[pa.Table]) -> pa.Table:
        if len(tables) == 1:
            return tables[0]
        table = pa.concat_tables(tables)
        return table.take(_lowest(table[_DRAW].to_numpy(), table[SIDE].to_numpy(), size))

    return scores.ask(Question([*author_columns(scores.columns), *kept, *dated], answer, combine))


def _lowest(draws: np.ndarray, sides: np.ndarray, size: int) -> np.ndarray:
    """The rows with the lowest draws on each side, in order of their draws."""
    by_side = (np.flatnonzero(sides == side) for side in (0, 1))
    chosen = [r[np.argpartition(draws[r], size)[:size]] if len(r) > size else r for r in by_side]
    rows = np.concatenate(chosen)
    return rows[np.argsort(draws[rows])]


def _terms(texts: pa.ChunkedArray, scores: Scores) -> pa.Array:
    from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

    stored = scores.manifest and scores.manifest.get("tokenizer")
    spec = TokenizerSpec.from_json(stored) if stored else TokenizerSpec.create()
    starts = pc.utf8_slice_codeunits(texts.cast(pa.string()).fill_null(""), 0, _READ_CHARACTERS)
    return open_tokenizer(spec)(starts.combine_chunks()).terms
