"""From keywords to labelled posts: keywords label the corpus, and a model spreads the labels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from hefspark.aspects.aspect_file import OTHER, Aspect
from hefspark.aspects.associations import normalized
from hefspark.aspects.calibration import Examples, TermFeatures, calibrate
from hefspark.aspects.features import Vocabulary
from hefspark.errors import LabelError, StoredFormatError
from hefspark.model.term_tables import TermTables, count_terms, rows_of
from hefspark.text.keywords import Keywords
from hefspark.text.language import SUPPORTED
from hefspark.text.other_languages import other_terms
from hefspark.text.tokenizer import open_tokenizer
from hefspark.topics.model import TopicModel

_POSTS_AN_ASPECT, _POSTS_WITHOUT, _MOST_POSTS = 1000, 6000, 20_000
_KEYWORD_RECALL = 0.4  # a guess at the share of an aspect's posts that hold one of its keywords
_TOTAL_WEIGHT = 1000.0  # the posts count as at most so many labels
_WEIGHT_BESIDE_LABELS, _RARE_POWER = 0.3, 0.25
_HIDDEN_SHARE = 0.7  # of a post's weight, which goes to its copy without the keywords
_EVIDENCE, _LIKENESS, _USUAL_COSINE = 0.2, 9.0, 0.25
_PENALTY, _STEPS, _ROUNDS, _SHARPEN = 1.5, 15, 3, 2.0
_LEAST_PART = 0.6  # of a keyword's letters that its terms must have
_SHOWN_TERMS, _LEAST_POSTS_A_TERM, _POSTS_OF_DOUBT, _LEAST_GAIN = 12, 3, 5, 0.15


class KeywordReport(NamedTuple):
    aspect: str
    posts: int  # of the corpus's sample that hold a keyword
    terms_taken_on: list[str]
    never_found: list[str]


class KeywordLabels(NamedTuple):
    aspects: list[str]  # the columns of the examples' shares
    examples: Examples
    reports: list[KeywordReport]

    def beside(
        self, labelled: Examples, aspects: Sequence[str], learn: Callable[[Examples], TermTables]
    ) -> Examples:
        """The labelled examples, then these, over all of a model's aspects.

        What the keywords leave to Other may belong to an aspect that only the labels have. A first
        model, learned from the labels, then shares it out.
        """
        shares = np.zeros((len(self.examples.shares), len(aspects)))
        shares[:, [aspects.index(name) for name in self.aspects]] = self.examples.shares
        embeddings = np.zeros((len(shares), labelled.embeddings.shape[1]), np.float32)
        weights = self.examples.weights * (_WEIGHT_BESIDE_LABELS if len(labelled.shares) else 1)
        own = self.examples._replace(embeddings=embeddings, shares=shares, weights=weights)
        is_open = np.array([name not in self.aspects or name == OTHER for name in aspects])
        if OTHER in self.aspects and is_open.sum() > 1:
            other, taught = aspects.index(OTHER), labelled
            if not labelled.shares[:, other].any():  # then Other weighs as much as the others do
                rest = weights * shares[:, other]
                rest *= labelled.weights.sum() / (is_open.sum() - 1) / rest.sum()
                as_other = np.eye(len(aspects))[np.full(len(shares), other)]
                taught = labelled.followed_by(own._replace(shares=as_other, weights=rest))
            guessed = learn(taught).shares(own.present, own.language.argmax(axis=1))
            shared_out = shares[:, [other]] * normalized(guessed * is_open)
            own = own._replace(shares=shares * ~is_open + shared_out)
        return labelled.followed_by(own)


def keyword_terms(described: Sequence[Aspect], topics: TopicModel) -> pa.Array:
    """The terms of all keywords and descriptions, which the model must know."""
    texts = [text for aspect in described for text in (*aspect.keywords, aspect.description)]
    return open_tokenizer(topics.tokenizer)(texts).terms.flatten()


def label_by_keywords(
    topics: TopicModel,
    vocabulary: Vocabulary,
    features: TermFeatures,
    described: Sequence[Aspect],
    languages: Sequence[str],
    with_other: bool,
) -> KeywordLabels:
    """Label the sample of the corpus that the topics hold.

    The first model sees the posts that have a keyword, with the keywords hidden so that it learns
    from their other words. Each round then labels the remaining posts, and learns from those too.
    """
    if topics.sample is None or topics.sample_languages is None:
        raise StoredFormatError(
            "These topics hold no sample of posts. Run `hefspark topics` again."
        )
    numbers = rows_of(pa.array(topics.sample_languages), pa.array(languages))
    usable = (numbers >= 0) & (np.diff(topics.sample.indptr) > 0)
    sample, numbers = topics.sample[usable], numbers[usable]
    sample.resize(len(numbers), len(vocabulary.terms))
    named = [aspect for aspect in described if aspect.keywords or aspect.description]
    if with_other and all(aspect.name != OTHER for aspect in named):
        named.append(Aspect(OTHER))
    matches = [_match(aspect, topics, vocabulary, sample, languages) for aspect in named]
    has_keyword = np.column_stack([match.posts for match in matches])
    if not has_keyword.any():
        raise LabelError(
            "No keyword occurs in the corpus. Give words that its posts use, in their language."
        )
    rows, stands_for = _draw(has_keyword)
    is_keyword = np.any([match.terms for match in matches], axis=0)
    other = [aspect.name for aspect in named].index(OTHER) if with_other else None
    posts = _Posts(
        sample[rows],
        numbers[rows],
        has_keyword[rows],
        stands_for,
        is_keyword,
        matches,
        len(languages),
    )
    evidence = _likeness_evidence(features.dense, matches)
    tables = start = TermTables.of_evidence(evidence, vocabulary.idf, len(languages))
    shares = normalized(posts.has_keyword)
    is_open = ~posts.has_keyword.any(axis=1)
    if other is not None:
        shares[is_open, other] = 1
    # Until the others are labelled, a post with a keyword stands for its like that have none.
    weights = stands_for * np.where(is_open, other is not None, 1 / _KEYWORD_RECALL)
    for _ in range(_ROUNDS):
        tables = calibrate(
            posts.examples(shares, weights), features, start, _PENALTY, steps=_STEPS
        ).tables
        guessed = tables.shares(posts.present[is_open], posts.language[is_open])
        shares[is_open] = normalized(guessed**_SHARPEN)
        weights = stands_for
    reports = [
        KeywordReport(
            aspect.name,
            int(match.posts.sum()),
            _taken_on(posts, shares[:, at] * stands_for, vocabulary.terms),
            match.never_found,
        )
        for at, (aspect, match) in enumerate(zip(named, matches, strict=True))
        if aspect.keywords or aspect.description
    ]
    return KeywordLabels(
        [aspect.name for aspect in named], posts.examples(shares, weights), reports
    )


class _Match(NamedTuple):
    posts: np.ndarray  # (posts,) whether each has one of the aspect's keywords
    terms: np.ndarray  # (terms,) whether each is a keyword, or part of one
    rows: sparse.csr_array  # (keywords and description, terms) each as a post of its own
    never_found: list[str]


class _Posts(NamedTuple):
    present: sparse.csr_array
    language: np.ndarray
    has_keyword: np.ndarray  # (posts, aspects)
    stands_for: np.ndarray  # the number of the sample's posts that each was drawn from
    is_keyword: np.ndarray  # (terms,)
    matches: Sequence[_Match]
    language_count: int

    def examples(self, shares: np.ndarray, weights: np.ndarray) -> Examples:
        """The posts, those with keywords again with them hidden, and each keyword by itself."""
        weights = weights * (shares @ (weights @ shares + 1) ** -_RARE_POWER)
        weights = weights * min(_TOTAL_WEIGHT, len(weights)) / weights.sum()
        hidden = self.present @ sparse.diags_array((~self.is_keyword).astype(np.float32))
        hidden.eliminate_zeros()
        again = np.flatnonzero(self.has_keyword.any(axis=1) & (np.diff(hidden.indptr) > 0))
        shown = weights.copy()
        shown[again] *= 1 - _HIDDEN_SHARE
        alone = np.repeat(np.arange(len(self.matches)), [m.rows.shape[0] for m in self.matches])
        parts = [self.present, hidden[again], *(match.rows for match in self.matches)]
        language = np.concatenate([self.language, self.language[again], 0 * alone])
        return Examples(
            sparse.vstack(parts, format="csr", dtype=np.float32),
            np.eye(self.language_count, dtype=np.float32)[language],
            np.zeros((len(language), 0), np.float32),
            np.vstack([shares, shares[again], np.eye(len(self.matches))[alone]]),
            np.concatenate([shown, _HIDDEN_SHARE * weights[again], np.ones(len(alone))]),
        )


def _match(
    aspect: Aspect,
    topics: TopicModel,
    vocabulary: Vocabulary,
    sample: sparse.csr_array,
    languages: Sequence[str],
) -> _Match:
    """A post has a keyword if one of its terms matches, or if it has every term of a phrase.

    An aspect with only a description takes the description's terms as its keywords.
    """
    tokenizer = open_tokenizer(topics.tokenizer)
    keywords = list(aspect.keywords or tokenizer([aspect.description]).terms.flatten().to_pylist())
    parts = tokenizer([*keywords, aspect.description]).terms
    rows = count_terms(parts, vocabulary.terms).sign()
    matching = np.zeros((len(vocabulary.terms), len(keywords)), bool)
    if keywords:
        matching[: len(topics.terms)] = Keywords(keywords).each_in(topics.terms)
    found = np.zeros((sample.shape[0], len(keywords)), bool)
    for at, keyword in enumerate(keywords):
        found[:, at] = sample @ matching[:, at] > 0
        # One word does not show its language, so it is read in each.
        readings = [
            parts[at].as_py(),
            *(
                other_terms(keyword, name, frozenset())
                for name in languages
                if name not in SUPPORTED
            ),
        ]
        for terms in readings * (not keyword.startswith("#")):
            numbers = np.unique(rows_of(pa.array(terms, pa.string()), vocabulary.terms))
            # Terms that are only a small part of it, as "job" is of "on the job", will not do.
            is_whole = len("".join(terms)) >= _LEAST_PART * len(keyword.replace(" ", ""))
            if is_whole and len(numbers) >= min(2, len(keyword.split())) and numbers.min() >= 0:
                found[:, at] |= sample[:, numbers].sum(axis=1) == len(numbers)
                matching[numbers, at] |= len(numbers) == 1
    is_in_corpus = found.sum(axis=0) + matching[: len(topics.terms)].sum(axis=0) > 0
    missing = [
        word for word, is_found in zip(aspect.keywords, is_in_corpus, strict=False) if not is_found
    ]
    return _Match(
        found.sum(axis=1) > 0, matching.sum(axis=1) > 0, rows[np.diff(rows.indptr) > 0], missing
    )


def _likeness_evidence(vectors: np.ndarray, matches: Sequence[_Match]) -> np.ndarray:
    """(terms, aspects) evidence that grows with a term's likeness to an aspect's keywords.

    Other, having none, is as like every term as a loosely related keyword would be.
    """
    lengths = np.linalg.norm(vectors, axis=1).clip(1)
    centres = np.array(
        [(match.rows.sum(axis=0) / lengths) @ vectors for match in matches], np.float32
    )
    centres /= np.linalg.norm(centres, axis=1, keepdims=True).clip(1e-6)
    cosines = np.where(centres.any(axis=1), vectors @ centres.T / lengths[:, None], _USUAL_COSINE)
    return _EVIDENCE * np.exp(_LIKENESS * (cosines - _USUAL_COSINE / 2))


def _draw(has_keyword: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some posts of each aspect and some with no keyword, and how many posts each stands for."""
    counts = has_keyword.sum(axis=0)
    rarest = np.where(has_keyword, counts, np.inf).argmin(axis=1)
    groups = np.where(has_keyword.any(axis=1), rarest, -1)
    an_aspect = min(_POSTS_AN_ASPECT, _MOST_POSTS // len(counts))
    rows, stands_for = [], []
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        every = -(-len(members) // (an_aspect if group >= 0 else _POSTS_WITHOUT))
        rows.append(members[::every])
        stands_for.append(np.full(len(rows[-1]), float(every)))
    return np.concatenate(rows), np.concatenate(stands_for)


def _taken_on(posts: _Posts, in_aspect: np.ndarray, terms: pa.Array) -> list[str]:
    """The terms besides keywords that are common in the aspect's posts and rare in the others."""
    inside, everywhere = in_aspect @ posts.present, posts.stands_for @ posts.present
    gain = inside / (everywhere + _POSTS_OF_DOUBT) - in_aspect.sum() / posts.stands_for.sum()
    strength = (
        gain
        * np.log1p(inside)
        * (posts.present.sum(axis=0) >= _LEAST_POSTS_A_TERM)
        * ~posts.is_keyword
    )
    best = np.argsort(-strength, kind="stable")[:_SHOWN_TERMS]
    return list(terms.take(best[(strength[best] > 0) & (gain[best] > _LEAST_GAIN)]).to_pylist())
