import pytest

from hefspark.aspects.label_file import read_labels
from hefspark.pipeline.sheet_posts import DrawnPost
from hefspark.pipeline.suggest.label_sheet import LabelSheet
from hefspark.settings import Settings
from hefspark.store.locations import locate
from hefspark.tables import read_table

LONG_ID = "1050118621198921728"


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_new_round_carries_a_long_label_file_on_with_its_own_columns(tmp_path, suffix):
    earlier, sheet = tmp_path / "earlier.csv", locate(tmp_path / f"next.{suffix}")
    earlier.write_text(
        "note,本文,tweet_id,annotator,aspect,rank\n"
        f"check,雪で電車が遅れた,{LONG_ID},A,Traffic,1\n,雪で電車が遅れた,{LONG_ID},A,Weather,2\n"
        f",雪で電車が遅れた,{LONG_ID},B,Weather,1\n,passed over,7,,,\n"
    )
    read = LabelSheet.read(locate(earlier), Settings())
    read.write(sheet, [DrawnPost("8", "a new post", None)], ["Weather", "Work"])
    before, after = (read_labels(file, Settings()) for file in (earlier, sheet))
    assert (after.choices, after.posts[0][:2]) == (before.choices, ("雪で電車が遅れた", LONG_ID))
    assert read.texts == ["雪で電車が遅れた"] * 3 + ["passed over"]
    rows = [cells for _, cells in read_table(sheet, Settings()).rows]
    assert (rows[0], rows[1][0]) == (["", "a new post", "8", "", "", ""], "check")
