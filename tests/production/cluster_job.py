"""The driver of trial_cluster.py: the commands on a cluster, with and without a killed worker."""

import io
import json
import logging
import os
import signal
import sys
import threading
import time
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

import hefspark
from hefspark.cli import main
from hefspark.spark.session import get_spark

DATA = "viewfs://trial/data"
LDA = ["--topics", "8", "--iterations", "6", "--set", "topics.partitions=2"]
LDA += ["--set", "mllib.checkpoint_interval=3"]

spark = get_spark()
tracker = spark.sparkContext.statusTracker()
messages, findings = [], {}


class Recorder(logging.Handler):
    def emit(self, record):
        messages.append(record.getMessage())


def command(*arguments):
    assert main(list(arguments)) == 0, arguments


def refusal(*arguments):
    with redirect_stderr(io.StringIO()) as said:
        assert main(list(arguments)) == 1, arguments
    return said.getvalue().splitlines()[-1]


def said(text):
    return any(text in message for message in messages)


def await_two_executors():
    deadline = time.monotonic() + 900
    while time.monotonic() < deadline:
        # The mount namespace tells workers apart, and only a started one takes a task.
        pair = spark.sparkContext.parallelize(range(2), 2)
        seen = pair.map(lambda _: time.sleep(1) or os.readlink("/proc/self/ns/mnt")).collect()
        if len(set(seen)) == 2:
            return
    raise TimeoutError("the second executor did not come")


@contextmanager
def worker_killed(name, number, is_due):
    """Kill a worker once `is_due(stage)` holds for a stage that has both executors at work."""
    await_two_executors()
    messages.clear()
    ended, hit = threading.Event(), []

    def watch():
        while not ended.wait(0.01):
            for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())):
                if stage.numActiveTasks >= 2 and is_due(stage):
                    pid = Path(os.environ["CLUSTER_FOLDER"], f"worker-{number}.pid").read_text()
                    os.kill(int(pid), signal.SIGKILL)
                    hit.append(list(messages))
                    return

    jobs_before = set(tracker.getJobIdsForGroup())
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
    jobs = map(tracker.getJobInfo, set(tracker.getJobIdsForGroup()) - jobs_before)
    stages = filter(None, (tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds))
    findings[name] = {"said_before": hit, "lost_tasks": sum(s.numFailedTasks for s in stages)}


def stages_into_lda(count):
    first = []

    def is_due(stage):
        if said("Building the vocabulary: done") and not first:
            first.append(stage.stageId)
        return bool(first) and stage.stageId >= first[0] + count

    return is_due


logging.getLogger("hefspark").addHandler(Recorder())
driver_only = [str(Path(hefspark.__file__).parent), sys.prefix, os.getcwd()]
await_two_executors()
findings["executors see"] = (
    spark.sparkContext.parallelize(range(4), 4)
    .flatMap(lambda _: [path for path in driver_only if os.path.isdir(path) and os.listdir(path)])
    .collect()
)
findings["executors import"] = (
    spark.sparkContext.parallelize(range(4), 4).map(lambda _: hefspark.__file__).collect()
)
findings["properties"] = dict(spark.sparkContext.getConf().getAll())

labels = ["--labels", f"{DATA}/labels.csv", "--set", "fit.starter=off"]
command("run", f"{DATA}/posts", *labels, "--out", f"{DATA}/run", *LDA)
for number, engine in enumerate(name for name in ("gibbs", "mllib") if name in sys.argv):
    training = ["topics", f"{DATA}/run/corpus", *LDA, "--engine", engine, "--out"]
    if engine != "gibbs":
        command(*training, f"{DATA}/{engine}")
    with worker_killed(engine, 1 + number % 2, stages_into_lda(5 if engine == "gibbs" else 30)):
        command(*training, f"{DATA}/{engine}-killed")
# A corpus in days has a file for each, and so gives scoring enough tasks to be caught at.
days = ["--from", "2026-06-01", "--to", "2026-06-14"]
command("prepare", f"{DATA}/posts", "--out", f"{DATA}/days", *days)
with worker_killed("score", 2, lambda stage: stage.numTasks >= 6 and stage.numCompletedTasks >= 2):
    command("score", f"{DATA}/run/model", f"{DATA}/days", "--out", f"{DATA}/score-killed")

findings["local out"] = refusal("prepare", f"{DATA}/posts", "--out", "corpus")
# One path that leads to UniDic on the driver, and to the shipped IPADIC on an executor.
dictionary = "text.dictionary=/proc/self/cwd/hefspark_libraries/ipadic/dicdir"
findings["dictionary"] = refusal(
    "prepare", f"{DATA}/posts", "--out", f"{DATA}/other", "--set", dictionary
)
Path("findings.json").write_text(json.dumps(findings))
