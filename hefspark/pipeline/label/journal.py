"""The answers that were paid for, kept beside the label file so that no post is sent twice."""

import hashlib
import json
import threading
from contextlib import suppress
from pathlib import Path


class Journal:
    """Lines of JSON, each a hash and its aspects. It holds no text, address or key."""

    def __init__(self, sheet: Path) -> None:
        self._sheet, self._lock = sheet, threading.Lock()
        self.file = sheet.with_name(f"{sheet.name}.answers")
        self.answers: dict[str, list[str]] = {}
        for line in self.file.read_bytes().splitlines() if self.file.exists() else []:
            with suppress(ValueError, TypeError):  # a kill may have cut the line
                key, aspects = json.loads(line)
                self.answers[key] = aspects

    def add(self, key: str, aspects: list[str]) -> None:
        """Store an answer at once. No aspects stand for a reply that could not be used."""
        with self._lock, self.file.open("a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps([key, aspects])}")  # so that a cut line spoils no other
            self.answers[key] = aspects

    def add_sheet(self) -> None:
        """Note the label file as it was written."""
        self.add(self._sheet_key(), [])

    def has_sheet(self) -> bool:
        """Whether the label file is one that was noted, and so holds nobody's corrections."""
        return self._sheet.is_file() and self._sheet_key() in self.answers

    def _sheet_key(self) -> str:
        return hashlib.sha256(self._sheet.read_bytes()).hexdigest()
