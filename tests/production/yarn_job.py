"""The driver of trial_yarn.py: the other commands on HDFS, and two killed containers."""

import io
import json
import shlex
import threading
from contextlib import contextmanager, redirect_stderr, suppress
from importlib import resources

import numpy as np
import pandas as pd
import psutil

from hefspark.cli import main
from hefspark.settings import build_settings
from hefspark.spark.session import get_spark
from hefspark.store.locations import locate

DATA, OUT = "hdfs:///data", "hdfs:///data/job"
COMMANDS = """
fit $D/run/topics --labels $D/labels.csv --out $O/model
promote $O/model --labels $D/held_out.csv --out $O/models
evaluate $O/model --labels $D/held_out.csv --out $O/evaluation
score $O/models $O/corpus --out $O/scored --from 2026-06-01 --to 2026-06-08
find $D/run --aspect Eating --out $O/found.csv
summarize $D/run --by day --out $O/shares.csv
compare $D/run --split 2026-06-05 --out $O/compare
suggest $O/model $D/run/corpus --count 20 --out $O/sheet.csv
prepare $O/year.csv --out $O/year
mood $O/year --out $O/mood
bursts $O/year --keyword rain --out $O/bursts
nowcast $O/year --target $O/target.csv --out $O/nowcast
events $D/run/corpus --out $O/events
impact $O/year --out $O/impact
classify train $O/classes.csv --method svm --out $O/classifier
classify apply $O/classifier $D/run/corpus --out $O/classified
child-age $O/year --out $O/ages
"""

spark = get_spark(build_settings(open("trial.toml").read()))  # noqa: SIM115
findings = {"commands": {}, "killed": {}}


def command(line):
    """Note the command's last words if it fails."""
    words = shlex.split(line.replace("$D", DATA).replace("$O", OUT))
    with redirect_stderr(io.StringIO()) as said, suppress(SystemExit):
        if main([*words, "--config", f"{DATA}/trial.toml"]) == 0:
            said.truncate(0)
    findings["commands"][line] = said.getvalue()[-600:]


@contextmanager
def container_killed(name, stages):
    """Kill an executor while it works, so many stages from now. The trial has its own processes."""
    tracker, ended, seen = spark.sparkContext.statusTracker(), threading.Event(), set()

    def watch():
        while len(seen) < stages and not ended.wait(0.02):
            active = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
            seen.update(stage.stageId for stage in active if stage.numActiveTasks)
        for process in () if ended.is_set() else psutil.process_iter(["name", "cmdline"]):
            line = " ".join(process.info["cmdline"] or ())
            if process.info["name"] == "java" and "ExecutorBackend" in line:
                process.kill()
                findings["killed"][name] = True
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    yield
    ended.set()
    watcher.join()


def write(name, frame):
    locate(f"{OUT}/{name}").write_bytes(frame.to_csv(index=False).encode())


sample = pd.read_csv(resources.files("hefspark.pipeline.demo") / "data/sample_posts.csv")
write("history.csv", sample[::2])
draw = np.random.default_rng(0)
year = sample.sample(3000, replace=True, random_state=0).assign(id=range(3000))
year["text"] += [
    f" {months}ヶ月の息子の夜泣き" if months < 12 else "" for months in draw.integers(1, 99, 3000)
]
year["created_at"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(draw.integers(0, 8700, 3000), "h")
year["user_id"] = author = draw.integers(1, 100, 3000)
write(
    "year.csv", year.assign(followers_count=author**2, friends_count=50, listed_count=author // 9)
)
rain = year["text"].str.contains("rain|雨").set_axis(year["created_at"]).resample("W").mean()
write("target.csv", pd.DataFrame({"date": rain.index.date, "value": rain.to_numpy()}))
classes = pd.read_csv(io.BytesIO(locate(f"{DATA}/labels.csv").read_bytes()))
write("classes.csv", classes.rename(columns={"aspect": "label"}))

with container_killed("topics", stages=7):
    command("topics $D/run/corpus --out $O/topics")
command("prepare $O/history.csv --out $O/corpus --from 2026-06-01 --to 2026-06-07")
with container_killed("daily", stages=5):
    command("prepare $D/posts --out $O/corpus --from 2026-06-08 --to 2026-06-08")
for line in COMMANDS.strip().splitlines():
    command(line)
locate(f"{OUT}/findings.json").write_bytes(json.dumps(findings).encode())
