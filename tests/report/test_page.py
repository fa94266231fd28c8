import pytest

from hefspark.report.page import masked


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fish &amp; chips with &#64;ann", "fish & chips with @…"),
        ("RT @taro_1: 雨だ", "RT @…: 雨だ"),
        ("ありがとう@taroさん、＠ｈａｎａ、@たろう また", "ありがとう@…さん、@…、@… また"),
        ("@ann@social.example and @bob", "@… and @…"),
        ("mail ann.lee@example.com.", "mail @…."),
        ("https://x.example/taro/1 example.com/taro 見て", "[link] [link] 見て"),
        ("2 @ 50p", "2 @ 50p"),
        ("雨" * 5000, "雨" * 279 + "…"),
    ],
    ids=range(8),
)
def test_a_quote_names_nobody(text, expected):
    assert masked([(text, None)]) == [expected]
