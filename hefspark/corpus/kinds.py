"""Each post's `kind`: original, reply, retweet or automatic.

A post is automatic if an app that writes posts sent it, or if it follows a template: a check-in's,
or one that the corpus repeats. docs/methods/kinds.md gives the reasons and the precision.
"""

from collections.abc import Collection
from importlib import resources

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from hefspark.spark.sample import is_drawn

_LINK_OR_NUMBER = r"https?://\S+|\d+"
_TWO_NUMBERS = r"\d\D+\d"
_CHECK_IN = r"^I'm at .+ https?://|\(@ .+\).* https?://|://(?:4sq\.com|(?:www\.)?swarmapp\.com)/"
_READ_CHARACTERS = 200
_OPENING_BYTES = 24  # as many Latin letters, or eight Japanese ones
_REPEATS_BY_ONE_AUTHOR = 10
_REPEATS_BY_ALL, _SHARE_OF_ALL = 20, 0.001
_SAMPLED_POSTS, _LEAST_SAMPLED_SHARE = 200_000, 0.05
_MAX_TEMPLATES = 10_000


def with_kind(posts: DataFrame, templates: Collection[int] = ()) -> DataFrame:
    """`posts` with `kind`, from whichever of `text`, `client`, `is_retweet`, `is_reply` it has."""

    def flag(name: str) -> Column:
        return F.col(name) if name in posts.columns else F.lit(False)

    is_automatic = F.lit(False)
    if "client" in posts.columns:
        posts = posts.withColumn("_client", F.lower("client"))
        is_automatic |= _is_automatic_client()
    if "text" in posts.columns:
        is_automatic |= F.col("text").contains("://") & _start().rlike(_CHECK_IN)
    if templates:
        # As SQL, because `isin` makes a call to the JVM for each value.
        posts = posts.withColumn("kind", F.xxhash64(_skeleton()))
        is_automatic |= F.expr(f"kind IN ({', '.join(f'{number}L' for number in templates)})")
    kind = F.when(flag("is_retweet"), "retweet").when(is_automatic, "automatic")
    kind = kind.when(flag("is_reply"), "reply").otherwise("original")
    return posts.withColumn("kind", kind).drop("_client")


def find_templates(posts: DataFrame, post_count: int) -> list[int]:
    """Run a Spark job to find the hashes of the skeletons that an author or the corpus repeats.

    There are none if they would take over half of the posts: such a corpus is about its templates.
    """
    if post_count < 2 * _REPEATS_BY_ONE_AUTHOR:
        return []
    share = min(1, max(_SAMPLED_POSTS / post_count, _LEAST_SAMPLED_SHARE))
    sampled = posts.where(is_drawn(share, 0) & ~F.col("is_retweet"))
    by_author = sampled.groupBy(_skeleton().alias("skeleton"), "user_id").count()
    by_one = F.max(F.when(F.col("user_id").isNotNull(), F.col("count")))
    counted = by_author.groupBy("skeleton").agg(F.sum("count").alias("all"), by_one.alias("one"))
    least_by_all = max(_REPEATS_BY_ALL, _SHARE_OF_ALL * share * post_count)
    is_repeated = (F.col("one") >= _REPEATS_BY_ONE_AUTHOR) | (F.col("all") >= least_by_all)
    found = counted.where(is_repeated & (F.length("skeleton") >= _OPENING_BYTES))
    commonest = found.orderBy(F.desc("all"), "skeleton").select(F.xxhash64("skeleton"), "all")
    counts = {row[0]: row[1] for row in commonest.take(_MAX_TEMPLATES)}
    return [] if 2 * sum(counts.values()) > share * post_count else list(counts)


def _skeleton() -> Column:
    """The bytes that a template would keep of a post, or null if it shows no sign of one.

    Of a post with a link that is its opening, as a title or a place follows. Of one with a
    hashtag or two numbers it is the whole. Links and numbers are left out.
    """
    start = _start()
    fixed = F.trim(F.regexp_replace(start, _LINK_OR_NUMBER, "")).cast("binary")
    has_link, has_sign = start.contains("://"), start.contains("#") | start.rlike(_TWO_NUMBERS)
    kept = F.substr(fixed, F.lit(1), F.when(has_link, _OPENING_BYTES).otherwise(1 << 16))
    return F.when(~start.startswith("@") & (has_link | has_sign), kept)


def _start() -> Column:
    return F.substring("text", 1, _READ_CHARACTERS)


def _is_automatic_client() -> Column:
    """As SQL that looks for plain text, which is several times as fast as one long pattern."""
    listed = (resources.files(__package__) / "automatic_clients.txt").read_text("utf-8")
    names = [name for line in listed.splitlines() if line[:1] != "#" for name in line.split(", ")]
    tests = [f"_client LIKE '{name.replace('*', '%')}'" for name in names if name]
    tests.append("contains(_client, 'bot') AND _client RLIKE '(?<!tweet)bots?(?![a-z])'")
    return F.expr(" OR ".join(tests))
