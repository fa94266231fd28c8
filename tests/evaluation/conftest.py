import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer
from hefspark.topics.model import LdaRun, TopicModel
from hefspark.topics.plan import LdaSpec

WORDS = {
    "Food": ["noodle", "bread", "cheese", "dinner", "soup", "salad"],
    "Sky": ["rain", "cloud", "thunder", "snow", "storm", "fog"],
    "Trip": ["train", "ticket", "airport", "luggage", "ferry", "hotel"],
}


@pytest.fixture(scope="session")
def planted_labels():
    """Sixty posts with three words of their aspect, and one of the aspect that is ranked second."""
    random, aspects, by_text = np.random.default_rng(0), tuple(WORDS), {}
    while len(by_text) < 60:
        first, second = (aspects[at] for at in random.permutation(3)[:2])
        words = [*random.choice(WORDS[first], 3, replace=False), random.choice(WORDS[second])]
        text = "We had the {} and the {} with some {} after the {}".format(*words)
        by_text[text] = [Choice("a", first), Choice("a", second, 2), Choice("b", first)]
    posts = [LabelledPost(text, f"p{at}", at + 2) for at, text in enumerate(by_text)]
    return Labels("planted.csv", aspects, posts, list(by_text.values()))


@pytest.fixture(scope="session")
def planted_topics():
    """Two topics for each aspect's words."""
    spec = TokenizerSpec.create()
    sentences = [f"It is all about the {word}" for words in WORDS.values() for word in words]
    terms = pa.array([row[-1] for row in open_tokenizer(spec)(sentences).terms.to_pylist()])
    counts = sparse.csr_array(np.kron(np.eye(6), np.full((3, 1), 50)).astype(np.int32))
    run = LdaRun(LdaSpec(6, 0.1, 0.1, 1), counts)
    return TopicModel("t", terms, np.full(18, 50), 300, (run,), np.zeros((18, 0)), spec, "")
