"""One job at a time for each output folder. A dead job's lock is taken over.

A job first writes a lock of its own and then looks for others, so two that start together cannot
both go on. That needs no atomic operation, which object stores lack.
"""

import json
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from hefspark.errors import OutputError
from hefspark.store.locations import Location

_PREFIX = "lock-"
_BEAT_SECONDS = 5.0
_MISSED_BEATS = 6


@contextmanager
def locked(locks: Location, folder: Location) -> Iterator[Callable[[], None]]:
    """Keep a file in `locks` that names this process and is rewritten while it lives.

    Yields a check that the lock is still held: a job that stalls can be taken for dead.
    """
    lock, released = locks / f"{_PREFIX}{uuid.uuid4().hex}", threading.Event()
    me = {"machine": _machine(), "pid": os.getpid(), "born": psutil.Process().create_time()}
    writing = threading.Lock()

    def beat() -> None:
        lock.write_bytes(json.dumps({**me, "beat": time.time()}).encode())

    def confirm() -> None:
        with writing:
            if not lock.exists():
                raise OutputError(f"Another job took over {folder}. Run this one again after it.")

    def keep_beating() -> None:
        while not released.wait(_BEAT_SECONDS):
            with writing, suppress(Exception):  # a full disk is the job's to report
                if lock.exists():
                    beat()

    beat()
    heart = threading.Thread(target=keep_beating, daemon=True)
    heart.start()
    try:
        for other in locks.children():
            if other.name.startswith(_PREFIX) and other != lock:
                if _is_alive(other):
                    raise OutputError(
                        f"Another job is writing {folder}. Wait for it, or choose another --out."
                    )
                other.delete()
        yield confirm
    finally:
        released.set()
        heart.join()
        lock.delete()


def _machine() -> str:
    """Where process numbers mean the same. Containers can share a host name."""
    with suppress(OSError):
        return f"{socket.gethostname()} {os.readlink('/proc/self/ns/pid')}"
    return socket.gethostname()


def _is_alive(lock: Location) -> bool:
    seen = _read(lock)
    with suppress(ValueError, KeyError, psutil.AccessDenied):
        holder = json.loads(seen)
        if holder["machine"] == _machine():
            try:
                process = psutil.Process(holder["pid"])
                if process.status() == psutil.STATUS_ZOMBIE:
                    return False
                if abs(process.create_time() - holder["born"]) < 2:
                    return True
            except psutil.NoSuchProcess:
                return False
    # Clocks differ between machines, so watch for a beat instead of comparing times.
    for _ in range(_MISSED_BEATS):
        if not lock.exists():
            return False
        time.sleep(_BEAT_SECONDS)
        if _read(lock) not in (seen, b""):
            return True
    return False


def _read(lock: Location) -> bytes:
    """Nothing, if its holder is rewriting or removing it just now."""
    try:
        return lock.read_bytes()
    except Exception:
        return b""
