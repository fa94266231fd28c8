import logging
import threading

from hefspark.spark import progress


def test_a_step_that_reports_nothing_still_shows_that_it_lives(monkeypatch):
    lines, heard = [], threading.Event()

    def hear(level, message, arguments, **_):
        lines.append(message % arguments)
        heard.set()

    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(progress.log, "isEnabledFor", lambda level: level >= logging.INFO)
    monkeypatch.setattr(progress.log, "_log", hear)
    with progress.step("Fitting"):
        heard.wait(30)
    assert lines[0] == "Fitting: working" and lines[-1].startswith("Fitting: done in")
