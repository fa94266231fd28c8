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


def test_only_properties_known_to_be_harmless_are_public():
    harmless = ["spark.cores.max=4", "spark.jars=hdfs:///disaster/x.jar,abfss://box@account/y.jar"]
    secret = [
        "spark.hadoop.fs.s3a.secret.key=hush",
        "spark.executorEnv.DB_PASS=hush",
        "spark.driver.extraJavaOptions=-Dpw=hush",
        "spark.files=https://example.org/a.txt?sig=hush",
        "spark.archives=s3a://key:hush/more@bucket/a.zip",
        "text.stop_words=ftp://me:hush@example.org/words.txt",
        "spark.submit.pyFiles=https://hush@example.org/a.py",
        "input.columns.text=https://me:pw@example.org/a?sig=hush",
        "master=sc://example.org/;token=hush",
    ]
    public = build_settings(overrides=[*harmless, *secret]).public()
    assert public["spark"] == dict(pair.split("=") for pair in harmless)
    assert public["text"]["stop_words"] == "ftp://example.org/words.txt"
    assert "hush" not in str(public)


def test_classifiers_are_named_in_any_case_with_commas_or_spaces():
    for value in ("SVM, Tree", '["svm tree"]'):
        assert build_settings("", [f"classify.methods={value}"]).classify.methods == ("svm", "tree")
