import pandas as pd

from hefspark.cli import main

MARKUP = "<b>x</b></script><img src=y onerror=z()>{{1}}%{x}"


def test_the_evaluation_report_shows_methods_agreement_and_the_worst_post(
    visit, demo_run, tmp_path
):
    posts = pd.read_parquet(demo_run / "scores").query("aspect in ('Weather', 'Eating', 'Work')")
    first = posts[["id", "text", "aspect"]].head(60).replace({"Work": MARKUP}).assign(annotator="A")
    second = first.assign(annotator="<i>B", aspect=["Eating"] * 10 + list(first["aspect"][10:]))
    pd.concat([first, second]).to_csv(tmp_path / "labels.csv", index=False)
    chosen = ["--set", "evaluate.methods=paper,naive_bayes,prior", "--set", "evaluate.folds=2"]
    files = ["--labels", str(tmp_path / "labels.csv"), "--out", str(out := tmp_path / "out")]
    assert main(["evaluate", str(demo_run / "topics"), *files, *chosen]) == 0
    page = visit(out)
    methods = page.inner_text("#methods table")
    for row in pd.read_parquet(out / "metrics").itertuples():
        assert f"{row.method}\t{row.jsd:.4f}\t{row.jsd_sd:.4f}" in methods
    tests = pd.read_parquet(out / "significance")
    assert all(f"\t{p:.2g}\t" in methods for p in tests["p_value"])
    kappa = pd.read_parquet(out / "agreement")["kappa"].item()
    assert f"\t60\t{kappa:.2f}" in page.inner_text("#annotators")
    assert MARKUP in page.inner_text("#each-aspect")
    worst = pd.read_parquet(out / "predictions").query("method == 'paper'").nlargest(1, "jsd")
    assert worst["text"].item() in page.locator("blockquote").first.inner_text()
    assert page.locator("#worst-posts .chart").first.locator(".trace.bars").count() == 2
