from itertools import islice

import pytest
from simplemma.strategies.dictionaries.stream_dictionary_factory import StreamMap

from hefspark.text.lemma_dictionaries import PackedDictionary


@pytest.mark.parametrize("language", ["fr", "hi", "id"])
def test_a_packed_dictionary_equals_simplemmas_own(language):
    ours, theirs = PackedDictionary(language), StreamMap(language)
    words = list(islice(theirs, 0, None, 97))
    words += ["", "\U0010ffff", *(word + "q" for word in words)]
    assert [ours.get(word) for word in words] == [theirs.get(word) for word in words]
