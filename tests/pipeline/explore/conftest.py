import pandas as pd
import pytest

from hefspark.cli import main


@pytest.fixture
def command(capsys):
    """Run hefspark in process, and return what it printed: its output, or else its error."""

    def run(*arguments, status=0):
        capsys.readouterr()
        actual = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert actual == status, printed.err
        return printed.err if status else printed.out

    return run


@pytest.fixture(scope="session")
def demo_scores(demo_run):
    """The scored posts, with each aspect's unsmoothed share under its name."""
    scores = pd.read_parquet(demo_run / "scores").dropna(subset="aspect")
    names = [name for name in scores if name.startswith("p_")]
    shares = {name[2:].title(): (scores[name].astype(float) - 0.22 / 15) / 0.78 for name in names}
    return scores.assign(**shares, tokyo=scores["created_at"].dt.tz_convert("Asia/Tokyo"))
