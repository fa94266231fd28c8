import pyarrow as pa

from hefspark.text.handles import without_own_name


def test_an_author_loses_their_own_name_unless_it_is_a_word():
    terms = pa.array([["qzxv", "rain", "#qzxv"], ["qzxv"], ["coffee"], ["qzxv"], []])
    names = pa.array(["QZXV@example.social", "other", "Coffee", None, "x"])
    found = without_own_name(terms, names).to_pylist()
    assert found == [["rain"], ["qzxv"], ["coffee"], ["qzxv"], []]
