"""Hadoop's S3 connector against a SeaweedFS server: `make trial-s3`."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hefspark.spark.installation import jar_version

KEY, SECRET = "trial", "not-a-real-secret"


@pytest.fixture(scope="module")
def weed(checkout):
    """The server's program, from PATH or else from conda-forge."""
    prefix = checkout / "build/seaweedfs"
    if not (program := Path(shutil.which("weed") or prefix / "bin/weed")).exists():
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))))
        create = [
            conda,
            "create",
            "--yes",
            "--quiet",
            "--prefix",
            prefix,
            "--channel",
            "conda-forge",
        ]
        subprocess.run([*create, "seaweedfs"], check=True)
    return program


@pytest.fixture(scope="module")
def connector(maven_jar):
    """The jars that `--packages` would fetch, which the trial's own network cannot."""
    version = jar_version("hadoop-client-api")
    project = maven_jar("org.apache.hadoop", "hadoop-project", version, "pom").read_text()
    needed = {
        ("software.amazon.awssdk", "bundle"): "aws-java-sdk-v2",
        ("software.amazon.s3.analyticsaccelerator", "analyticsaccelerator-s3"): (
            "amazon-s3-analyticsaccelerator-s3"
        ),
    }
    jars = [maven_jar("org.apache.hadoop", "hadoop-aws", version)]
    for artifact, name in needed.items():
        jars += [maven_jar(*artifact, at) for at in re.findall(f"<{name}.version>(.*?)<", project)]
    return ":".join(map(str, jars))


@pytest.fixture(scope="module")
def folder(loopback, weed, connector, sample, write_labels):
    """A running server with the bucket `trial`, and the settings that reach it."""
    folder = loopback.folder
    credentials = [{"accessKey": KEY, "secretKey": SECRET}]
    identity = {
        "name": KEY,
        "credentials": credentials,
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (folder / "volumes").mkdir()
    server = ["server", "-ip=127.0.0.1", "-dir=volumes", "-master.volumeSizeLimitMB=64"]
    server += ["-master.telemetry=false", "-volume.max=32", "-s3", "-s3.config=s3.json"]
    loopback.start("server", weed, *server)
    loopback.wait_until(lambda: "Start Seaweed S3" in loopback.said("server"), "server")
    bucket = 'echo "s3.bucket.create -name trial" | "$0" shell -master=127.0.0.1:9333'
    loopback.run("bucket", "sh", "-c", bucket, weed)
    loopback.environment |= {"AWS_EC2_METADATA_DISABLED": "true"}
    without_credentials = f"""
        topics = {{ count = 8, iterations = 3 }}
        fit.starter = "off"
        [spark]
        driver.extraClassPath = "{connector}"
        driver.extraJavaOptions = "-XX:TieredStopAtLevel=1"
        [spark.hadoop.fs.s3a]
        endpoint = "http://127.0.0.1:8333"
        "endpoint.region" = "us-east-1"
        path.style.access = true
        aws.credentials.provider = "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"
    """
    (folder / "anonymous.toml").write_text(without_credentials)
    (folder / "s3.toml").write_text(
        f'{without_credentials}access.key = "{KEY}"\nsecret.key = "{SECRET}"'
    )
    shutil.copy(sample, folder / "posts.csv")
    write_labels(folder / "labels.csv", slice(0, None, 8))
    return folder


def test_run_promote_daily_runs_a_second_writer_and_a_kill(loopback, folder, checkout):
    """s3_job.py makes the checks, as only a job can reach the server."""
    job = [checkout / "scripts/submit.sh", Path(__file__).with_name("s3_job.py")]
    loopback.run("killed", *job, "until-killed", "--config", "s3.toml", status=-signal.SIGKILL)
    said = loopback.run("resumed", *job, "resume", "--config", "s3.toml")
    assert "All checks passed" in said and SECRET not in said


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("s3a://trial/posts.csv", ["--config", "anonymous.toml"], "no credentials for S3"),
        ("s3://trial/posts.csv", [], "--packages org.apache.hadoop:hadoop-aws:3."),
        ("s3a://trial/posts.csv", [], "--packages org.apache.hadoop:hadoop-aws:3."),
    ],
)
def test_what_is_missing_is_named_in_one_line(loopback, folder, path, options, message):
    command = [sys.executable, "-m", "hefspark", "prepare", path, "--out", "corpus", *options]
    [line] = loopback.run("refused", *command, status=1).splitlines()
    assert message in line
