"""A server that speaks OpenAI's chat protocol: its address, its limits and its faults."""

from __future__ import annotations

import email.utils
import os
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from hefspark.errors import InputError, SetupError
from hefspark.pipeline.label.question import Question
from hefspark.pipeline.label.settings import LabelSettings

KEY_VARIABLE = "OPENAI_API_KEY"

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_FIRST_PAUSE, _LONGEST_OWN_PAUSE, _LONGEST_ASKED_PAUSE = 0.5, 30, 600
_RETRIES_BEFORE_ANY_REPLY = 2
_ABOUT_THE_POST, _PASSING = (400, 413, 422), (408, 409, 429)
_REMEDIES = {
    401: f"Set the environment variable {KEY_VARIABLE} to a key that it accepts.",
    403: f"Check that the key in {KEY_VARIABLE} may use this model.",
    404: "Check --llm, which usually ends in /v1, and --llm-model.",
}


class Reply(NamedTuple):
    text: str
    is_refusal: bool = False
    """Whether the server turned the request down, in which case `text` is its reason."""


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class Server:
    """Asks one question of many posts. Threads share it, and so share every pause."""

    def __init__(self, url: str, model: str, question: Question, settings: LabelSettings) -> None:
        try:
            import openai
        except ImportError:
            raise SetupError(
                "`label` needs an extra. In the checkout run: pip install '.[llm]'"
            ) from None
        self.url, self._question, self._settings = _base_url(url), question, settings
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        # Posts go to the address that was named: never through a redirect, nor a proxy if local.
        is_local = urlsplit(self.url).hostname in _THIS_MACHINE
        self._client = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            timeout=settings.timeout_seconds,
            max_retries=0,  # its own retries would pause one thread only
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )
        self._options: dict[str, Any] = {"model": model, "temperature": 0}
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._not_before, self._has_replied = 0.0, False

    def ask(self, message: str) -> Reply:
        """Send one message, again if need be. A fault that is not the message's own raises."""
        import openai

        failures = 0
        while True:
            self._wait_for_turn()
            options, asked_pause = dict(self._options), None
            try:
                return self._request(message, options)
            except openai.APIConnectionError as error:
                reason = f"no answer ({self._quoted(error.__cause__ or error)})"
            except openai.APIStatusError as error:
                self._has_replied, status = True, error.status_code
                reason = f"status {status} ({self._quoted(error.body or error.message)})"
                if error.param == "temperature" and "temperature" in options:
                    self._options.pop("temperature", None)  # reasoning models allow no other
                    continue
                if status in _ABOUT_THE_POST:
                    return Reply(reason, is_refusal=True)
                if (status < 500 and status not in _PASSING) or error.code == "insufficient_quota":
                    raise self._fault(reason, _REMEDIES.get(status, "")) from None
                asked_pause = _retry_after(error.response.headers)
            most = self._settings.retries if self._has_replied else _RETRIES_BEFORE_ANY_REPLY
            pause = asked_pause or min(_FIRST_PAUSE * 2**failures, _LONGEST_OWN_PAUSE)
            if failures >= min(most, self._settings.retries) or pause > _LONGEST_ASKED_PAUSE:
                raise self._fault(reason, "Check that the server is running, or try later.")
            with self._lock:
                self._not_before = max(self._not_before, time.monotonic() + pause)
            failures += 1

    def stop(self) -> None:
        """Let the open requests end, and start no other."""
        self._stopped.set()

    def _request(self, message: str, options: dict[str, Any]) -> Reply:
        messages = [
            {"role": "system", "content": self._question.instructions},
            {"role": "user", "content": message},
        ]
        options |= {"messages": messages, "response_format": self._question.response_format}
        body = self._client.chat.completions.with_raw_response.create(**options).content
        self._has_replied = True
        try:
            return Reply(_Completion.model_validate_json(body).choices[0].message.content or "")
        except ValidationError:
            return Reply(
                f"no chat completion ({self._quoted(body.decode(errors='replace'))})", True
            )

    def _wait_for_turn(self) -> None:
        rate = self._settings.requests_per_minute
        while not self._stopped.is_set():
            with self._lock:
                if (left := self._not_before - time.monotonic()) <= 0:
                    self._not_before = time.monotonic() + (60 / rate if rate else 0)
                    return
            self._stopped.wait(left)
        raise InterruptedError

    def _quoted(self, said: object) -> str:
        """The start of what the server said, on one line. Some repeat the key."""
        text = str(said.get("message", said) if isinstance(said, dict) else said)
        return " ".join((text.replace(self._key, "…") if self._key else text).split())[:200]

    def _fault(self, reason: str, remedy: str) -> SetupError:
        again = "The same command carries on from the answers so far."
        return SetupError(" ".join(filter(None, (f"{self.url} gave {reason}.", remedy, again))))


def _base_url(url: str) -> str:
    """The address up to /chat/completions. A bare host gets the usual /v1."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.username or parts.password or parts.query:
            raise InputError(f"--llm may hold no password or query. Put the key in {KEY_VARIABLE}.")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            path = parts.path.rstrip("/").removesuffix("/chat/completions")
            return f"{parts.scheme}://{parts.netloc}{path if parts.path.strip('/') else '/v1'}"
    raise InputError(f"--llm {url!r} is not an address. Write one like http://localhost:8080/v1.")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks to wait, which it may give as a date."""
    asked = headers.get("retry-after", "")
    with suppress(ValueError):
        return float(asked)
    with suppress(ValueError):
        return email.utils.parsedate_to_datetime(asked).timestamp() - time.time()
    return None
