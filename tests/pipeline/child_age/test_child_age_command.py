import json
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from hefspark.classify.classifier import Classifier
from hefspark.cli import main
from hefspark.errors import InputError
from hefspark.pipeline.child_age import child_age
from hefspark.pipeline.child_age.estimates import estimate
from hefspark.pipeline.child_age.result import Training
from hefspark.pipeline.child_age.terms import Terms
from hefspark.pipeline.classify import TrainingResult
from hefspark.settings import Settings

QUICK = ["--method", "naive_bayes", "--set", "classify.folds=2"]


@pytest.fixture(scope="module")
def run(spark, parenting_posts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("child_age")
    parenting_posts.to_parquet(folder / "posts.parquet")
    command = ["child-age", str(folder / "posts.parquet"), "--out", str(folder / "out"), *QUICK]
    assert main(command) == 0
    return folder / "out", command


def test_each_post_gets_its_age_from_the_surest_source(run):
    posts = pd.read_parquet(run[0] / "posts").set_index("id")
    found = {name: (list(post.ages), post.source) for name, post in posts.iterrows()}
    expected = {
        "2_0-1": ([2], "stated"),
        "2_0-0": ([2], "profile"),
        "unstated": ([5], "predicted"),
        "past": ([2], "predicted"),
        "siblings": ([1, 4], "stated"),
        "english": ([3], "stated"),
        "older": ([], "older"),
    }
    assert {name: found[name] for name in expected} == expected
    assert not {"pet", "game", "retweet", "weather"} & set(found)


def test_no_classifier_can_read_the_age_phrase(run):
    for side in ("post", "profile"):
        arrays = Classifier.load(run[0] / f"{side}_classifier").arrays
        known = "".join(v.tobytes().decode() for k, v in arrays.items() if "vocabulary" in k)
        assert not any(
            part in known for part in ("歳", "才", "生後", "年長", "ヶ月", "0y", "hanako")
        )
        assert ("120ml" in known) == (side == "post")


def test_an_authors_posts_are_all_on_one_side_of_the_test(run, parenting_posts):
    tested = pd.read_parquet(run[0] / "post_classifier" / "predictions").id
    authors = tested.str.partition("-")[0]
    assert 3 <= authors.nunique() <= 9
    assert len(tested) >= 3 * authors.nunique()  # each has four, less any repeat


def test_no_output_names_an_author_or_quotes_a_profile(run):
    tables = [pd.read_parquet(part).to_csv() for part in run[0].rglob("*.parquet")]
    pages = [file.read_text() for file in run[0].rglob("*.*") if file.suffix in (".html", ".json")]
    assert not any(re.search("parent_|PARENT_|在住。|hanako", text) for text in (*tables, *pages))


def test_the_report_quotes_each_age_and_says_which_classifier_is_unused(run, visit):
    page = visit(run[0])
    assert "4歳の娘と1歳の息子が夜泣き" in page.inner_text("#example-posts")
    assert page.inner_text("#how-ages-are-predicted").count("It is not used") == 1


def test_an_age_is_listed_without_training_again(run, capsys):
    out, command = run
    before = (out / "manifest.json").read_text()
    assert main([*command, "--age", "4", "--keyword", "夜泣き"]) == 0
    printed = capsys.readouterr().out
    assert "1 posts for age 4" in printed and "id siblings" in printed
    assert "'3': 1" in printed  # too few to learn
    assert (out / "manifest.json").read_text() == before
    assert json.loads(before)["ages"]["2"] == {"stated": 48, "profile": 12, "predicted": 1}


def test_one_parents_stated_ages_are_written_though_nothing_can_be_learned(spark):
    ages = ["生後8ヶ月の息子", "1歳の息子", "息子(2歳)", *["息子"] * 7]
    texts = [f"{ages[day % 10]}と公園に行った。{day}回目" for day in range(700)]
    result = child_age(pd.DataFrame({"text": texts, "user_id": "one"}))
    assert result.sources == {
        "stated": 210,
        "profile": 0,
        "predicted": 0,
        "older": 0,
        "unknown": 490,
    }
    assert result.to_pandas().ages.explode().value_counts().to_dict() == {0: 70, 1: 70, 2: 70}
    assert "no classifier: too few authors" in str(result) and "folds" not in str(result)


def found_by(texts, terms=None):
    return Terms.read(terms, Settings()).found_in(pa.array(texts)).to_pylist()


def test_terms_match_whole_words_numbers_and_exceptions():
    wanted = ["My sons are loud", "my two-year-old", "三歳児", "ウマ娘が好きな娘"]
    unwanted = ["my song", "a 25-year-old man", "ウマ娘", "ワガママ"]
    assert found_by(wanted + unwanted) == [True] * 4 + [False] * 4


@pytest.mark.parametrize(
    "content", ["Crib\nﾄｲﾄﾚ\n", "note;Term\nx;crib\n;トイトレ\n", "crib,トイトレ"]
)
def test_an_own_list_replaces_the_shipped_one(content, tmp_path):
    (tmp_path / "terms.csv").write_text(content)
    texts = ["a new CRIB", "トイトレ中", "my son", "x note"]
    assert found_by(texts, tmp_path / "terms.csv") == [True, True, False, False]


def test_a_list_without_terms_is_refused(tmp_path):
    (tmp_path / "terms.csv").write_text("term\n")
    with pytest.raises(InputError, match="has 0 terms"):
        found_by([], tmp_path / "terms.csv")


def test_the_post_chooses_between_siblings_only_when_it_is_clear():
    unknown, clear = np.full(7, np.nan), np.array([0.1, 0.6, 0, 0, 0.2, 0.1, 0])
    assert estimate([], [1, 4], clear, unknown, 0.5) == ([1], "profile", pytest.approx(0.75))
    assert estimate([], [0, 5], clear, unknown, 0.5).ages == [0, 5]
    assert estimate([], [1, 2], clear, unknown, 0.5).ages == [1, 2]  # it never learned age 2


def test_the_two_classifiers_multiply():
    post, profile = np.array([[0.45, 0.45, 0.1, 0, 0, 0, 0], [0.2, 0.7, 0.1, 0, 0, 0, 0]])
    assert estimate([], [], post, np.full(7, np.nan), 0.5).source == "unknown"
    assert estimate([], [], post, profile, 0.5) == ([1], "predicted", pytest.approx(0.315 / 0.415))


def test_a_post_that_sounds_like_an_older_child_gets_no_age():
    assert estimate([], [], np.eye(8)[7], np.full(8, np.nan), 0.5) == ([], "older", 1)


def test_a_classifier_is_used_only_with_enough_examples_and_skill():
    def is_used(labels, beats_chance):
        result = TrainingResult.model_construct(labels=labels, beats_chance=beats_chance)
        return Training(authors={}, result=result).is_used

    assert not is_used({"0": 20, "1": 20, "7+": 500}, beats_chance=True)
    assert not is_used({"0": 50, "1": 50}, beats_chance=False)
    assert is_used({"0": 50, "1": 50}, beats_chance=True)
