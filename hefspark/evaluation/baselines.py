"""The rivals of the paper's section 4.3, and logistic regression. None of them sees the corpus."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from hefspark.evaluation.folds import deal
from hefspark.evaluation.labeled_lda import post_distributions, term_distributions
from hefspark.evaluation.measures import js_divergence
from hefspark.evaluation.svm import svm_probabilities

_STRENGTHS = (0.3, 1, 3, 10, 30, 100, 300)  # C of logistic regression
_TUNING_FOLDS = 5


class Lesson(NamedTuple):
    """The training posts. Arrays are (posts, aspects) unless stated."""

    features: Any  # (posts, features): sparse term counts, or an encoder's vectors
    weights: np.ndarray  # as `Labels.training_weights` gives them
    targets: np.ndarray  # for tuning
    groups: np.ndarray  # (posts,) equal for repeats of a text
    seed: int

    def subset(self, rows: np.ndarray) -> "Lesson":
        features, weights, targets, groups, seed = self
        return Lesson(features[rows], weights[rows], targets[rows], groups[rows], seed)


def prior(weights: np.ndarray) -> np.ndarray:
    """(aspects,) each one's share of the training set."""
    return weights.sum(axis=0) / weights.sum()


def predict_baseline(name: str, lesson: Lesson, test: Any) -> np.ndarray:
    """(test posts, aspects) distributions; a row of NaN for a post with no term of the lesson."""
    lesson = lesson.subset(np.flatnonzero(lesson.weights.any(axis=1)))
    if name in ("uniform", "prior"):
        weights = lesson.weights if name == "prior" else np.ones_like(lesson.weights)
        return np.tile(prior(weights), (test.shape[0], 1))
    if name == "encoder_logistic":
        return _tuned_logistic(lesson, test)
    terms = np.unique(lesson.features.indices)
    test = test[:, terms]
    known = np.diff(test.indptr) > 0
    shares = np.full((len(known), lesson.weights.shape[1]), np.nan)
    if known.any():
        lesson = lesson._replace(features=lesson.features[:, terms])
        shares[known] = _ON_TERMS[name](lesson, test[known])
    return shares


def _classify(lesson: Lesson, test: Any, classifier: Callable[..., np.ndarray]) -> np.ndarray:
    """A post with several labels is an example of each. An aspect with no example gets 0."""
    rows, aspects = np.nonzero(lesson.weights)
    seen, classes = np.unique(aspects, return_inverse=True)
    shares = np.zeros((test.shape[0], lesson.weights.shape[1]))
    examples = (lesson.features[rows], classes, lesson.weights[rows, aspects])
    with warnings.catch_warnings():
        # With few labels, scikit-learn suspects that the classes are really numbers.
        warnings.filterwarnings("ignore", "The number of unique classes")
        shares[:, seen] = classifier(*examples, test) if len(seen) > 1 else 1
    return shares


def _predict_with(estimator: Any, lesson: Lesson, test: Any) -> np.ndarray:
    return _classify(lesson, test, lambda x, y, w, new: estimator.fit(x, y, w).predict_proba(new))


def _naive_bayes(lesson: Lesson, test: Any) -> np.ndarray:
    return _predict_with(MultinomialNB(), lesson, test)


def _svm(lesson: Lesson, test: Any) -> np.ndarray:
    return _classify(
        lesson, test, lambda x, y, w, new: svm_probabilities(x, y, w, new, lesson.seed)
    )


def _labeled_lda(lesson: Lesson, test: Any) -> np.ndarray:
    allowed = lesson.weights > 0
    terms = term_distributions(lesson.features, allowed)
    return post_distributions(test, terms * allowed.any(axis=0))


def _logistic(lesson: Lesson, test: Any) -> np.ndarray:
    tfidf = TfidfTransformer(sublinear_tf=True).fit(lesson.features)
    lesson = lesson._replace(features=tfidf.transform(lesson.features))
    return _tuned_logistic(lesson, tfidf.transform(test))


def _tuned_logistic(lesson: Lesson, test: Any) -> np.ndarray:
    """C rises for as long as it lowers the JS divergence on a fifth of the training posts."""

    def predict(strength: float, part: Lesson, posts: Any) -> np.ndarray:
        return _predict_with(LogisticRegression(C=strength, max_iter=2000), part, posts)

    held = deal(lesson.groups, lesson.targets.argmax(axis=1), _TUNING_FOLDS, lesson.seed) == 0
    best, least_error = _STRENGTHS[0], np.inf
    for strength in () if held.all() else _STRENGTHS:
        predicted = predict(strength, lesson.subset(~held), lesson.features[held])
        if (error := js_divergence(predicted, lesson.targets[held]).mean()) >= least_error:
            break
        best, least_error = strength, error
    return predict(best, lesson, test)


_ON_TERMS = {
    "naive_bayes": _naive_bayes,
    "svm": _svm,
    "labeled_lda": _labeled_lda,
    "logistic": _logistic,
}
BASELINES = ("uniform", "prior", *_ON_TERMS, "encoder_logistic")
