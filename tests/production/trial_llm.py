"""`label` against a real llama.cpp server on loopback: `make trial-llm`.

It needs `llama-server` on the PATH, such as conda-forge's. HEFSPARK_GGUF may name a model file.
A model this small shows that the protocol works. It says nothing of how accurate labels can be.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from importlib import resources
from pathlib import Path

import pytest

from hefspark.aspects.label_file import read_labels
from hefspark.aspects.starter import LIFE_ASPECTS
from hefspark.settings import Settings

POSTS = resources.files("hefspark.pipeline.demo") / "data" / "sample_posts.csv"
KEY, COUNT = "key-for-the-trial", 20


def small_model(folder):
    install = ("-m", "pip", "install", "--quiet", "--target", folder, "gguf", "huggingface_hub")
    subprocess.run([sys.executable, *install], check=True)
    convert = (Path(__file__).with_name("smollm_to_gguf.py"), folder / "small.gguf")
    subprocess.run([sys.executable, *convert], check=True, env={**os.environ, "PYTHONPATH": folder})
    return folder / "small.gguf"


@pytest.fixture
def url(tmp_path_factory):
    if not shutil.which("llama-server"):
        pytest.skip("no llama-server on the PATH; conda-forge's llama.cpp package has one")
    model = os.environ.get("HEFSPARK_GGUF") or small_model(tmp_path_factory.mktemp("model"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    address = ("--host", "127.0.0.1", "--port", port, "--api-key", KEY)
    server = subprocess.Popen(
        ["llama-server", "-m", model, *address, "-t", "1", "-np", "1", "-c", "2048"]
    )
    try:
        while server.poll() is None:
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def test_a_killed_run_is_carried_on_and_every_reply_follows_the_schema(url, tmp_path):
    sheet, journal = tmp_path / "labels.csv", tmp_path / "labels.csv.answers"
    command = [sys.executable, "-m", "hefspark", "label", POSTS, "--out", sheet, "--lang", "en"]
    command += ["--llm", url, "--llm-model", "small", "--count", str(COUNT), "--parallel", "2"]
    environment = {**os.environ, "OPENAI_API_KEY": KEY}

    first = subprocess.Popen(command, env=environment, start_new_session=True)
    while not journal.exists() or journal.read_text().count("\n") < 5:
        assert first.poll() is None
        time.sleep(0.05)
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    paid = journal.read_text().count("\n")

    said = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True)
    print(said.stdout)
    assert f"Sent {COUNT - paid} posts; {paid} were answered before" in said.stdout
    labels = read_labels(sheet, Settings(), LIFE_ASPECTS)
    assert len(labels) == COUNT
    assert set(labels.aspects) <= set(LIFE_ASPECTS)
    assert {choice.annotator for choices in labels.choices for choice in choices} == {"small"}
