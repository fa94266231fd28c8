"""The files named trial_*.py start real processes and take minutes: run them through `make`."""

import csv
import os
import re
import subprocess
import sys
import time
from contextlib import closing
from importlib import resources
from pathlib import Path

import psutil
import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def sample():
    return Path(str(resources.files("hefspark.pipeline.demo"))) / "data" / "sample_posts.csv"


@pytest.fixture(scope="session")
def write_labels(sample):
    """Writes some English starter posts as a label file, with right or wrong aspects."""
    with (resources.files("hefspark.aspects") / "data" / "posts_en.csv").open(
        encoding="utf-8"
    ) as file:
        rows = [row[:2] for row in csv.reader(file) if row[1] in ("Eating", "Traffic", "Weather")]

    def write(path, chosen, is_wrong=False):
        texts, aspects = zip(*rows[chosen], strict=True)
        wrong = {"Eating": "Traffic", "Traffic": "Weather", "Weather": "Eating"}
        with path.open("w", encoding="utf-8", newline="") as file:
            given = map(wrong.get, aspects) if is_wrong else aspects
            csv.writer(file).writerows([("text", "aspect"), *zip(texts, given, strict=True)])
        return str(path)

    return write


@pytest.fixture(scope="session")
def shell_example():
    """The first shell block under a heading of a page in docs/."""

    def find(page, heading):
        text = (CHECKOUT / "docs" / page).read_text("utf-8").partition(f"# {heading}\n")[2]
        return re.search(r"(?s)```sh\n(.*?)```", text)[1]

    return find


@pytest.fixture(scope="session")
def clean_environment():
    """Without what a Spark session in this process would have left in it."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYSPARK_")}


class Loopback:
    """Namespaces for a trial's servers and jobs. Their only network is their own loopback."""

    def __init__(self, folder, environment):
        self.folder, self.environment = folder, environment
        self._user = ["--user"] * bool(os.getuid())
        kinds = ["--net", "--uts", "--mount", "--pid"]
        unshare = ["unshare", *kinds, *["--map-root-user"] * len(self._user), "--mount-proc"]
        self._holder = psutil.Popen(
            [*unshare, "--fork", "--kill-child", sys.executable, "-c", _FIRST_PROCESS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._holder.stdout.readline(), "This trial needs Linux with namespaces allowed."
        self._first = self._holder.children()[0].pid
        self._enter = ["nsenter", f"--target={self._first}", *kinds, *self._user]
        self._enter += ["--preserve-credentials", f"--wd={folder}"]

    def start(self, name, *command, **environment):
        """Start a command that writes to NAME.log."""
        with (self.folder / f"{name}.log").open("w") as log:
            return psutil.Popen(
                [*self._enter, *map(str, command)],
                env=self.environment | environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def run(self, name, *command, status=0, **environment):
        """Run a command to its end, and return what it said."""
        ended = self.start(name, *command, **environment).wait(3000)
        assert ended == status, self.said(name)[-4000:]
        return self.said(name)

    def said(self, name):
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def wait_until(self, is_ready, name, seconds=600):
        """Wait for a condition. On failure, show the end of NAME.log."""
        deadline = time.monotonic() + seconds
        while not is_ready():
            assert time.monotonic() < deadline, self.said(name)[-4000:]
            time.sleep(0.2)

    def close(self):
        """When the first process of a namespace ends, so do all the others."""
        self._holder.communicate()


_FIRST_PROCESS = """
import fcntl, signal, socket, struct, sys
SET_FLAGS, UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
socket.sethostname("localhost")
signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that orphans are reaped
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def loopback(tmp_path_factory, clean_environment):
    own = {"HEFSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    with closing(Loopback(tmp_path_factory.mktemp("trial"), clean_environment | own)) as space:
        yield space


@pytest.fixture(scope="session")
def maven_jar():
    """Fetches one file by its coordinates with Maven, which keeps it for the next time."""

    def fetch(group, name, version, kind="jar"):
        folder = Path.home().joinpath(".m2/repository", *group.split("."), name, version)
        if not (file := folder / f"{name}-{version}.{kind}").exists():
            artifact = f"-Dartifact={group}:{name}:{version}:{kind}"
            subprocess.run(
                ["mvn", "-q", "-B", "dependency:get", "-Dtransitive=false", artifact], check=True
            )
        return file

    return fetch
