"""The TF-IDF methods and their grids. Each gives plain arrays, which `scorers` can run."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from hefspark.classify.examples import even_weights
from hefspark.classify.scorers import Arrays

_HIDDEN_UNITS, _BATCH, _LEAST_STEPS, _LEAST_EPOCHS = 64, 128, 200, 5
_TREES, _POSTS_A_TREE = 100, 20_000
_ROUNDS = 100


class Problem(NamedTuple):
    features: sparse.csr_array  # (posts, features)
    targets: np.ndarray  # (posts, labels) of bool
    multi_label: bool
    seed: int

    @property
    def answers(self) -> np.ndarray:
        return self.targets.astype(int) if self.multi_label else self.targets.argmax(axis=1)

    @property
    def weights(self) -> np.ndarray:
        return even_weights(self.targets, self.multi_label)


@dataclass(frozen=True)
class Learner:
    """The grid is every feature set with every value of the one parameter."""

    train: Callable[[Problem, Any], Arrays]
    parameter: str
    values: Sequence[float]
    feature_sets: Sequence[str] = ("terms", "words", "ngrams")
    max_features: int | None = None  # the best by χ², where time grows with their number

    def fit(self, problem: Problem, values: Sequence[float]) -> Iterator[Arrays]:
        """A model for each value."""
        selection = {}
        if self.max_features and problem.features.shape[1] > self.max_features:
            merit = np.nan_to_num(chi2(problem.features, problem.answers)[0])
            columns = np.sort(np.argsort(-merit, kind="stable")[: self.max_features])
            problem = problem._replace(features=problem.features[:, columns])
            selection = {"columns": columns}
        for value in values:
            # Spark gives a task one core. The step limits are meant, so they need no warning.
            with threadpool_limits(1), warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)
                arrays = self.train(problem, value)
            yield arrays | selection


def _layers(*layers: tuple[np.ndarray, np.ndarray]) -> Arrays:
    return {
        f"{name}_{depth}": np.ascontiguousarray(array, np.float32)
        for depth, layer in enumerate(layers)
        for name, array in zip(("weights", "bias"), layer, strict=True)
    }


def _naive_bayes(problem: Problem, alpha: float) -> Arrays:
    model = MultinomialNB(alpha=alpha)
    if not problem.multi_label:
        model.fit(problem.features, problem.answers, problem.weights)
        return _layers((model.feature_log_prob_.T, model.class_log_prior_))
    odds, priors = [], []
    for has_label in problem.targets.T:
        model.fit(problem.features, has_label)
        odds.append(np.diff(model.feature_log_prob_, axis=0)[0])
        priors.append(np.diff(model.class_log_prior_)[0])
    return _layers((np.transpose(odds), np.array(priors)))


def _one_against_rest(problem: Problem, model: Any) -> Arrays:
    features, weights = problem.features.astype(np.float64), problem.weights
    planes = [
        np.append(model.fit(features, has_label, weights).coef_, model.intercept_)
        for has_label in problem.targets.T
    ]
    stacked = np.transpose(planes)
    return _layers((stacked[:-1], stacked[-1]))


def _logistic(problem: Problem, c: float) -> Arrays:
    options = {"solver": "liblinear", "dual": True, "tol": 0.1, "random_state": problem.seed}
    return _one_against_rest(problem, LogisticRegression(C=c, **options))


def _svm(problem: Problem, c: float) -> Arrays:
    return _one_against_rest(problem, LinearSVC(C=c, dual=True, tol=0.1, random_state=problem.seed))


def _neural_network(problem: Problem, alpha: float) -> Arrays:
    posts = len(problem.targets)
    steps = _LEAST_STEPS * (2 if problem.multi_label else 1)
    model = MLPClassifier(
        (_HIDDEN_UNITS,),
        alpha=alpha,
        batch_size=min(_BATCH, posts),
        learning_rate_init=0.005,
        max_iter=max(_LEAST_EPOCHS, steps // -(-posts // _BATCH)),
        random_state=problem.seed,
    ).fit(problem.features, problem.answers)
    hidden, (weights, bias) = zip(model.coefs_, model.intercepts_, strict=True)
    if len(bias) == 1:  # two classes share one output
        weights, bias = weights * [0, 1], bias * [0, 1]
    if not problem.multi_label:  # what even class weights would do
        bias = bias - np.log(problem.targets.mean(axis=0))
    return _layers(hidden, (weights, bias))


def _xgboost(problem: Problem, depth: int) -> Arrays:
    import xgboost

    classes = {"objective": "multi:softprob", "num_class": problem.targets.shape[1]}
    options = {
        **({"objective": "binary:logistic"} if problem.multi_label else classes),
        **{"max_depth": depth, "eta": 0.4, "max_bin": 8, "min_child_weight": 0.2},
        **{"colsample_bytree": 0.5, "seed": problem.seed, "nthread": 1},
    }
    data = xgboost.DMatrix(problem.features, problem.answers, weight=problem.weights, nthread=1)
    booster = np.frombuffer(xgboost.train(options, data, _ROUNDS).save_raw("ubj"), "u1")
    features = problem.features
    lowest, highest = np.ones(features.shape[1], "f4"), np.zeros(features.shape[1], "f4")
    np.minimum.at(lowest, features.indices, features.data)
    np.maximum.at(highest, features.indices, features.data)
    return {"booster": booster, "range": np.array([lowest, highest])}


def _nodes(models: Sequence[Any], multi_label: bool) -> Arrays:
    trees = [model.tree_ for model in models]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [np.c_[tree.children_left, tree.children_right] for tree in trees]
    shares = [tree.value[:, :, 1] if multi_label else tree.value[:, 0] for tree in trees]
    return {
        "roots": roots,
        "children": np.vstack(
            [c + root for c, root in zip(children, roots, strict=True)], dtype="i4"
        ),
        "feature": np.concatenate([tree.feature for tree in trees], dtype="i4"),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "shares": np.vstack(shares, dtype="f4"),
    }


def _forest(problem: Problem, leaf: int) -> Arrays:
    forest = RandomForestClassifier(
        _TREES,
        min_samples_leaf=leaf,
        max_samples=min(_POSTS_A_TREE, len(problem.targets)),
        random_state=problem.seed,
    ).fit(problem.features, problem.answers, problem.weights)
    return _nodes(forest.estimators_, problem.multi_label)


def _tree(problem: Problem, least_gain: float) -> Arrays:
    tree = DecisionTreeClassifier(min_impurity_decrease=least_gain, random_state=problem.seed)
    tree.fit(problem.features, problem.answers, problem.weights)
    return _nodes([tree], problem.multi_label)


_WHOLE_WORDS = ("terms", "words")
LEARNERS = {
    "naive_bayes": Learner(_naive_bayes, "alpha", (0.01, 0.03, 0.1, 0.3, 1)),
    "logistic": Learner(_logistic, "C", (1, 3, 10, 30)),
    "svm": Learner(_svm, "C", (0.1, 0.3, 1, 3)),
    "neural_network": Learner(_neural_network, "alpha", (0.001, 0.03), _WHOLE_WORDS, 5000),
    "xgboost": Learner(_xgboost, "max_depth", (4, 8), _WHOLE_WORDS, 2000),
    "forest": Learner(_forest, "min_samples_leaf", (1, 3), _WHOLE_WORDS, 3000),
    "tree": Learner(_tree, "min_impurity_decrease", (0.0001, 0.0005), _WHOLE_WORDS, 3000),
}
