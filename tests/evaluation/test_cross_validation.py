import zlib
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

from hefspark.aspects.fit import fit_model
from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.aspects.starter import starter_labels
from hefspark.errors import LabelError, SettingsError
from hefspark.evaluation.cross_validation import cross_validate
from hefspark.evaluation.variants import main_variants
from hefspark.settings import build_settings

pytestmark = pytest.mark.filterwarnings("error")


def settings_with(*overrides):
    return build_settings(overrides=["evaluate.folds=3", *overrides])


def predictions(evaluation, method):
    table = evaluation.tables["predictions"].to_pandas()
    return table[table.method == method].reset_index(drop=True)


def plain(rows, labels):
    """The predictions without equation 9's constant."""
    return (np.stack(rows.predicted) - labels.smoothing() / 3) / (1 - labels.smoothing())


def assert_fold_is_predicted_by_a_model_of_the_others(evaluation, topics, labels, fit, **options):
    found = predictions(evaluation, "calibrated")
    held = found[found.fold == "0"]
    model = fit_model(topics, labels.subset(found.index[found.fold != "0"]), fit, **options).model
    assert plain(held, labels) == pytest.approx(model.predict_proba(held.text), abs=1e-5)


@pytest.fixture(scope="module")
def evaluation(planted_topics, planted_labels):
    return cross_validate(planted_topics, planted_labels, settings_with())


def test_methods_that_read_the_text_find_planted_aspects_and_the_others_do_not(evaluation):
    metrics = evaluation.tables["metrics"].to_pandas().set_index("method")
    assert metrics.index[0] == "calibrated"
    assert metrics.accuracy["uniform"] == pytest.approx(1 / 3)
    assert metrics.accuracy.drop(["uniform", "prior"]).min() > 0.8
    tests = evaluation.tables["significance"].to_pandas()
    assert tests.query("method == 'calibrated' and rival == 'prior'").p_value.max() < 0.001


def test_metrics_are_the_means_of_the_stored_predictions(evaluation, planted_labels):
    for row in evaluation.tables["metrics"].to_pylist():
        found = predictions(evaluation, row["method"])
        assert list(found.text) == planted_labels.texts
        pair = np.stack(found.predicted), planted_labels.targets()
        assert row["jsd"] == pytest.approx(np.mean(jensenshannon(*pair, axis=1) ** 2), abs=1e-6)
        assert row["distance"] == pytest.approx(np.linalg.norm(pair[0] - pair[1], axis=1).mean())


def test_a_fold_is_predicted_by_what_fit_makes_of_the_other_folds(
    evaluation, planted_topics, planted_labels
):
    assert_fold_is_predicted_by_a_model_of_the_others(
        evaluation, planted_topics, planted_labels, settings_with().fit
    )


def test_no_method_sees_the_labels_of_the_fold_that_it_predicts(
    evaluation, planted_topics, planted_labels
):
    folds = predictions(evaluation, "prior").fold
    posts = [post._replace(fold=f) for post, f in zip(planted_labels.posts, folds, strict=True)]
    choices = [
        [Choice("a", "Sky")] if fold == "0" else own
        for fold, own in zip(folds, planted_labels.choices, strict=True)
    ]
    spoiled = replace(planted_labels, posts=posts, choices=choices)
    again = cross_validate(planted_topics, spoiled, settings_with())
    before, after = (
        plain(run.tables["predictions"].to_pandas().query("fold == '0'"), run.labels)
        for run in (evaluation, again)
    )
    assert after == pytest.approx(before, abs=1e-6)


def test_topics_kept_are_the_top_of_the_t_curve(evaluation):
    curve = evaluation.tables["t_curve"].to_pandas().query("kept")
    for row in evaluation.tables["topics_kept"].to_pylist():
        ranks = curve[(curve.method == row["method"]) & (curve.aspect == row["aspect"])]["rank"]
        assert list(ranks) == [*range(1, row["kept"] + 1)]


def test_a_post_that_cannot_be_scored_counts_with_the_training_prior(
    planted_topics, planted_labels
):
    labels = replace(planted_labels, posts=[LabelledPost("!!!"), *planted_labels.posts[1:]])
    run = cross_validate(planted_topics, labels, settings_with("evaluate.methods=paper,prior,svm"))
    first = run.tables["predictions"].to_pandas().query("text == '!!!'")
    assert list(first.scored) == [False, True, False]
    assert np.ptp(np.stack(first.predicted), axis=0) == pytest.approx(0)


def test_fewer_training_posts_still_predict_every_post(planted_topics, planted_labels):
    settings = settings_with("evaluate.methods=prior", "evaluate.training_posts=2")
    found = predictions(cross_validate(planted_topics, planted_labels, settings), "prior")
    assert len(found) == 60
    # The baseline has the same constant as the methods.
    assert set(plain(found, planted_labels).ravel().round(4)) <= {0, 0.5, 1}


def test_an_encoder_sees_each_text_once_and_predicts_as_the_stored_model_would(
    planted_topics, planted_labels, monkeypatch
):
    seen = Counter()

    def encode(name, texts):
        seen.update(filter(None, texts))
        words = [[zlib.crc32(word.encode()) % 64 for word in text.split()] for text in texts]
        return np.array([np.bincount(np.array(w, int), minlength=64) for w in words], "f") / 4

    monkeypatch.setattr("hefspark.evaluation.embeddings.encode", encode)
    methods = "evaluate.methods=calibrated,calibrated_no_encoder,encoder_logistic"
    settings = settings_with("fit.encoder=hashing", methods)
    run = cross_validate(planted_topics, planted_labels, settings)
    assert seen == Counter(planted_labels.texts)
    metrics = run.tables["metrics"].to_pandas()
    assert metrics.jsd.nunique() == 3
    assert metrics.accuracy.min() > 0.7
    monkeypatch.setattr("hefspark.model.aspect_model.encode", encode)
    assert_fold_is_predicted_by_a_model_of_the_others(
        run, planted_topics, planted_labels, settings.fit, embed=encode
    )


def test_calibrated_is_also_reported_without_the_starter_set_that_backs_it():
    labels = starter_labels(("ja",))
    backed, alone = (
        {variant.method for variant in main_variants(settings_with(), labels, starter_backs=backs)}
        for backs in (True, False)
    )
    assert backed - alone == {"calibrated_no_starter"}


def test_labels_that_repeat_the_starter_set_are_refused(planted_topics):
    labels = starter_labels(("en",)).subset(range(0, 5000, 25))
    with pytest.raises(LabelError, match="are in the starter set"):
        cross_validate(planted_topics, labels, settings_with())


def test_annotators_who_never_agree_leave_no_single_label_set(planted_topics, planted_labels):
    labels = replace(planted_labels, choices=[[Choice("a", "Sky"), Choice("b", "Food")]] * 60)
    with pytest.raises(LabelError, match="no post for the single training set"):
        cross_validate(planted_topics, labels, settings_with("evaluate.training_sets=single"))


def test_an_encoder_method_needs_an_encoder(planted_topics, planted_labels):
    settings = settings_with("evaluate.methods=encoder_logistic")
    with pytest.raises(SettingsError, match="--encoder"):
        cross_validate(planted_topics, planted_labels, settings)


def test_the_svm_runs_on_many_aspects_only_if_it_is_named():
    def methods(aspects, *overrides):
        labels = Labels("labels.csv", tuple(map(str, range(aspects))), [], [])
        chosen = main_variants(build_settings("", overrides), labels, starter_backs=False)
        return {variant.method for variant in chosen}

    assert methods(50) - methods(51) == methods(51, "evaluate.methods=svm") == {"svm"}
