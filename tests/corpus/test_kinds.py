from hefspark.corpus.kinds import find_templates, with_kind

SCHEMA = "text string, user_id string, client string, is_retweet boolean, is_reply boolean"
LINK = "https://example.com/"


def frame(spark, rows):
    return spark.createDataFrame(rows, SCHEMA).coalesce(1).selectExpr("*", "text AS id")


def test_kinds_come_from_flags_clients_and_templates(spark):
    def posts(kind, text, count=1, user="ann", client=None, is_retweet=False, is_reply=False):
        return [
            (
                (
                    text.format(n=n, title="abcdefghij"[n % 10] * 5),
                    user.format(n=n),
                    client,
                    is_retweet,
                    is_reply,
                ),
                kind,
            )
            for n in range(count)
        ]

    cases = [
        *posts("original", "Good morning everybody, up early again", 60),
        *posts("original", "Lunch", client="Tweetbot for iOS"),
        *posts("reply", "@bob Thank you so much for this one " + LINK, 12, is_reply=True),
        *posts("retweet", "RT @bob: Lunch", client="IFTTT", is_retweet=True),
        *posts("automatic", "Lunch", client="はてなブックマーク"),
        *posts("automatic", "@bob hello", client="twittbot.net", is_reply=True),
        *posts("automatic", "Noodles! (@ Harbour Cafe) " + LINK),
        *posts("automatic", "ブログを更新しました: {title} " + LINK + "{n}", 10),
        *posts("automatic", "Steps walked today: {n}00, or {n}.5 km in all", 10),
        *posts("automatic", "My score in today's puzzle is {n} " + LINK, 20, user="user{n}"),
        *posts("original", "Look at what I have just baked: {title} " + LINK, 9),
        *posts("original", "Happy birthday to my dear {title} " + LINK, 15, user="user{n}"),
    ]
    posts = frame(spark, [row for row, _ in cases])
    found = with_kind(posts, find_templates(posts, len(cases)))
    assert found.columns == [*posts.columns, "kind"]
    assert [(row.text, row.kind) for row in found.collect()] == [
        (row[0], kind) for row, kind in cases
    ]


def test_a_corpus_that_is_mostly_one_feed_keeps_its_posts(spark):
    rows = [(f"Today's health news: item {n} {LINK}", "ann", None, False, False) for n in range(30)]
    assert find_templates(frame(spark, rows), len(rows)) == []


def test_scores_without_text_or_client_get_kinds_from_their_flags(spark):
    flags = spark.createDataFrame([(True,), (False,)], "is_retweet boolean").coalesce(1)
    assert [row.kind for row in with_kind(flags).collect()] == ["retweet", "original"]
