import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from hefspark.model.cues import SMALL_TALK, TermFinder, cues
from hefspark.model.term_tables import count_terms
from hefspark.text.pieces import TERM_LIST, joined


@given(
    st.lists(st.lists(st.sampled_from("abcx"), max_size=5), max_size=6),
    st.sets(st.sampled_from(["a b", "b a", "c c", "🍣", SMALL_TALK])),
)
def test_the_finder_equals_looking_up_every_cue_by_its_name(posts, known):
    terms, words = pa.array(["a", "b", "c", *sorted(known)]), pa.array(posts, TERM_LIST)
    texts = pa.array(["🍣" * (len(post) == 2) for post in posts], pa.string())
    language = pa.repeat("en", len(posts))
    present, _ = TermFinder.of(terms).find(texts, language, words)
    plain = count_terms(joined(words, cues(texts, language, words)), terms).sign()
    np.testing.assert_array_equal(present.toarray(), plain.toarray())
