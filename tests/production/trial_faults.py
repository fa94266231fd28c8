"""A job that is really killed, and a disk that is really full: `make trial-faults`."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import psutil

from hefspark.cli import main
from hefspark.store.locations import locate
from hefspark.store.manifest import read_manifest

QUICK_JVM = ["--set", "spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1"]
FILL_THE_DISK = """
import os, sys
from hefspark.cli import main
from hefspark.store.manifest import read_manifest
from hefspark.store.locations import locate

disk, *command = sys.argv[1:]
command += ["--out", f"{disk}/out"]
stored = lambda: read_manifest(locate(f"{disk}/out"), "corpus")["id"]
assert main(command) == 0
before, space = stored(), os.statvfs(disk)
with open(f"{disk}/ballast", "wb") as ballast:
    ballast.write(bytes(space.f_bavail * space.f_frsize - 16384))
changed = [*command, "--set", "text.default_stop_words=false"]
assert main(changed) == 1 and stored() == before
os.remove(f"{disk}/ballast")
assert main(changed) == 0 and stored() != before
"""


def run_until(command, out, pattern, environment):
    """Kill the job and all that it started, as soon as a file like `pattern` is there."""
    with psutil.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as job:
        while not any_file(out, pattern):
            assert job.poll() is None, job.stderr.read()
            time.sleep(0.005)
        job.suspend()
        for process in (*job.children(recursive=True), job):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return job.stderr.read()


def any_file(folder, pattern):
    with suppress(FileNotFoundError):
        return any(folder.glob(pattern))
    return False


def test_a_run_killed_in_every_stage_resumes_to_the_result_of_one_that_was_not(
    tmp_path, spark, sample, write_labels, clean_environment
):
    labels = write_labels(tmp_path / "labels.csv", slice(0, None, 2))
    arguments = ["run", str(sample), "--labels", labels, "--topics", "8", "--iterations", "5"]
    arguments += ["--set", "fit.starter=off", "--set", "topics.checkpoint_seconds=0", *QUICK_JVM]
    out, whole = tmp_path / "killed", tmp_path / "whole"
    command = [sys.executable, "-m", "hefspark", *arguments, "--out", out]
    moments = {
        "corpus": "corpus/_hefspark/staging/posts",
        "topics": "topics/_hefspark/checkpoints/*/*/000002/curves.json",
        "model": "model/_hefspark/lock-*",
        ".": "_hefspark/staging/scores",
    }
    said = {}
    for stage, pattern in moments.items():
        said[stage] = run_until(command, out, pattern, clean_environment)
        assert not (out / stage / "manifest.json").exists()
    assert "corpus is up to date" in said["model"]
    assert "Resuming LDA from its checkpoint" in said["model"]
    assert "topics is up to date" in said["."]

    for folder in (out, whole):
        assert main([*arguments, "--out", str(folder)]) == 0
        read_manifest(locate(folder), "scores")
    tables = [pd.read_parquet(folder / "scores").sort_values("id") for folder in (out, whole)]
    pd.testing.assert_frame_equal(*tables)
    assert not any(out.rglob("_hefspark"))


def test_a_full_disk_leaves_the_earlier_output_and_says_so(tmp_path, sample, clean_environment):
    own_disk = ["unshare", "--mount", *["--map-root-user"] * bool(os.getuid()), "sh", "-ec"]
    own_disk += ['mount -t tmpfs -o size=2m none "$0"; exec "$@"', tmp_path]
    job = [sys.executable, "-c", FILL_THE_DISK, tmp_path, "prepare", sample, *QUICK_JVM]
    ended = subprocess.run([*own_disk, *job], env=clean_environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert "hefspark: No space left on device. Free some space" in ended.stderr
