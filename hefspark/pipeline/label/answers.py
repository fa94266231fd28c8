"""Sending many messages at once, and stopping early when none of the replies is of use."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed

from hefspark.errors import SetupError
from hefspark.pipeline.label.journal import Journal
from hefspark.pipeline.label.question import Question
from hefspark.pipeline.label.server import Server
from hefspark.spark.progress import log, step

_TRIAL_POSTS = 10


def fetch_answers(
    messages: Mapping[str, str], question: Question, server: Server, journal: Journal, parallel: int
) -> int:
    """Send the messages whose keys the journal lacks, add their answers, and return how many.

    A request that the server turns down costs nothing, so it is left for the next run to repeat.
    """

    def fetch(key: str) -> str | None:
        reply = server.ask(messages[key])
        if reply.is_refusal:
            return reply.text
        journal.add(key, aspects := question.aspects_in(reply.text))
        return None if aspects else "a reply outside the schema"

    keys, tried = [key for key in messages if key not in journal.answers], 0
    log.info(f"Sending {len(keys):,} of {len(messages):,} posts to {server.url}")
    with step("Labelling") as report, ThreadPoolExecutor(parallel) as pool:
        try:
            # One at a time until an answer is usable, so that a wrong set-up costs little.
            while tried < len(keys) and not any(map(journal.answers.get, messages)):
                problem, tried = fetch(keys[tried]), tried + 1
                if problem and tried == min(_TRIAL_POSTS, len(keys)):
                    raise SetupError(
                        f"None of the first {tried} replies could be used; {server.url} last gave "
                        f"{problem}. Use a server and model that support JSON schemas."
                    )
            pending = [pool.submit(fetch, key) for key in keys[tried:]]
            for done, future in enumerate(as_completed(pending), tried + 1):
                future.result()
                report(done, len(keys))
        finally:
            server.stop()
    return len(keys)
