import errno
import itertools
import json
import shutil

import pytest

from hefspark.cli.failures import report_failure
from hefspark.errors import OutputError, StoredFormatError
from hefspark.settings import Settings
from hefspark.store.locations import LocalLocation, locate
from hefspark.store.manifest import read_manifest
from hefspark.store.output import DAY_PARTS, Output

OLD = {"table/a": "old a", "table/b": "old b", "rejected/c": "old c"}
NEW = {"table/a": "new a!", "table/day=1/d": "new d", "notes.txt": "new notes"}
OLD_DAYS = {"table/day=1/a": "one", "table/day=2/a": "two", "rejected/run=2/a": "bad"}
NEW_DAYS = {"table/day=2/b": "two again", "table/day=3/a": "three"}


def produce(folder, files, replaced=None, inputs=(), kind="scores"):
    def write(workspace):
        for name, text in files.items():
            (workspace.staging / name).write_bytes(text.encode())
        workspace.replaces.extend(replaced or ())
        return {} if replaced is None else {DAY_PARTS: {}}

    output = Output(locate(folder), kind, by_day=replaced is not None)
    return output.produce(write, Settings(), files, map(locate, inputs))


def visible(folder):
    files = {str(file.relative_to(folder)): file for file in folder.rglob("*") if file.is_file()}
    hidden = ("_hefspark", "manifest.json", ".")
    return {name: file.read_text() for name, file in files.items() if not name.startswith(hidden)}


def is_finished(folder):
    try:
        return bool(read_manifest(locate(folder), "scores"))
    except StoredFormatError:
        return False


class Killed(BaseException):
    pass


def break_storage(monkeypatch, after, error, methods):
    """From the given change to the disk onwards, every one of these fails."""
    changes = itertools.count()

    def failing(method):
        def change(self, *arguments):
            # The lock of a process that has died counts for nothing.
            if not self.name.startswith("lock-") and next(changes) >= after:
                raise error
            return method(self, *arguments)

        return change

    for name in methods:
        monkeypatch.setattr(LocalLocation, name, failing(getattr(LocalLocation, name)))


FAULTS = {
    "killed": (Killed(), ("write_bytes", "delete", "move")),
    "disk full": (OSError(errno.ENOSPC, "No space left on device"), ("write_bytes",)),
}
REPLACEMENTS = {
    "whole": ((OLD,), (NEW,), NEW),
    "by day": (
        (OLD_DAYS, []),
        (NEW_DAYS, ["table/day=2", "table/day=3", "rejected/run=2"]),
        {"table/day=1/a": "one", **NEW_DAYS},
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("replacement", REPLACEMENTS)
def test_a_fault_at_any_step_leaves_no_partial_result_and_the_same_command_ends_the_job(
    tmp_path, monkeypatch, fault, replacement
):
    old, new, expected = REPLACEMENTS[replacement]
    error, methods = FAULTS[fault]
    for step in itertools.count():
        out = tmp_path / str(step)
        produce(out, *old)
        with monkeypatch.context() as patch:
            break_storage(patch, step, error, methods)
            try:
                produce(out, *new)
                break
            except type(error):
                pass
        if is_finished(out):
            assert visible(out) in (old[0], expected)
        else:
            assert (out / "_hefspark/staging/manifest.json").exists(), "neither result is whole"
        produce(out, *new)
        assert is_finished(out) and visible(out) == expected
        assert not (out / "_hefspark").exists()
    assert step >= 4


def test_a_job_that_fails_leaves_the_earlier_result_and_its_checkpoints(tmp_path):
    produce(tmp_path, OLD)
    found = []

    def write(workspace):
        found.append((workspace.checkpoints / "round").exists())
        (workspace.checkpoints / "round").write_bytes(b"")
        (workspace.staging / "table/a").write_bytes(b"half")
        raise KeyboardInterrupt

    for cache_key in ("same", "same", "changed"):
        with pytest.raises(KeyboardInterrupt):
            Output(locate(tmp_path), "scores").produce(write, Settings(), cache_key)
    assert found == [False, True, False]
    assert is_finished(tmp_path) and visible(tmp_path) == OLD


def test_a_result_is_reused_only_while_it_is_whole_and_its_causes_stand(tmp_path):
    written = []

    def write(workspace):
        written.append(workspace.id)
        (workspace.staging / "table/a").write_bytes(b"result")
        return {}

    def runs(cache_key):
        before = len(written)
        Output(locate(tmp_path), "scores").produce(write, Settings(), cache_key)
        return len(written) > before

    assert [runs(1), runs(1), runs(2), runs(1)] == [True, False, True, True]
    (tmp_path / "table/a").write_text("res")
    assert runs(1)
    shutil.rmtree(tmp_path / "table")
    assert runs(1)


@pytest.mark.parametrize(
    ("out", "given", "message"),
    [
        ("data/in", "data/in", "overlaps the input"),
        ("data", "data/in/posts.csv", "overlaps the input"),
        ("data/in/out", "data/in", "overlaps the input"),
        ("link", "data/in", "overlaps the input"),
        ("data/in/../in", "data/in/*.csv", "overlaps the input"),
        ("data/scores", "data/*", "overlaps the input"),
        ("data/in/posts.csv", "elsewhere", "is a file"),
        ("data/in", "elsewhere", "holds other things, such as posts.csv"),
        ("data/model", "elsewhere", "model, not scores"),
        ("data/days", "elsewhere", "has its day partitions"),
        ("data/annotated", "elsewhere", "such as notes.txt"),
        ("data/deep", "elsewhere", "such as table/my/part-00001.parquet"),
        ("data/scores/table/more", "elsewhere", "is inside the result in"),
        ("data/site", "elsewhere", "such as manifest.json"),
        ("data/edited", "elsewhere", "such as manifest.json"),
    ],
)
def test_an_unsafe_out_is_refused_with_nothing_deleted(tmp_path, out, given, message):
    data = tmp_path / "data"
    for name in ("scores", "annotated", "edited", "deep"):
        manifest = produce(data / name, OLD)
    produce(data / "model", OLD, kind="model")
    produce(data / "days", OLD_DAYS, [])
    for name, text in {
        "in/posts.csv": "text",
        "annotated/notes.txt": "mine",
        "deep/table/my/part-00001.parquet": "mine",
        "site/manifest.json": '{"name": "an app"}',
        "edited/manifest.json": json.dumps({**manifest, "contents": {"../in": 4}}),
    }.items():
        locate(data / name).write_bytes(text.encode())
    (tmp_path / "link").symlink_to(data / "in")
    before = visible(tmp_path)
    with pytest.raises(OutputError, match=message):
        produce(tmp_path / out, NEW, inputs=[tmp_path / given])
    assert visible(tmp_path) == before


def test_hidden_files_of_the_user_outlive_the_table_that_they_are_in(tmp_path):
    produce(tmp_path, OLD)
    note = locate(tmp_path / "rejected/.ipynb_checkpoints/mine")
    note.write_bytes(b"mine")
    for files in (NEW, OLD):
        produce(tmp_path, files)
        assert is_finished(tmp_path) and note.exists()


def test_a_file_that_is_put_in_while_the_job_runs_stays(tmp_path):
    def write(workspace):
        (tmp_path / "table/mine.csv").write_text("mine")
        (workspace.staging / "table/a").write_bytes(b"new")
        return {}

    produce(tmp_path, OLD)
    Output(locate(tmp_path), "scores").produce(write, Settings(), "new")
    assert visible(tmp_path) == {"table/a": "new", "table/mine.csv": "mine"}
    with pytest.raises(StoredFormatError, match=r"mine\.csv is no part of this result"):
        read_manifest(locate(tmp_path), "scores")


def test_a_result_of_format_1_is_replaced_unless_it_holds_a_file_of_the_users(tmp_path, request):
    stored = request.config.rootpath / "tests/production/format_1/scores"
    out = shutil.copytree(stored, tmp_path / "out")
    (out / "scores/found.csv").write_text("mine")
    with pytest.raises(OutputError, match=r"such as scores/found\.csv"):
        produce(out, NEW)
    (out / "scores/found.csv").unlink()
    produce(out, NEW)
    assert visible(out) == NEW


def test_the_result_of_a_newer_version_is_not_overwritten(tmp_path):
    manifest = produce(tmp_path, OLD)
    (tmp_path / "manifest.json").write_text(json.dumps({**manifest, "format_version": 99}))
    with pytest.raises(StoredFormatError, match="Upgrade hefspark"):
        produce(tmp_path, NEW)
    assert visible(tmp_path) == OLD


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "Free some space"),
        (RuntimeError("Job aborted\n java.io.IOException: No space left on device\n at"), "Free"),
        (RuntimeError("Traceback\nhefspark.errors.SetupError: Install it.\n at"), ": Install it."),
        (RuntimeError("x\nModuleNotFoundError: No module named 'hefspark'\n"), "hefspark submit"),
        (
            RuntimeError('No FileSystem for scheme "s3"'),
            "--packages org.apache.hadoop:hadoop-aws:3.",
        ),
        (RuntimeError("x\n[PYTHON_VERSION_MISMATCH] Python in worker has"), "Python"),
    ],
)
def test_a_failure_is_one_line_with_its_cause(capsys, error, said):
    assert report_failure(error) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert said in line and "details are in" not in line
