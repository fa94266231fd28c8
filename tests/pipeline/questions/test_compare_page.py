import numpy as np
import pandas as pd
import pytest

from hefspark.pipeline.compare import compare
from hefspark.settings import Settings


@pytest.fixture(scope="module")
def scores():
    """Two people over forty days. One of them writes more about rain."""
    rows = np.arange(400)
    is_rain = np.random.default_rng(0).random(400) < 0.2 + 0.5 * (rows % 2)
    return pd.DataFrame(
        {
            "text": np.where(is_rain, "@carol rain <img src=x>", "warm soup"),
            "created_at": pd.to_datetime(20_000 + rows // 10, unit="D", utc=True),
            "user_id": np.where(rows % 2, "bobby", "alice"),
            "aspect": np.where(is_rain, "Weather", "Eating"),
            "aspects": [["Weather" if rain else "Eating"] for rain in is_rain],
            "topic": is_rain.astype(int),
            "p_eating": 1.0 - is_rain,
            "p_weather": 1.0 * is_rain,
        }
    )


@pytest.mark.parametrize(("language", "quotes"), [("en", True), ("ja", False)])
def test_the_page_shows_what_differs_and_names_no_author(visit, scores, tmp_path, language, quotes):
    settings = Settings(report={"language": language, "quotes": quotes})
    compare(scores, tmp_path, settings, by="user_id")
    shown = visit(tmp_path).inner_text("body")
    assert {"en": "cover sampling only", "ja": "標本誤差だけ"}[language] in shown
    assert {"en": "Weather", "ja": "気象"}[language] in shown
    assert ("rain <img src=x>" in shown) == quotes
    assert not any(name in shown for name in ("alice", "bobby", "carol"))
