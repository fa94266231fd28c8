import pytest

from hefspark.errors import SettingsError
from hefspark.settings import build_settings


def test_an_override_wins_over_the_file():
    settings = build_settings("[topics]\ncount = 10\nbeta = 0.5", ["topics.count=20"])
    assert (settings.topics.count, settings.topics.beta) == (20, 0.5)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("topics.cuont=5", "Did you mean topics.count"),
        ("engine=mllib", "Did you mean topics.engine"),
        ("topics.count=1", "topics.count cannot be '1'"),
        ("topics.beta=nan", "topics.beta cannot be"),
        ("time_zone=Tokyo", "Asia/Tokyo"),
        ("seed", "key=value"),
    ],
)
def test_a_wrong_setting_is_named_with_a_remedy(override, message):
    with pytest.raises(SettingsError, match=message):
        build_settings(overrides=[override])


def test_spark_properties_read_the_same_in_every_spelling():
    settings = build_settings(
        '[spark]\n"spark.a.b" = 1\nc.d = true', ["spark.e=2g", "spark.e.f=local[2]"]
    )
    expected = {"spark.a.b": "1", "spark.c.d": "true", "spark.e": "2g", "spark.e.f": "local[2]"}
    assert settings.spark == expected


def test_secrets_stay_out_of_the_public_settings():
    settings = build_settings(overrides=["spark.hadoop.fs.s3a.secret.key=x", "spark.cores.max=4"])
    assert settings.public()["spark"] == {"spark.cores.max": "4"}


def test_classifiers_are_named_in_any_case_with_commas_or_spaces():
    for value in ("SVM, Tree", '["svm tree"]'):
        assert build_settings("", [f"classify.methods={value}"]).classify.methods == ("svm", "tree")
