import pandas as pd
import pytest

from hefspark.errors import InputError
from hefspark.pipeline.analysis import Analysis, AnalysisResult
from hefspark.pipeline.declaration import Declaration
from hefspark.settings import Settings


class Seen(AnalysisResult):
    terms: dict[str, list[str]]


def seen_by(analysis, out):
    def write(analysed):
        return Seen(terms={row.id: row.terms for row in analysed.posts.collect()})

    return analysis.run(Declaration(), Seen, "probe", out, write).terms


def test_files_give_the_same_posts_as_their_prepared_corpus(demo_run, tmp_path):
    posts = pd.read_parquet(demo_run / "corpus" / "posts")
    posts[["id", "text"]].to_csv(tmp_path / "posts.csv", index=False)
    expected = dict(zip(posts.id, map(list, posts.terms), strict=True))
    for name, source in {"a": tmp_path / "posts.csv", "b": demo_run / "corpus"}.items():
        assert seen_by(Analysis.of([str(source)], Settings()), tmp_path / name) == expected


def test_an_aspect_keeps_the_posts_that_the_scores_give_it(demo_run, tmp_path):
    scores = pd.read_parquet(demo_run / "scores").dropna(subset="aspects")
    expected = set(scores.id[scores.aspects.map(lambda names: "Traffic" in names)])
    analysis = Analysis.of([str(demo_run / "corpus")], Settings(), demo_run / "model", ["traffic"])
    assert set(seen_by(analysis, tmp_path / "out")) == expected != set()


def test_an_aspect_without_a_model_is_refused(demo_run):
    with pytest.raises(InputError, match="Add --model"):
        Analysis.of([str(demo_run / "corpus")], Settings(), aspects=["Traffic"])
