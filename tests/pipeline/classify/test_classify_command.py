import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hefspark.classify.classifier import Classifier
from hefspark.classify.examples import Example, Examples
from hefspark.classify.train import train_methods
from hefspark.cli import build_parser, main
from hefspark.pipeline.arguments import settings_from
from hefspark.pipeline.classify import apply_classifier
from hefspark.settings import Settings
from hefspark.spark.executors import in_process
from hefspark.text.tokenizer import TokenizerSpec

THINGS = ["soup", "film", "hotel", "coach", "song", "novel", "beach", "garden", "lecture", "tram"]
DAYS = ["Monday", "Tuesday", "Friday", "Sunday"]
# Only a stop word tells the labels apart.
REVIEWS = [
    (f"The {thing} on {day} was {word} good", label)
    for thing in THINGS
    for day in DAYS
    for word, label in (("very", "<b>liked"), ("not", "disliked"))
]


@pytest.fixture(scope="module")
def trained(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classify")
    pd.DataFrame(REVIEWS, columns=["text", "label"]).to_csv(folder / "reviews.csv", index=False)
    quick = ["--method", "svm,xgboost", "--set", "classify.folds=2", "--out", str(folder / "out")]
    assert main(["classify", "train", str(folder / "reviews.csv"), *quick]) == 0
    return folder / "out"


def test_validation_finds_that_stop_words_matter(trained):
    metrics = pd.read_parquet(trained / "metrics")
    assert set(metrics.features) == {"words"} and set(metrics.macro_f1) == {1}
    assert (
        pd.read_parquet(trained / "search").query("features == 'terms'").validation_f1.max() < 0.6
    )
    assert json.loads((trained / "manifest.json").read_text())["best"] == "svm"
    assert "<b>liked" not in (trained / "report.html").read_text()


def test_the_stored_model_repeats_its_test_predictions(trained):
    tested = pd.read_parquet(trained / "predictions")
    found = Classifier.load(trained).predict_proba(tested.text)
    np.testing.assert_allclose(found, tested[["p_b_liked", "p_disliked"]], atol=1e-6)


def test_executors_label_posts_and_leave_out_what_the_model_cannot_read(trained, tmp_path, visit):
    texts = ["not good at all", "very good", "https://t.co/x", "今日はgoodな天気ですね"]
    pd.DataFrame({"id": list("abcd"), "text": texts}).to_parquet(tmp_path / "new.parquet")
    out, new = tmp_path / "out", str(tmp_path / "new.parquet")
    assert (
        main(["classify", "apply", str(trained), "--method", "xgboost", new, "--out", str(out)])
        == 0
    )
    found = pd.read_parquet(out / "predictions").sort_values("id")
    assert found.predicted.tolist() == ["disliked", "<b>liked", None, None]
    manifest = json.loads((out / "manifest.json").read_text())
    assert "some of the surest of 1 posts" in visit(out).inner_text("#examples")
    assert (manifest["labels"], manifest["unlabelled"]) == ({"<b>liked": 1, "disliked": 1}, 2)


def test_a_classifier_of_format_1_gives_the_probabilities_it_gave_then(spark):
    stored = Path(__file__).parents[2] / "production" / "format_1"
    expected = pd.read_csv(stored / "expected_labels.csv")
    for method, rows in expected.groupby("method"):
        classifier = Classifier.load(stored / "classifier", method)
        found = classifier.predict_proba(rows.text)
        np.testing.assert_allclose(found, rows[classifier.labels], atol=1e-5)
    result = apply_classifier(stored / "classifier", rows[["text"]], method=method)
    labelled = result.to_pandas().set_index("text").loc[rows.text]
    np.testing.assert_allclose(labelled.filter(like="p_"), rows[classifier.labels], atol=1e-5)


def test_a_method_that_was_not_trained_is_refused(trained, tmp_path, capsys):
    arguments = [str(trained), "posts.csv", "--method", "forest", "--out", str(tmp_path / "out")]
    assert main(["classify", "apply", *arguments]) == 1
    assert "Choose one of svm, xgboost" in capsys.readouterr().err


def test_common_options_work_before_between_and_after():
    line = "classify --set seed=3 --master local[7] apply m --set time_zone=Asia/Tokyo a b --out o"
    options = build_parser(["classify"]).parse_args(line.split())
    found = settings_from(options)
    assert (found.seed, found.master, found.time_zone) == (3, "local[7]", "Asia/Tokyo")
    assert (options.classifier, options.inputs) == ("m", ["a", "b"])
    settings_from(
        build_parser(["demo"]).parse_args(["demo"])
    )  # the process keeps the last settings


def train_here(posts, multi_label=False, **options):
    examples, settings = Examples.of(posts, multi_label, 4), Settings(classify=options)
    return train_methods(examples, TokenizerSpec.create(), settings, in_process)


def test_the_test_posts_decide_nothing():
    def choices(seed):
        noise = random.Random(seed)
        seen = [Example(None, text, (label,), is_test=False) for text, label in REVIEWS[:60]]
        unseen = [
            Example(None, f"{text} {noise.random()}", (noise.choice(REVIEWS)[1],), is_test=True)
            for text, _ in REVIEWS[60:]
        ]
        result = train_here(seen + unseen, methods="naive_bayes logistic", folds=2)
        return [c.fold_f1 for c in result.candidates], result.best.classifier.arrays

    np.testing.assert_equal(choices(1), choices(2))


def test_posts_in_a_third_language_are_learned_from_their_words():
    wordings = {
        "si": "Me gusta mucho la comida de esta ciudad",
        "no": "Nunca quiero volver a esa ciudad",
    }
    posts = [Example(None, f"{t} {n}", (label,)) for label, t in wordings.items() for n in range(9)]
    classifier = train_here(posts, methods="logistic", folds=2).best.classifier
    assert classifier.predict(["Nunca quiero volver a esa playa"]) == ["no"]


def test_a_fine_tuned_transformer_learns_and_needs_no_source_folder(tmp_path):
    pytest.importorskip("sentence_transformers")
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "very", "not", "good"]
    transformers.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(
        tmp_path / "a"
    )
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    transformers.set_seed(0)
    config = transformers.BertConfig(vocab_size=8, intermediate_size=16, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path / "a")
    posts = [Example(None, text, (label,)) for text, label in REVIEWS]
    options = {"encoder": str(tmp_path / "a"), "epochs": 30, "learning_rate": 0.01}
    result = train_here(posts, methods="bert", **options)
    (tmp_path / "a").rename(tmp_path / "b")
    classifier = replace(result.best.classifier)  # not yet opened, as on an executor
    texts = [text for text, _ in REVIEWS[:2]]
    assert classifier.predict([*texts, ""]) == ["<b>liked", "disliked", None]
