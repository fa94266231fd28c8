import pyarrow as pa

from hefspark.corpus.account_names import without_account_names


def test_names_of_accounts_go_and_words_and_brands_stay(spark):
    rows = [
        ("hi ＠Qzxv, @coffee and @github", "Wyxk@example.social"),
        ("@qzxv hi", None),
        ("hi", ""),
    ]
    posts = spark.createDataFrame(rows, "text string, screen_name string").coalesce(1)
    counts = {"qzxv": 2, "#qzxv": 1, "wyxk": 50, "coffee": 1, "github": 9, "rain": 3}
    terms = pa.table({"term": list(counts), "posts": list(counts.values())})
    assert without_account_names(terms, posts)["term"].to_pylist() == ["coffee", "github", "rain"]
