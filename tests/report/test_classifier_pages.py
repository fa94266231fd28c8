import pandas as pd

from hefspark.classify.examples import Example, Examples
from hefspark.classify.results import result_tables, summary
from hefspark.classify.train import train
from hefspark.pipeline.classify.report import write_training_report
from hefspark.settings import Settings
from hefspark.spark.executors import in_process
from hefspark.store.locations import locate
from hefspark.store.parquet import write_small_table
from hefspark.text.tokenizer import TokenizerSpec


def test_the_confusion_matrix_shows_its_counts_and_names_stay_text(visit, tmp_path):
    labels = [("<img src=x>",), ("熱",), ("<img src=x>", "熱"), ()]
    words = ["cough", "fever", "cough fever", "sunshine"]
    posts = [Example(None, f"@someone {words[n % 4]} day {n}", labels[n % 4]) for n in range(60)]
    settings = Settings(classify={"methods": "svm", "folds": 2})
    trained = train(Examples.of(posts, True, 4), TokenizerSpec.create(), settings, in_process)
    for name, table in result_tables(trained, with_text=True).items():
        write_small_table(table, locate(tmp_path / name))
    details = {**summary(trained), "grouped_by": None, "unlabelled": 15}
    write_training_report(locate(tmp_path), details, settings)
    page = visit(tmp_path)
    shown = page.locator(".heatmap-label text").all_text_contents()
    assert sum(map(int, shown)) == pd.read_parquet(tmp_path / "confusion").posts.sum() > 0
    assert page.locator("main img").count() == 0
    assert "<img src=x>" in page.locator("#words").inner_text()
