"""All that a task of the cross-validation needs, and the task itself. It runs on executors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from hefspark.aspects.associations import Associations
from hefspark.aspects.fit import Fitted, fit_model
from hefspark.aspects.labels import Labels
from hefspark.evaluation.baselines import BASELINES, TrainingPosts, predict_baseline, prior
from hefspark.evaluation.embeddings import Embeddings
from hefspark.evaluation.folds import Split
from hefspark.evaluation.results import Predicted
from hefspark.evaluation.variants import Variant
from hefspark.model.encoder import encode
from hefspark.settings.model import FitSettings
from hefspark.text.mask import as_text_array
from hefspark.topics.model import TopicModel

Task = tuple[Variant, str | None]
"""A variant and the fold to predict. With no fold, it gives the associations of all the labels."""


@dataclass(frozen=True)
class Experiment:
    topics: TopicModel
    compared_topics: TopicModel | None  # one LDA run for each topic count
    labels: Labels
    counts: sparse.csr_array  # (posts, terms of the labelled posts)
    cleaned: list[str]  # the posts as an encoder reads them
    groups: np.ndarray  # (posts,) equal for copies of one post
    splits: dict[str, Split]  # by fold
    embeddings: Embeddings | None
    settings: FitSettings
    seed: int

    def run(self, task: Task) -> Predicted | Associations:
        variant, fold = task
        if fold is None:
            return self._fit(variant, self.labels).associations[0]
        train, test = self.splits[fold]
        seen = self.labels.subset(train)
        weights = seen.training_weights(variant.training_set)
        if variant.method in BASELINES:
            features = self._features(variant.method)
            targets = (seen.targets(), seen.smoothing())
            posts = TrainingPosts(features[train], weights, *targets, self.groups[train], self.seed)
            shares = predict_baseline(variant.method, posts, features[test])
        else:
            model = self._fit(variant, seen).model
            texts = as_text_array(self.labels.subset(test).texts)
            if model.encoder and self.embeddings:
                shares = self.embeddings.predict(model, texts)
            else:
                shares = model.predict(texts).shares
        return Predicted.filled(shares, prior(weights))

    def _features(self, baseline: str) -> Any:
        if baseline == "encoder_logistic" and self.embeddings:
            return self.embeddings.look_up(self.embeddings.name, self.cleaned)
        return self.counts

    def _fit(self, variant: Variant, labels: Labels) -> Fitted:
        topics = self.topics
        if variant.topic_count and self.compared_topics:
            runs = {run.spec.topic_count: run for run in self.compared_topics.runs}
            topics = replace(self.compared_topics, runs=(runs[variant.topic_count],))
        embed = self.embeddings.look_up if self.embeddings else encode
        settings = variant.fit_settings(self.settings)
        return fit_model(topics, labels, settings, selection=variant.selection, embed=embed)
