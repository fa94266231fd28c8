import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from hefspark.scores.spark_rows import _combined
from hefspark.scores.sums import Sums, hashes


def test_sums_by_key_are_those_of_pandas_however_the_rows_are_parted():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": rng.choice(["x", "y", None], 200), "b": rng.integers(0, 9, 200), "n": rng.random(200)}
    )
    parts = [
        Sums(
            {k: pa.array(part[k], kind) for k, kind in (("a", "string"), ("b", "int64"))},
            {"n": part["n"].to_numpy()},
        )
        for part in (frame[:0], frame[:70], frame[70:])
    ]
    found = Sums.combine([part.by("a", "b") for part in parts])
    ours = pd.DataFrame({name: found[name] for name in frame}).sort_values(["a", "b"])
    theirs = frame.groupby(["a", "b"], dropna=False)["n"].sum()
    np.testing.assert_allclose(ours["n"], theirs)


def test_a_hash_depends_on_the_whole_text_and_nothing_beside_it():
    texts = ["", "a", "a\0", "12345678", "123456789", "123456780", "雨" * 30, "雨" * 29 + "雪"]
    found = hashes(pa.array(texts))
    assert len(set(found)) == len(texts)
    assert list(found) == [hashes(pa.array(["zz", text, "z"])[1:2])[0] for text in texts]
    assert not set(found) & set(hashes(pa.array(texts), seed=1))


@pytest.mark.parametrize("parts", [0, 1, 16, 17, 256, 600])
def test_a_task_combines_every_answer_once(parts):
    combined = _combined(
        ([n] for n in range(parts)), lambda lists: [n for one in lists for n in one]
    )
    assert [sorted(numbers) for numbers in combined] == ([list(range(parts))] if parts else [])
