import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hefspark.errors import InputError
from hefspark.model.aspect_model import AspectModel
from hefspark.model.main_topics import main_topic

STORED = Path(__file__).parents[1] / "production" / "format_1" / "model"


@pytest.fixture(scope="module")
def model():
    return AspectModel.load(STORED)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_pandas_in_gives_pandas_out_with_its_index_and_plain_shares(model, dtype):
    texts = [model.terms[0].as_py(), None, model.terms[5].as_py()]
    posts = pd.DataFrame({"Body": texts, "topic": "mine"}, index=[7, 7, 3]).astype({"Body": dtype})
    scored = model.transform(posts, "body")
    pd.testing.assert_frame_equal(scored[["Body", "topic"]], posts)
    np.testing.assert_array_equal(scored.filter(regex="^p_"), model.predict_proba(texts))
    assert scored["aspect"].isna().tolist() == [False, True, False]
    assert list(model.transform(posts[:0], "body")) == list(scored)


def test_a_missing_text_column_or_a_taken_name_is_refused(model):
    with pytest.raises(InputError, match="no text column 'text' among text"):
        model.transform(pd.DataFrame({"text": [1, 2]}))
    with pytest.raises(InputError, match="already has a column 'aspect'"):
        model.transform(pd.DataFrame({"text": ["rain"], "Aspect": ["x"]}))


def test_scoring_pandas_does_not_load_spark():
    program = (
        f"import sys, hefspark, pandas; model = hefspark.load({str(STORED)!r});"
        "model.transform(pandas.DataFrame({'text': ['rain']})); sys.exit('pyspark' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("density", [0, 0.1, 0.6])
def test_the_main_topic_is_the_argmax_of_the_terms_shares(density):
    random = np.random.default_rng(0)
    present, shares = random.random((50, 9)) < density, random.integers(0, 3, (9, 6))
    found = main_topic(sparse.csr_array(present * 1.0), sparse.csr_array(shares * 1.0))
    assert found.to_pylist() == [row.argmax() if row.any() else None for row in present @ shares]
