import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hefspark.errors import OutputError
from hefspark.settings import Settings
from hefspark.store import lock
from hefspark.store.locations import locate
from hefspark.store.output import Output

HOLDER = """
import sys
from hefspark.store.output import Output
from hefspark.store.locations import locate
from hefspark.settings import Settings

def write(workspace):
    (workspace.staging / "table").write_bytes(b"half")
    print(flush=True)
    sys.stdin.read()

Output(locate(sys.argv[1]), "scores").produce(write, Settings(), "first")
"""


def produce(folder, during=lambda workspace: None):
    def write(workspace):
        (workspace.staging / "table").write_bytes(b"whole")
        during(workspace)
        return {}

    return Output(locate(folder), "scores").produce(write, Settings(), "second")


def test_a_running_job_keeps_others_out_and_a_killed_one_does_not(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(OutputError, match="Another job is writing"):
            produce(tmp_path)
        assert (tmp_path / "_hefspark/staging/table").read_text() == "half"
        holder.kill()
    produce(tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["manifest.json", "table"]
    assert (tmp_path / "table").read_text() == "whole"


def test_jobs_that_start_together_never_both_go_on(tmp_path):
    def go_on(locks, start, tried):
        start.wait()
        try:
            with lock.locked(locks, locks):
                tried.wait()
                return True
        except OutputError:
            tried.wait()
            return False

    with ThreadPoolExecutor(2) as pool:
        for attempt in range(30):
            shared = (
                locate(tmp_path / str(attempt)),
                *(threading.Barrier(2, None, 60) for _ in "ab"),
            )
            jobs = [pool.submit(go_on, *shared) for _ in "ab"]
            assert sum(job.result() for job in jobs) <= 1


@pytest.mark.parametrize("is_beating", [True, False])
def test_a_job_on_another_machine_is_alive_as_long_as_it_beats(tmp_path, monkeypatch, is_beating):
    theirs = locate(tmp_path / "_hefspark/lock-theirs")

    def beat(number):
        theirs.write_bytes(json.dumps({"machine": "far", "pid": 1, "beat": number}).encode())

    beat(0)
    monkeypatch.setattr(lock.time, "sleep", lambda seconds: is_beating and beat(1))
    if is_beating:
        with pytest.raises(OutputError, match="Another job is writing"):
            produce(tmp_path)
    else:
        produce(tmp_path)
    assert theirs.exists() == is_beating


def test_a_stalled_job_that_was_taken_for_dead_commits_and_deletes_nothing(tmp_path):
    def lose_the_lock(workspace):
        next((tmp_path / "_hefspark").glob("lock-*")).unlink()

    with pytest.raises(OutputError, match="took over"):
        produce(tmp_path, lose_the_lock)
    assert not (tmp_path / "manifest.json").exists()
    assert (tmp_path / "_hefspark/staging/table").exists()
