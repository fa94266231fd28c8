"""Settings for tokenizing, topics and the aspect model. None means: follow the corpus's size."""

from typing import Literal

from hefspark.settings.section import Flag, Section, setting


class TextSettings(Section):
    dictionary: str = setting(
        "ipadic",
        "MeCab's dictionary: `ipadic`, `unidic-lite` (the `unidic` extra), `unidic`, or the folder "
        "of a compiled UTF-8 dictionary in either layout.",
    )
    user_dictionary: str | None = setting(None, "A compiled `.dic` file to add to the dictionary.")
    stop_words: str | None = setting(
        None, "A file of words to ignore, one a line. Give Japanese words in their base form."
    )
    default_stop_words: bool = setting(True, "Whether the built-in stop words are ignored too.")


class TopicSettings(Section):
    engine: Literal["gibbs", "mllib"] = setting(
        "gibbs", "The LDA engine: hefspark's own Gibbs sampler, or Spark MLlib.", Flag("--engine")
    )
    count: int | None = setting(
        None,
        "Train one LDA of this many topics and nothing else. The default trains several, sized to "
        "the corpus, and is more accurate.",
        Flag("--topics", "K"),
        ge=2,
        le=10_000,
    )
    iterations: int | None = setting(
        None,
        "The number of Gibbs sweeps, EM steps or online batches. The default is 60, or 100 for a "
        "single Gibbs run and 50 for MLlib.",
        Flag("--iterations", "N"),
        ge=1,
    )
    alpha: float | None = setting(
        None, "The Dirichlet parameter of each topic. The default is 5 over their number.", gt=0
    )
    beta: float | None = setting(
        None, "The Dirichlet parameter of each term. The default is 0.1, or 0.15 for MLlib.", gt=0
    )
    min_posts: int | None = setting(
        None, "A term must occur in this many posts. The default is 1 to 5, by their number.", ge=1
    )
    max_terms: int = setting(200_000, "The vocabulary holds at most this many terms.", ge=2)
    pooling: bool = setting(True, "Whether short posts that belong together train as one document.")
    pool_tokens: int | None = setting(
        None,
        "The number of terms that fill a pool. The default is 30, or 250 for MLlib.",
        ge=2,
        le=250,
    )
    max_posts: int = setting(2_000_000, "Past this many posts, topics train on a sample.", ge=100)
    partitions: int | None = setting(
        None, "The partitions of each LDA run. The default follows the corpus and the cores.", ge=1
    )
    checkpoint_seconds: float = setting(
        60, "The time between the Gibbs engine's checkpoints.", ge=0
    )


class MllibSettings(Section):
    optimizer: Literal["em", "online"] = setting("em", "MLlib trains by EM or by online batches.")
    batch_documents: int = setting(1000, "The number of documents in an online batch.", ge=1)
    learning_offset: float = setting(1.0, "A larger offset makes early batches count less.", gt=0)
    learning_decay: float = setting(
        0.51, "A larger decay makes late batches count less.", gt=0.5, le=1
    )
    checkpoint_interval: int = setting(10, "The number of EM steps between checkpoints.", ge=1)


class FitSettings(Section):
    method: Literal["calibrated", "paper"] = setting(
        "calibrated", "The method. `paper` is the published one, as printed.", Flag("--method")
    )
    encoder: str | None = setting(
        None,
        "A sentence encoder to add, by its Hugging Face name or folder.",
        Flag("--encoder", "NAME"),
    )
    starter: Literal["auto", "add", "off"] = setting(
        "auto",
        "With `auto`, the starter model is used if you give no labels or keywords, or labels of "
        "the life aspects. `add` puts your aspects beside the life aspects. `off` never uses it.",
        Flag("--starter"),
    )
    other: bool = setting(
        True,
        "Whether keywords get an aspect Other, for posts about none of their aspects. The flag "
        "turns it off.",
        Flag("--no-other"),
    )
    penalty: float | None = setting(
        None,
        "The L2 penalty of the calibration. By default, held-out labels choose it.",
        gt=0,
    )
    training_set: Literal["ranked", "multi", "single"] = setting(
        "ranked",
        "What a post teaches: its ranked aspects, every first choice, or the majority's first "
        "choice. The `paper` method reads `ranked` as `multi`.",
    )
    min_group_share: float = setting(
        0.05, "The least share of the topics on each side of the t-test's cut.", ge=0, le=0.5
    )
