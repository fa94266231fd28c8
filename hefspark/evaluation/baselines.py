"""The rivals of the paper's section 4.3, and logistic regression. None of them sees the corpus."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from hefspark.aspects.folds import deal_folds
from hefspark.evaluation.labeled_lda import post_distributions, term_distributions
from hefspark.evaluation.measures import js_divergence
from hefspark.evaluation.svm import svm_probabilities
from hefspark.model.columns import smooth

_STRENGTHS = (0.3, 1, 3, 10, 30, 100, 300)  # C of logistic regression
_TUNING_FOLDS = 5


class TrainingPosts(NamedTuple):
    """What a baseline learns from. Arrays are (posts, aspects) unless stated."""

    features: Any  # (posts, features): sparse term counts, or an encoder's vectors
    weights: np.ndarray  # as `Labels.training_weights` gives them
    targets: np.ndarray  # for tuning
    smoothing: float  # the share of equation 9's constant in the targets
    groups: np.ndarray  # (posts,) equal for copies of one post
    seed: int

    def subset(self, rows: np.ndarray) -> "TrainingPosts":
        by_post = ("features", "weights", "targets", "groups")
        return self._replace(**{name: getattr(self, name)[rows] for name in by_post})


def prior(weights: np.ndarray) -> np.ndarray:
    """(aspects,) each one's share of the training set."""
    return weights.sum(axis=0) / weights.sum()


def predict_baseline(name: str, training: TrainingPosts, test: Any) -> np.ndarray:
    """Train, and give (test posts, aspects) shares; a row of NaN for a post with no known term."""
    training = training.subset(np.flatnonzero(training.weights.any(axis=1)))
    if name in ("uniform", "prior"):
        weights = training.weights if name == "prior" else np.ones_like(training.weights)
        return np.tile(prior(weights), (test.shape[0], 1))
    if name == "encoder_logistic":
        return _tuned_logistic(training, test)
    terms = np.unique(training.features.indices)
    test = test[:, terms]
    known = np.diff(test.indptr) > 0
    shares = np.full((len(known), training.weights.shape[1]), np.nan)
    if known.any():
        training = training._replace(features=training.features[:, terms])
        shares[known] = _ON_TERMS[name](training, test[known])
    return shares


def _classify(
    training: TrainingPosts, test: Any, classifier: Callable[..., np.ndarray]
) -> np.ndarray:
    """A post with several labels is an example of each. An aspect with no example gets 0."""
    rows, aspects = np.nonzero(training.weights)
    seen, classes = np.unique(aspects, return_inverse=True)
    shares = np.zeros((test.shape[0], training.weights.shape[1]))
    examples = (training.features[rows], classes, training.weights[rows, aspects])
    with warnings.catch_warnings():
        # With few labels, scikit-learn suspects that the classes are really numbers.
        warnings.filterwarnings("ignore", "The number of unique classes")
        shares[:, seen] = classifier(*examples, test) if len(seen) > 1 else 1
    return shares


def _predict_with(estimator: Any, training: TrainingPosts, test: Any) -> np.ndarray:
    return _classify(training, test, lambda x, y, w, new: estimator.fit(x, y, w).predict_proba(new))


def _naive_bayes(training: TrainingPosts, test: Any) -> np.ndarray:
    return _predict_with(MultinomialNB(), training, test)


def _svm(training: TrainingPosts, test: Any) -> np.ndarray:
    return _classify(
        training, test, lambda x, y, w, new: svm_probabilities(x, y, w, new, training.seed)
    )


def _labeled_lda(training: TrainingPosts, test: Any) -> np.ndarray:
    allowed = training.weights > 0
    terms = term_distributions(training.features, allowed)
    return post_distributions(test, terms * allowed.any(axis=0))


def _logistic(training: TrainingPosts, test: Any) -> np.ndarray:
    tfidf = TfidfTransformer(sublinear_tf=True).fit(training.features)
    training = training._replace(features=tfidf.transform(training.features))
    return _tuned_logistic(training, tfidf.transform(test))


def _tuned_logistic(training: TrainingPosts, test: Any) -> np.ndarray:
    """C rises for as long as it lowers the JS divergence on a fifth of the training posts."""

    def predict(strength: float, part: TrainingPosts, posts: Any) -> np.ndarray:
        return _predict_with(LogisticRegression(C=strength, max_iter=2000), part, posts)

    held = (
        deal_folds(training.groups, training.targets.argmax(axis=1), _TUNING_FOLDS, training.seed)
        == 0
    )
    best, least_error = _STRENGTHS[0], np.inf
    for strength in () if held.all() else _STRENGTHS:
        predicted = predict(strength, training.subset(~held), training.features[held])
        error = js_divergence(smooth(predicted, training.smoothing), training.targets[held]).mean()
        if error >= least_error:
            break
        best, least_error = strength, error
    return predict(best, training, test)


_ON_TERMS = {
    "naive_bayes": _naive_bayes,
    "svm": _svm,
    "labeled_lda": _labeled_lda,
    "logistic": _logistic,
}
BASELINES = ("uniform", "prior", *_ON_TERMS, "encoder_logistic")
