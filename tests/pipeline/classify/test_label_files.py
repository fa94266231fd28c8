import pandas as pd
import pytest

from hefspark.errors import LabelError
from hefspark.pipeline.classify.labelled_posts import (
    Columns,
    find_labelled_posts,
    read_labelled_posts,
)
from hefspark.settings import Settings
from hefspark.store.locations import locate

SETS = [["cold"], ["fever"], ["cold", "fever"], []] * 4
POSTS = pd.DataFrame({"id": range(16), "text": [f"post number {n}" for n in range(16)]})


def read(frame, path, **columns):
    writers = {".csv": frame.to_csv, ".parquet": frame.to_parquet, ".xlsx": frame.to_excel}
    if path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        writers[path.suffix](path, index=False)
    source = find_labelled_posts([str(path)], Settings(classify={"folds": 2}))
    return read_labelled_posts(source, Columns(**columns), locate(path.parent))


@pytest.mark.parametrize(
    ("name", "frame", "columns"),
    [
        ("lists.parquet", POSTS.assign(labels=SETS), ()),
        ("lists.jsonl", POSTS.assign(labels=SETS), ()),
        ("printed.csv", POSTS.assign(Label=SETS, date="01/02/2024"), ()),
        ("commas.xlsx", POSTS.assign(ラベル=[", ".join(own) for own in SETS]), ()),
        ("long.csv", POSTS.assign(label=SETS).explode("label"), ()),
        ("wide.csv", POSTS.join(pd.DataFrame(SETS, columns=["label1", "label2"])), ()),
        (
            "ticks.csv",
            POSTS.assign(cold=[1, 0, 1, 0] * 4, fever=["n", "p", "p", ""] * 4),
            ("cold", "Fever"),
        ),
    ],
)
def test_every_layout_of_several_labels_reads_the_same(name, frame, columns, tmp_path):
    examples, _, unlabelled, *_ = read(frame, tmp_path / name, labels=columns)
    assert [list(post.labels) for post in examples.posts] == SETS
    assert examples.multi_label and unlabelled == 4


def test_statuses_are_read_whole_and_split_by_their_authors_id(tmp_path):
    statuses = [
        {
            "id_str": str(n),
            "created_at": "Wed Oct 10 20:19:24 +0000 2018",
            "text": "cut…",
            "extended_tweet": {"full_text": f"the whole text of post {n}"},
            "user": {"id_str": str(n // 2), "screen_name": "a", "statuses_count": n},
            "label": "ab"[n % 2],
        }
        for n in range(16)
    ]
    found = read(pd.DataFrame(statuses), tmp_path / "statuses.jsonl")
    assert found.examples.posts[3] == ("3", "the whole text of post 3", ("b",), "1", None)
    assert (found.grouped_by, len(set(found.examples.groups))) == ("author", 8)
    with pytest.raises(LabelError, match=r"is an object.*user.id_str"):
        read(pd.DataFrame(statuses), tmp_path / "statuses.jsonl", group="user")


def test_a_frame_is_read_as_a_file_is(tmp_path):
    source = find_labelled_posts(POSTS.assign(aspect=SETS), Settings(classify={"folds": 2}))
    examples = read_labelled_posts(source, Columns(), locate(tmp_path)).examples
    assert [list(post.labels) for post in examples.posts] == SETS


def test_unlabelled_rows_and_rare_labels_are_left_out_and_counted(tmp_path):
    frame = POSTS.assign(label=["a", "b"] * 7 + ["typo", None])
    examples, _, unlabelled, *_ = read(frame, tmp_path / "posts.csv")
    assert (examples.labels, examples.rare_labels) == (["a", "b"], {"typo": 1})
    assert (len(examples.posts), unlabelled, examples.multi_label) == (14, 1, False)


@pytest.mark.parametrize(("authors", "grouped_by"), [(8, "author"), (2, None)])
def test_posts_are_split_by_author_if_there_are_enough(authors, grouped_by, tmp_path):
    frame = POSTS.assign(label=["a", "b"] * 8, user_id=[n % authors for n in range(16)])
    examples, _, _, found, _ = read(frame, tmp_path / "posts.csv")
    assert found == grouped_by
    assert len(set(examples.groups)) == (authors if grouped_by else 16)


@pytest.mark.parametrize(
    ("frame", "columns", "message"),
    [
        (POSTS, {}, "no label column, only 'id', 'text'"),
        (POSTS.assign(label="a"), {"labels": ["mood"]}, "no column 'mood'"),
        (POSTS.assign(label=["a"] * 14 + ["b"] * 2), {}, "'a': 14, 'b': 2. Label more posts.$"),
        (POSTS.assign(label="a", part="later"), {"split": "part"}, "row 2: the split 'later'"),
    ],
)
def test_what_is_wrong_is_named(frame, columns, message, tmp_path):
    with pytest.raises(LabelError, match=message):
        read(frame, tmp_path / "posts.csv", **columns)
