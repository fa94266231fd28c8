"""Hadoop's own HDFS and YARN servers: `make trial-yarn`, or `-k short` for a single job."""

import json
import os
import shutil
import sys
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
import pytest

import hefspark
from hefspark.spark.installation import jar_version, spark_home

QUICK_JVM = "-XX:TieredStopAtLevel=1"
SITE = {
    "core": {"fs.defaultFS": "hdfs://127.0.0.1:8020", "hadoop.tmp.dir": "{folder}/hadoop"},
    "hdfs": {"dfs.replication": 1, "dfs.namenode.safemode.extension": 0},
    "yarn": {
        "yarn.resourcemanager.hostname": "127.0.0.1",
        "yarn.resourcemanager.am.max-attempts": 1,
        "yarn.nodemanager.hostname": "${node}",
        "yarn.nodemanager.local-dirs": "{folder}/${node}/local",
        "yarn.nodemanager.log-dirs": "{folder}/${node}/logs",
        # A container is limited to the stock 8 GB, and is killed if it uses more than it asked for.
        "yarn.nodemanager.resource.memory-mb": 10240,
        "yarn.nodemanager.vmem-check-enabled": "false",
        "yarn.nodemanager.disk-health-checker.enable": "false",
    },
}
QUEUES = {"root.queues": "default", "root.default.capacity": 100, "maximum-am-resource-percent": 1}
SETTINGS = f"""
topics = {{ count = 8, iterations = 4, partitions = 2 }}
fit.starter = "off"
[spark]
ui.enabled = false
locality.wait = 0
sql.shuffle.partitions = 2
driver.extraJavaOptions = "{QUICK_JVM}"
executor.extraJavaOptions = "{QUICK_JVM}"
"""
LOGGING = """rootLogger = info, all
appender.all.type = Console
appender.all.name = all
"""


def write_site(file, values):
    entries = (
        f"<property><name>{name}</name><value>{escape(str(value))}</value></property>"
        for name, value in values.items()
    )
    text = f"<configuration>{''.join(entries)}</configuration>"
    file.write_text(text.replace("{folder}", str(file.parents[1])))


class Cluster:
    """A name node, a data node, a resource manager and two node managers."""

    def __init__(self, loopback, checkout, server_jars):
        self.loopback, self.checkout, self.folder = loopback, checkout, loopback.folder
        for name in ("conf", "servers", "jars", "driver"):
            (self.folder / name).mkdir()
        for name, values in SITE.items():
            write_site(self.folder / f"conf/{name}-site.xml", values)
        own_disk = {"fs.AbstractFileSystem.file.impl": "QuickLocalFs"}
        write_site(self.folder / "servers/yarn-site.xml", SITE["yarn"] | own_disk)
        queues = {f"yarn.scheduler.capacity.{name}": value for name, value in QUEUES.items()}
        write_site(self.folder / "conf/capacity-scheduler.xml", queues)
        (self.folder / "logging.properties").write_text(LOGGING)
        (self.folder / "driver/trial.toml").write_text(SETTINGS)
        # Spark lies in the environment that is hidden from the node managers.
        loopback.run("mount", "mount", "--bind", spark_home() / "jars", self.folder / "jars")
        needed = ("hadoop-client-", "slf4j", "jcl-over", "log4j", "snappy", "leveldb", "jakarta.")
        jars = [name for name in os.listdir(spark_home() / "jars") if name.startswith(needed)]
        paths = [
            self.folder / "servers",
            self.folder / "conf",
            *server_jars,
            *(self.folder / "jars" / jar for jar in jars),
        ]
        java = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("java")).resolve().parents[1])
        loopback.environment |= {"HADOOP_CONF_DIR": f"{self.folder}/conf", "JAVA_HOME": str(java)}
        self._java = [java / "bin/java", QUICK_JVM, "-XX:+UseSerialGC", "-Xmx512m"]
        self._java += ["--add-opens=java.base/java.lang=ALL-UNNAMED"]
        self._java += [f"-Dlog4j2.configurationFile={self.folder}/logging.properties"]
        classpath = ["-cp", ":".join(map(str, paths))]
        self._java += classpath
        source = Path(__file__).with_name("QuickLocalFs.java")
        loopback.run("javac", java / "bin/javac", "-proc:none", *classpath, "-d", "servers", source)

    def start(self):
        def start(name, main, *before, **environment):
            java = [*before, *self._java, f"-Dnode={name}", f"org.apache.hadoop.{main}"]
            return self.loopback.start(name, *java, **environment)

        name_node = "hdfs.server.namenode.NameNode"
        self.loopback.run("format", *self._java, f"org.apache.hadoop.{name_node}", "-format")
        servers = {
            "name": start("name", name_node),
            "data": start("data", "hdfs.server.datanode.DataNode"),
            "yarn": start("yarn", "yarn.server.resourcemanager.ResourceManager"),
        }
        hide = (
            'for n in 1 2 3; do [ ! -d "$1" ] || mount -t tmpfs none "$1"; shift; done; exec "$@"'
        )
        blind = ["unshare", "--mount", "sh", "-ec", hide, "node"]
        blind += [sys.prefix, self.checkout, self.folder / "driver"]
        for node in ("127.0.0.2", "127.0.0.3"):
            path = f"/usr/bin:/bin:{sys.base_prefix}/bin"
            servers[node] = start(node, "yarn.server.nodemanager.NodeManager", *blind, PATH=path)

        def is_ready():
            for name, server in servers.items():
                assert server.poll() is None, self.loopback.said(name)[-4000:]
            nodes = self.loopback.said("yarn").count("Added node")
            return nodes == 2 and "registerDatanode" in self.loopback.said("name")

        self.loopback.wait_until(is_ready, "yarn")

    def hdfs(self, *arguments):
        self.loopback.run("shell", *self._java, "org.apache.hadoop.fs.FsShell", *arguments)

    def submit(self, name, *arguments):
        command = [self.checkout / "scripts/submit.sh", *arguments, "--master", "yarn"]
        command += ["--conf", f"spark.yarn.jars=local:{self.folder}/jars/*"]
        try:
            self.loopback.run(name, *command, SPARK_SUBMIT_OPTS=QUICK_JVM)
        except AssertionError as error:
            logs = sorted(self.folder.glob("*/logs/*/*_000001/stdout"), key=os.path.getmtime)
            raise AssertionError(
                f"{error}\n{logs[-1].read_text()[-4000:] if logs else ''}"
            ) from None

    def fetch(self, name):
        self.hdfs("-get", f"/data/{name}", self.folder / name)
        return self.folder / name


@pytest.fixture(scope="module")
def cluster(loopback, checkout, maven_jar, sample, write_labels):
    version = jar_version("hadoop-client-api")
    servers = [maven_jar("org.apache.hadoop", "hadoop-client-minicluster", version)]
    for name in ("bcprov", "bcpkix", "bcutil"):  # which that jar leaves out
        servers.append(maven_jar("org.bouncycastle", f"{name}-jdk18on", "1.82"))
    cluster = Cluster(loopback, checkout, servers)
    cluster.start()
    data, posts = cluster.folder / "driver/data", pd.read_csv(sample)
    (data / "posts").mkdir(parents=True)
    for part in range(4):
        posts[part::4].to_csv(data / f"posts/{part}.csv", index=False)
    write_labels(data / "labels.csv", slice(0, None, 8))
    write_labels(data / "held_out.csv", slice(1, None, 8))
    (data / "trial.toml").write_text(SETTINGS)
    cluster.hdfs("-put", data, "/data")
    return cluster


def scores(folder):
    return pd.read_parquet(folder / "scores").sort_values("id", ignore_index=True)


@pytest.fixture(scope="module")
def cluster_run(cluster):
    """`run` with its driver on the cluster, which is sent the labels and the settings."""
    sent = ["--labels", "driver/data/labels.csv", "--config", "driver/trial.toml"]
    job = ["run", "hdfs:///data/posts", "--out", "hdfs:///data/run", *sent]
    cluster.submit("run", *job, "--deploy-mode", "cluster")
    return cluster.fetch("run")


def test_short_run_in_cluster_mode_gives_the_shares_of_predict_proba(cluster_run):
    table = scores(cluster_run)
    expected = hefspark.load(cluster_run / "model").predict_proba(table["text"])
    assert len(table) == 600 and table["aspect"].count() > 200
    np.testing.assert_allclose(table.filter(regex="^p_"), expected, atol=1e-6)
    assert (cluster_run / "report.html").exists() and not any(cluster_run.rglob("_hefspark"))


@pytest.fixture(scope="module")
def findings(cluster, cluster_run):
    """What yarn_job.py found, with speculation and dynamic allocation on."""
    properties = {
        "speculation": "true",
        "dynamicAllocation.enabled": "true",
        "dynamicAllocation.shuffleTracking.enabled": "true",
        "dynamicAllocation.maxExecutors": 2,
        "executor.maxNumFailures": 10,
    }
    conf = [
        word for name, value in properties.items() for word in ("--conf", f"spark.{name}={value}")
    ]
    job = [Path(__file__).with_name("yarn_job.py"), "--config", "driver/trial.toml", *conf]
    cluster.submit("job", *job, "--deploy-mode", "cluster")
    folder = cluster.fetch("job")
    return folder, json.loads((folder / "findings.json").read_text())


def test_every_command_runs_on_hdfs_in_cluster_mode(findings):
    assert {line: said for line, said in findings[1]["commands"].items() if said} == {}


def test_a_container_killed_during_lda_changes_no_topic(findings, cluster_run):
    folder, found = findings
    assert found["killed"]["topics"]
    tables = (
        pd.read_parquet(topics / "topics") for topics in (folder / "topics", cluster_run / "topics")
    )
    pd.testing.assert_frame_equal(*tables)


def test_a_container_killed_during_a_daily_run_loses_and_doubles_nothing(findings):
    folder, found = findings
    assert found["killed"]["daily"]
    for table in ("corpus/posts", "scored/scores"):
        ids = pd.read_parquet(folder / table)["id"]
        assert len(ids) == ids.nunique() == 600


@pytest.mark.parametrize("mode", ["local", "client"])
def test_other_modes_give_the_same_scores(cluster, cluster_run, mode):
    job = ["run", "hdfs:///data/posts", "--out", f"hdfs:///data/{mode}"]
    job += ["--labels", "hdfs:///data/labels.csv", "--config", "driver/trial.toml"]
    if mode == "local":
        cluster.loopback.run(mode, sys.executable, "-m", "hefspark", *job)
    else:
        cluster.submit(mode, *job, "--deploy-mode", mode)
    shares = (scores(folder).filter(regex="^p_") for folder in (cluster.fetch(mode), cluster_run))
    np.testing.assert_allclose(*shares, atol=1e-5)
