"""A random sample of each side's posts, which gives the terms that differ and the quotes."""

from collections.abc import Sequence
from functools import partial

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
"""About how many posts a side gives: if the corpus has their terms, and if it does not."""

_DRAW = "_draw"
_READ_CHARACTERS = 2000


def sample_posts(scores: Scores, columns: Sequence[str], seed: int) -> pa.Table:
    """Draw posts, in random order: these columns, `SIDE`, `AUTHOR` and `DAY`.

    They also have their text, `terms` and the names of their authors, as far as those are known.
    """
    has_text = "text" in scores.columns
    columns = [*columns, *(c for c in ("text", "screen_name", "user_id") if c in scores.columns)]
    posts = np.maximum(scores.ask(Question([SIDE], _count_sides, partial(np.sum, axis=0))), 1)
    if "terms" in scores.columns:
        drawn = _draw(scores, [*columns, "terms"], POSTS_WITH_TERMS / posts, seed)
        if not (has_text and drawn["terms"].null_count):  # nulls: the corpus has changed since
            return drawn
    drawn = _draw(scores, columns, POSTS_TO_TOKENIZE / posts, seed)
    return drawn.append_column("terms", _terms(drawn["text"], scores)) if has_text else drawn


def _draw(scores: Scores, columns: Sequence[str], rates: np.ndarray, seed: int) -> pa.Table:
    kept, zone = list(dict.fromkeys([*columns, SIDE])), scores.time_zone
    dated = ["created_at"] if "created_at" in scores.columns else []
    needed = list(dict.fromkeys([*author_columns(scores.columns), *kept, *dated]))

    def answer(batch: pa.RecordBatch) -> pa.Table:
        draws = hashes(batch["id"], seed + 1)
        is_drawn = draws / 2**63 <= rates[batch[SIDE].to_numpy()]
        batch, draws = batch.select(needed).filter(pa.array(is_drawn)), draws[is_drawn]
        days = local_hours(batch["created_at"], zone).filled(0) // 24 if dated else draws
        more = {AUTHOR: authors(batch), DAY: days, _DRAW: draws}
        return pa.table({**{name: batch[name] for name in kept}, **more})

    drawn = scores.ask(Question(needed, answer, pa.concat_tables))
    return drawn.take(np.argsort(drawn[_DRAW].to_numpy()))


def _count_sides(batch: pa.RecordBatch) -> np.ndarray:
    return np.bincount(batch[SIDE].to_numpy(), minlength=2)


def _terms(texts: pa.ChunkedArray, scores: Scores) -> pa.Array:
    from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer

    stored = scores.manifest and scores.manifest.get("tokenizer")
    spec = TokenizerSpec.from_json(stored) if stored else TokenizerSpec.create()
    starts = pc.utf8_slice_codeunits(texts.cast(pa.string()).fill_null(""), 0, _READ_CHARACTERS)
    return open_tokenizer(spec)(starts.combine_chunks()).terms
