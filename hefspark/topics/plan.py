"""What to train for a corpus of a given size."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hefspark.settings.model import TopicSettings

_ALPHA_SUM = 5  # the paper's 50 outweighs the few tokens of a post
_MAX_TOPICS = 1000
_MAX_MLLIB_TOPICS = 200  # its time and memory grow with the number of topics
_TOKENS_WORTH_A_PARTITION = 2_000_000  # below this, rounds cost more than a core saves
_MAX_TOKENS_A_PARTITION = 10_000_000
_POOLS_A_SAMPLE, _POOLS_A_PARTITION, _POSTS_WORTH_POOLING = 2000, 500, 6
_MAX_TOKENS = 40_000_000  # the sample's limit where posts are long


class _EngineDefaults(NamedTuple):
    beta: float
    iterations: int
    pool_tokens: int
    author_hours: int


# MLlib's EM finds a mode, which on short documents and a weak prior fits the rare terms.
_DEFAULTS = {"gibbs": _EngineDefaults(0.1, 100, 30, 1), "mllib": _EngineDefaults(0.15, 50, 250, 24)}


@dataclass(frozen=True)
class LdaSpec:
    """One LDA run. α and β are the Dirichlet parameters of each topic and each term."""

    topic_count: int
    alpha: float
    beta: float
    iterations: int


@dataclass(frozen=True)
class Plan:
    runs: tuple[LdaSpec, ...]
    word_vectors: bool
    sample_share: float
    min_posts: int
    pool_tokens: int  # 1 leaves each post alone
    author_hours: int  # an author's posts pool within so many
    pool_posts: int | None  # larger pools are split
    partitions: int


def make_plan(settings: TopicSettings, posts: int, tokens: int, cores: int) -> Plan:
    """Size the sample, the LDA runs and the partitions for so many trainable posts and tokens."""
    share = min(1.0, settings.max_posts / posts, _MAX_TOKENS / tokens)
    posts, tokens = round(posts * share), round(tokens * share)
    finest = min(_MAX_TOPICS, max(10, round(1.5 * math.sqrt(posts))))
    if settings.count:
        counts = [settings.count]
    elif settings.engine == "mllib":
        counts = [min(finest, _MAX_MLLIB_TOPICS)]
    else:
        counts = [finest, *[max(5, finest // 5)] * 3]
    usual = _DEFAULTS[settings.engine]
    # Several runs average out each other's noise, so each needs fewer sweeps.
    iterations = settings.iterations or (usual.iterations if len(counts) == 1 else 60)
    runs = tuple(
        LdaSpec(
            count, settings.alpha or _ALPHA_SUM / count, settings.beta or usual.beta, iterations
        )
        for count in counts
    )
    busy = min(math.ceil(cores / len(runs)), math.ceil(tokens / _TOKENS_WORTH_A_PARTITION))
    partitions = settings.partitions or max(busy, math.ceil(tokens / _MAX_TOKENS_A_PARTITION))
    # Pools are drawn and placed whole, so it takes many of them to come out even.
    pools = max(_POOLS_A_SAMPLE * (share < 1), _POOLS_A_PARTITION * (partitions - 1))
    return Plan(
        runs=runs,
        word_vectors=settings.count is None,
        sample_share=share,
        min_posts=settings.min_posts or 1 + sum(posts > size for size in (1e3, 5e4, 1e6, 1.5e6)),
        pool_tokens=(settings.pool_tokens or usual.pool_tokens) if settings.pooling else 1,
        author_hours=usual.author_hours,
        pool_posts=max(_POSTS_WORTH_POOLING, posts // pools) if pools else None,
        partitions=partitions,
    )
