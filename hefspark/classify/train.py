"""Examples to tested classifiers. Validation chooses; the test posts only measure."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hefspark.classify import bert
from hefspark.classify.classifier import Classifier
from hefspark.classify.examples import Examples
from hefspark.classify.features import Counts, count_all
from hefspark.classify.learners import LEARNERS
from hefspark.classify.scorers import Arrays
from hefspark.classify.search import Candidate, Training, fit_chosen, search, validated
from hefspark.classify.splits import TEST, searched_rows, split
from hefspark.classify.texts import Texts
from hefspark.settings import Settings
from hefspark.settings.classify import BERT
from hefspark.spark.executors import Spread
from hefspark.spark.progress import step
from hefspark.text.mask import as_text_array
from hefspark.text.tokenizer import TokenizerSpec

_LEAST_POSTS_OF_A_LANGUAGE = 3


class Tested(NamedTuple):
    candidate: Candidate
    classifier: Classifier
    probabilities: np.ndarray  # (test posts, labels)
    seconds: float  # of the last fit


@dataclass(frozen=True)
class Trained:
    examples: Examples
    folds: np.ndarray  # (posts,) with TEST for the test posts
    searched_posts: int
    counts: Counts  # of the training posts
    candidates: list[Candidate]
    methods: list[Tested]

    @property
    def best(self) -> Tested:
        return max(self.methods, key=lambda tested: tested.candidate.f1)


def train_methods(
    examples: Examples, tokenizer: TokenizerSpec, settings: Settings, spread: Spread
) -> Trained:
    """Choose each method's parameters by validation, fit it, and predict the test posts."""
    options, multi_label = settings.classify, examples.multi_label
    folds = split(examples, options.folds, settings.seed)
    is_test, texts = folds == TEST, as_text_array(post.text for post in examples.posts)
    seen, unseen = (Texts(texts.filter(rows), tokenizer) for rows in (~is_test, is_test))
    methods = [method for method in options.chosen_methods if method in LEARNERS]
    counts = count_all(seen, ["terms", *(s for m in methods for s in LEARNERS[m].feature_sets)])
    targets = examples.targets[~is_test]
    training = Training(counts, targets, folds[~is_test], multi_label, settings.seed)
    searched = searched_rows(targets, training.folds, options.search_posts, settings.seed)
    candidates: list[Candidate] = []
    fitted: list[tuple[Candidate, Arrays, float]] = []
    if methods:
        candidates = search(training.only(searched), methods, spread)
        best_first = sorted(candidates, key=lambda candidate: -candidate.f1)
        chosen = [next(c for c in best_first if c.method == method) for method in methods]
        models = spread("Fitting", fit_chosen, training, chosen)
        fitted = [(one, model, took) for one, (model, took) in zip(chosen, models, strict=True)]
    if BERT in options.chosen_methods:
        fitted.append(_bert(seen, training, settings))
        candidates.append(fitted[-1][0])
    by_language = Counter(seen.language.to_pylist())
    languages = sorted(name for name, n in by_language.items() if n >= _LEAST_POSTS_OF_A_LANGUAGE)
    tested = []
    with step("Testing"):
        for candidate, arrays, seconds in fitted:
            about = (candidate.method, candidate.feature_set, examples.labels, languages)
            classifier = Classifier(*about, tokenizer, candidate.calibration, arrays)
            tested.append(Tested(candidate, classifier, classifier.probabilities(unseen), seconds))
    return Trained(examples, folds, len(searched), counts, candidates, tested)


def _bert(seen: Texts, training: Training, settings: Settings) -> tuple[Candidate, Arrays, float]:
    """One fine-tuning, validated on the first fold: five of them would cost too much."""
    started, held, multi_label = time.monotonic(), training.folds == 0, training.multi_label
    texts, held_texts = (seen.cleaned.filter(rows).to_pylist() for rows in (~held, held))
    arrays = bert.fine_tune(texts, training.targets[~held], multi_label, settings)
    seconds, scores = time.monotonic() - started, bert.open_bert(arrays)(held_texts)
    found = validated(scores, training.targets[held], training.folds[held], multi_label)
    return Candidate(BERT, None, "epochs", settings.classify.epochs, *found), arrays, seconds
