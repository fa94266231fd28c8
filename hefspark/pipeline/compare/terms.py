"""The terms and topics that differ most, by the weighted log odds of Monroe et al. (2008)."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hefspark.pipeline.compare.sample import DAY
from hefspark.pipeline.compare.sides import SIDE
from hefspark.scores.sums import AUTHOR, group_numbers
from hefspark.text.handles import could_be_handle
from hefspark.text.mask import MENTION

_PRIOR_USES = 500
_LEAST_USES = 3
_FEW_AUTHORS = 2

TERMS_SCHEMA = pa.schema(
    {
        "term": pa.string(),
        **dict.fromkeys(("first", "second", "difference", "score"), pa.float64()),
        **dict.fromkeys(("first_posts", "second_posts"), pa.int64()),
    }
)


def log_odds_scores(counts: np.ndarray) -> np.ndarray:
    """From (2, items) counts, each item's log odds ratio over its standard error.

    Both sides together give the prior, so neither rare nor common items win by their frequency.
    """
    counts = counts + _PRIOR_USES * counts.sum(axis=0) / max(counts.sum(), 1)
    others = np.maximum(counts.sum(axis=1, keepdims=True) - counts, 0.5)
    first, second = np.log(counts / others)
    return (second - first) / np.sqrt((1 / counts + 1 / others).sum(axis=0))


def differing_terms(sample: pa.Table, count: int) -> pa.Table:
    """The `count` terms that lean most to each side, strongest first.

    An author's uses of a term on one day count once. Where there are several authors, a term
    needs two, which keeps one person's habits out of the list. No account's name is in it.
    """
    if "terms" not in sample.column_names or not len(sample):
        return TERMS_SCHEMA.empty_table()
    lists, side = sample["terms"].combine_chunks(), sample[SIDE].to_numpy().astype(int)
    coded = lists.flatten().dictionary_encode()
    rows, terms = pc.list_parent_indices(lists).to_numpy(), coded.indices.to_numpy()
    size, columns = len(coded.dictionary), [sample[n].combine_chunks() for n in (AUTHOR, DAY, SIDE)]

    def count_once_for(holders: np.ndarray) -> np.ndarray:
        """(2, terms) how many of the holders have each term, on each side."""
        pairs = _distinct((holders[rows] * 2 + side[rows]) * size + terms)
        return np.bincount(pairs % max(2 * size, 1), minlength=2 * size).reshape(2, size)

    author, authors = group_numbers(columns[:1], len(sample))
    posts = count_once_for(np.arange(len(sample)))
    uses = count_once_for(group_numbers(columns, len(sample))[0])
    users = np.bincount(_distinct(author[rows] * size + terms) % max(size, 1), minlength=size)
    is_shown = (uses.sum(axis=0) >= _LEAST_USES) & (users > (authors > _FEW_AUTHORS))
    score = log_odds_scores(uses)
    shares = posts / np.maximum(np.bincount(side, minlength=2), 1)[:, None]
    is_shown &= score * (shares[1] - shares[0]) > 0
    order = np.lexsort((pc.rank(coded.dictionary).to_numpy(), -np.abs(score)))
    order, accounts = order[is_shown[order]], _account_names(sample)

    def is_no_handle(at: int) -> bool:
        term = coded.dictionary[at].as_py()
        return not (term.removeprefix("#") in accounts and could_be_handle(term))

    leaning = (filter(is_no_handle, order[sign * score[order] > 0].tolist()) for sign in (-1, 1))
    chosen = order[np.isin(order, [at for own in leaning for at in islice(own, count)])]
    first, second = shares[:, chosen]
    values = [coded.dictionary.take(chosen), first, second, second - first, score[chosen]]
    return pa.table([*values, *posts[:, chosen]], schema=TERMS_SCHEMA)


def _account_names(sample: pa.Table) -> set[str]:
    """The handles of the sample's authors, and those that its posts mention."""
    held = [name for name in ("screen_name", "user_id") if name in sample.column_names]
    names = {str(name) for column in held for name in sample[column].unique().to_pylist()}
    if "text" in sample.column_names:
        texts = sample["text"].filter(pc.match_substring(sample["text"], "@"))
        names.update(re.findall(MENTION, "\n".join(texts.to_pylist())))
    # The part before a Mastodon server or a Bluesky domain.
    return {re.split("[.@]", name.lstrip("@").lower())[0] for name in names}


def _distinct(numbers: np.ndarray) -> np.ndarray:
    """`np.unique`, which since NumPy 2.3 hashes and is twenty times slower on so many values."""
    ordered = np.sort(numbers)
    return ordered[np.diff(ordered, prepend=-1) > 0]
