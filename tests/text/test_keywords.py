import pyarrow as pa
import pytest

from hefspark.errors import InputError
from hefspark.text.keywords import Keywords

CASES = [
    (
        "rain",
        ["RAIN!", "it is raining", "今日はｒａｉｎだ", "#HeavyRain again"],
        ["a rainbow", "my train", "@rain hello", "https://example.com/rain", None],
    ),
    ("rain*", ["a rainbow", "rain"], ["my train"]),
    ("runs", ["she ran home", "Running late"], ["brunch"]),
    ("the", ["The end"], ["theme"]),
    ("heavy rain", ["Heavy\u3000 rain."], ["heavy rainbow", "rain is heavy"]),
    ("#京都", ["旅行 #京都 へ", "＃京都"], ["京都", "#京都駅"]),
    ("バス", ["ﾊﾞｽが来た", "高速バス"], ["ハス"]),
    ("走る", ["駅まで走った"], ["ご馳走でした"]),
    ("c++", ["I write C++."], ["I write c"]),
    ("@ann", ["hi @Ann!"], ["hi @ann_b", "ann"]),
    ("café", ["Un CAFÉ", "cafe\u0301"], ["cafétéria"]),
    ("지진", ["지진이 났다"], ["지금"]),
]


@pytest.mark.parametrize(("keyword", "found", "not_found"), CASES)
def test_a_keyword_finds_these_texts_only(keyword, found, not_found):
    matches = Keywords([keyword]).any_in(pa.array(found + not_found)).to_pylist()
    assert matches == [True] * len(found) + [False] * len(not_found)


def test_many_keywords_find_what_each_finds_alone():
    texts = pa.array([text for _, found, others in CASES for text in found + others])
    keywords = [keyword for keyword, _, _ in CASES]
    alone = [Keywords([keyword]).any_in(texts).to_pylist() for keyword in keywords]
    assert Keywords(keywords).each_in(texts).T.tolist() == alone
    assert Keywords(keywords).each_in(texts[:0]).shape == (0, len(keywords))


@pytest.mark.parametrize("keyword", ["", " ", "*"])
def test_an_empty_keyword_is_refused(keyword):
    with pytest.raises(InputError, match="is empty"):
        Keywords([keyword])
