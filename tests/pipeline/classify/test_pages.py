import pandas as pd

from hefspark.classify.examples import Example, Examples
from hefspark.pipeline import classify
from hefspark.settings import Settings
from hefspark.spark.executors import in_process
from hefspark.store.locations import locate
from hefspark.text.tokenizer import TokenizerSpec


def test_the_confusion_matrix_shows_its_counts_and_names_stay_text(visit, tmp_path, monkeypatch):
    labels = [("<img src=x>",), ("熱",), ("<img src=x>", "熱"), ()]
    words = ["cough qzuser", "fever", "cough fever", "sunshine"]
    posts = [Example(None, f"@qzuser {words[n % 4]} day {n}", labels[n % 4]) for n in range(60)]
    settings = Settings(classify={"methods": "svm", "folds": 2})
    monkeypatch.setattr(classify, "on_spark", lambda settings, *work: in_process(*work))
    read = classify.LabelledPosts(Examples.of(posts, True, 4), 60)
    classify.write_classifiers(read, TokenizerSpec.create(), locate(tmp_path), settings)
    page = visit(tmp_path)
    shown = page.locator(".heatmap-label text").all_text_contents()
    assert sum(map(int, shown)) == pd.read_parquet(tmp_path / "confusion").posts.sum() > 0
    assert page.locator("main img").count() == 0
    assert "<img src=x>" in page.locator("#words").inner_text()
    assert "cough" in page.inner_text("#words") and "qzuser" not in page.inner_text("#words")
