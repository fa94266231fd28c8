import pytest

from hefspark.text.same_post import post_hashes, post_numbers

LONG = "The night bus from the harbour was late again, so we walked home through the snow " * 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Fish & chips!", "RT @bob: fish &amp; chips https://t.co/1"),
        ("電車が遅れた", "RT @ann: RT @bob@example.social: 電車が　遅れた。"),
        ("ﾊﾞｽ遅延", "RT bob_9: バス遅延"),
        (LONG, f"RT @bob: {LONG[:125]}…"),
    ],
)
def test_copies_are_the_same_post(first, second):
    assert post_numbers([first, "another", second]).tolist() in ([0, 1, 0], [1, 0, 1])
    assert post_hashes([first]) == post_hashes([second])


def test_other_words_numbers_or_emoji_make_another_post():
    texts = ["bus 5 late", "bus 6 late", "bus 5 late 😀", "art @bob: bus 5 late", "दिन", "दान"]
    assert len(set(post_numbers(texts))) == len(texts)
