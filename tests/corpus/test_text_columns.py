from hefspark.corpus.example_posts import example_text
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


def test_an_example_does_not_show_its_authors_name(spark):
    linked = "@hana_9 https://example.com/hana_9/1"
    rows = [("Hana_9の記録: 雨, not hana_99", "hana_9"), ("rain", None), (linked, "hana_9")]
    posts = spark.createDataFrame(rows, "text string, screen_name string")
    found = [row.text for row in posts.select(example_text()).collect()]
    assert found == ["@…の記録: 雨, not hana_99", "rain", linked]
