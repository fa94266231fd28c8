from hefspark.corpus.repeats import wording
from hefspark.corpus.text_columns import has_keyword, keyword_numbers, masked
from hefspark.text.same_post import wordings


def test_spark_columns_follow_the_rules_for_batches(spark):
    texts = ["RT @bob: Raining &amp; cold 😀 https://t.co/1", "rainbow ann@example.com", "雪だ@ann"]
    posts = spark.createDataFrame([(text,) for text in (*texts, None)], "text string").coalesce(1)
    columns = has_keyword(["rain"]), keyword_numbers(["雪", "rain", "cold"]), masked(), wording()
    has_rain, numbers, shown, compared = zip(*posts.select(*columns).collect(), strict=True)
    assert has_rain == (True, False, False, False)
    assert numbers == ([1, 2], [], [0], [])
    assert shown == ("RT @…: Raining & cold 😀 [link]", "rainbow @…", "雪だ@…", None)
    assert list(compared[:3]) == wordings(texts).to_pylist()
