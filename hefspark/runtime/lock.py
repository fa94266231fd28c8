"""One job at a time for each output folder. A dead job's lock is taken over."""

import json
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from hefspark.errors import OutputError
from hefspark.runtime.storage import Location

_BEAT_SECONDS = 5.0
_MISSED_BEATS = 6


@contextmanager
def locked(lock: Location, folder: Location) -> Iterator[None]:
    """Hold `lock`, a file that names this process and is rewritten while it lives."""
    if lock.exists() and _is_alive(lock):
        raise OutputError(f"Another job is writing {folder}. Wait for it, or choose another --out.")
    me = {"host": socket.gethostname(), "pid": os.getpid(), "born": psutil.Process().create_time()}
    released = threading.Event()

    def beat() -> None:
        lock.write_bytes(json.dumps({**me, "beat": time.time()}).encode())

    def keep_beating() -> None:
        while not released.wait(_BEAT_SECONDS):
            with suppress(Exception):  # a full disk is the job's to report
                beat()

    beat()
    heart = threading.Thread(target=keep_beating, daemon=True)
    heart.start()
    try:
        yield
    finally:
        released.set()
        heart.join()
        lock.delete()


def _is_alive(lock: Location) -> bool:
    seen = lock.read_bytes()
    with suppress(ValueError, KeyError):
        holder = json.loads(seen)
        if holder["host"] == socket.gethostname():
            try:
                process = psutil.Process(holder["pid"])
                is_same = abs(process.create_time() - holder["born"]) < 2
                return is_same and process.status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False
    # Clocks differ between machines, so watch for a beat instead of comparing times.
    for _ in range(_MISSED_BEATS):
        time.sleep(_BEAT_SECONDS)
        if not lock.exists():
            return False
        if lock.read_bytes() != seen:
            return True
    return False
