from collections import Counter
from datetime import date

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from hefspark.pipeline.events.volumes import count_mentions, whole_groups

NAMES = pa.list_(pa.string())


@given(st.lists(st.integers(0, 5)).map(sorted), st.integers(1, 4))
def test_no_group_is_cut_and_no_row_is_lost(keys, size):
    batches = pa.table({"key": pa.array(keys, pa.int64())}).to_batches(size)
    parts = [table["key"].to_pylist() for table in whole_groups(batches, "key", rows=3)]
    assert [key for part in parts for key in part] == keys
    assert sum(len(set(part)) for part in parts) == len(set(keys))


@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.booleans(), st.sets(st.sampled_from("ABx"))), min_size=1
    )
)
def test_voices_are_the_different_posts_with_three_at_most_for_a_speaker(posts):
    turns, firsts, named = zip(*posts, strict=True)
    table = {
        "period": [date(2024, 5, 1)] * len(posts),
        "turn": turns,
        "is_first": firsts,
        "is_retweet": [False] * len(posts),
        "entities": pa.array([sorted(names - {"x"}) for names in named], NAMES),
        "nouns": pa.array([sorted(names & {"x"}) for names in named], NAMES),
    }
    rows = count_mentions(pa.table(table)).to_pylist()
    assert {row["entity"] for row in rows} == set().union(*named)
    for row in rows:
        own = [(turn, first) for turn, first, names in posts if row["entity"] in names]
        different = Counter(turn for turn, first in own if first)
        assert (row["posts"], row["is_noun"]) == (len(own), row["entity"] == "x")
        assert row["voices"] == sum(min(count, 3) for count in different.values())
        assert (row["different"], row["authors"]) == (different.total(), len(different))
