import pytest
from hypothesis import given
from hypothesis import strategies as st

from hefspark.text.mask import mask_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write to ann.lee+news@example.co.jp today", "Write to @… today"),
        ("連絡はｔａｒｏ＠ｅｘａｍｐｌｅ．ｃｏｍまで", "連絡は@…まで"),
        ("taro_y[at]example.com or taro★example.jp", "@… or @…"),
        ("kids&me@example.com, first=last@example.com", "@…, @…"),
        ("taro.y @example.com or taro.y(a)example.com", "@… or @…"),
        ("メールは山田@example.jpへ", "メールは@…へ"),
        ("ありがとう＠hana_99さん", "ありがとう@…さん"),
        ("@me@example.social and @josé.bsky.social.", "@… and @…."),
        ("RT hana_99: rain", "@… rain"),
        ("id:hana-k と u/hana_k", "@… と @…"),
        ("転発//@小明的猫:好", "転発//@…好"),
        ("by &#64;hana", "by @…"),
        ("see hana.blog/x and hana.github.io", "see [link] and [link]"),
        ("roadpic.twitter.com/Ab1", "road[link]"),
        ("shut https://www. example.org/road-clo sures … sorry", "shut [link] sorry"),
        ("Meet me @ noon, 3/4 and/or Node.js/Vue", "Meet me @ noon, 3/4 and/or Node.js/Vue"),
    ],
)
def test_handles_addresses_and_links_are_masked(text, expected):
    assert mask_text(text) == expected


def test_the_authors_own_name_is_masked_without_an_at_sign():
    assert mask_text("Hana9です。hana99ではない", author="hana9") == "@…です。hana99ではない"


@given(st.text(max_size=6), st.sampled_from("@＠"), st.text(max_size=6))
def test_no_surrounding_text_hides_a_handle_from_the_mask(before, at, after):
    assert "qzxv" not in mask_text(f"{before}{at}qzxv{after}")
