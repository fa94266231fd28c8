import numpy as np
import pandas as pd
import pytest

from hefspark.cli import main

FILLER = "garden window kettle pencil ticket carpet bridge candle mirror basket ladder bottle"


@pytest.fixture(scope="session")
def stream(spark, tmp_path_factory):
    """A corpus of March and April 2024 in Tokyo, with no posts on March 20, and its `rate.csv`.

    A storm brings fear and new words on April 10, and mere talk on April 20. One account repeats
    itself on March 15. The more `rate`, the more often the user `nurse` writes "cough".
    """
    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("stream")
    days = pd.date_range("2024-03-01", "2024-04-30", tz="Asia/Tokyo")
    rates, rows = random.integers(1, 15, len(days)), []
    for day, rate in zip(days, rates, strict=True):
        said = [("", "so happy")] * 4 + [("", "not scared")] * 3 + [("", "storm")] * 3
        said += [("nurse", "cough")] * rate + [("nurse", "shift")] * (15 - rate)
        said += [("joker", "cough")] * random.integers(15)
        if f"{day:%m%d}" == "0410":
            said += [
                ("", f"terrified of the storm #flood levee{n % 9} @taro <b>") for n in range(30)
            ]
        if f"{day:%m%d}" == "0420":
            said += [("", "storm")] * 30
        texts = [
            (user or f"u{n}", f"{text} the {' '.join(random.choice(FILLER.split(), 3, False))}")
            for n, (user, text) in enumerate(said)
        ]
        texts += [("spammer", "I hate this")] * 50 * (f"{day:%m%d}" == "0315")
        texts += [("u0", "台風が怖い")]
        rows += [(day + pd.Timedelta(hours=1), *post) for post in texts if f"{day:%m%d}" != "0320"]
    posts = pd.DataFrame(rows, columns=["created_at", "user_id", "text"])
    posts.assign(id=posts.index.astype(str)).to_parquet(folder / "posts.parquet")
    target = pd.DataFrame({"date": days.date, "rate": rates, "inverse": 20 - rates})
    target[:-3].to_csv(folder / "rate.csv", index=False)
    target[-3:].to_csv(folder / "withheld.csv", index=False)
    assert main(["prepare", str(folder / "posts.parquet"), "--out", str(folder / "corpus")]) == 0
    return folder
