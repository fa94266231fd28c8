"""Ctrl-C, as a terminal sends it: to every process of the job's group."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

WAITING_JOB = """
import pathlib, sys, time
from hefspark.cli.failures import report_failure
from hefspark.settings import Settings
from hefspark.spark.session import get_spark

try:
    settings = Settings(master="local[1]", spark={"executorEnv.DB_PASS": "hu sh"})
    spark = get_spark(settings, light=True)
    assert spark.conf.get("spark.executorEnv.DB_PASS") == "hu sh"
    started = pathlib.Path("started").absolute()
    spark.sparkContext.parallelize([0]).map(lambda _: started.touch() or time.sleep(600)).collect()
except BaseException as error:
    sys.exit(report_failure(error))
"""


@pytest.mark.parametrize("moment", ["start-up", "task"])
def test_ctrl_c_prints_one_line_and_leaves_no_process(tmp_path, clean_environment, moment):
    command = [sys.executable, "-c", WAITING_JOB]
    options = {"cwd": tmp_path, "env": clean_environment, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(command, start_new_session=True, **options) as job:

        def jvms():
            return [child for child in job.children() if "SparkSubmit" in command_line(child)]

        while not (jvms() if moment == "start-up" else (tmp_path / "started").exists()):
            assert job.poll() is None, job.stderr.read()
            time.sleep(0.05)
        assert "DB_PASS" not in command_line(jvms()[0])
        started = job.children(recursive=True)
        os.killpg(job.pid, signal.SIGINT)
        assert job.wait(120) == 130
        for _ in range(600):
            if not (alive := [process for process in started if command_line(process)]):
                break
            time.sleep(0.1)
        for process in alive:
            process.kill()
        assert not alive
        assert job.stderr.read() == "hefspark: interrupted. The same command resumes.\n"


def command_line(process):
    """Nothing, once the process has ended."""
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""
