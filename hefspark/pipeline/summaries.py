"""The closing summary of a command, from the manifests that it wrote."""

from collections.abc import Iterable, Iterator
from typing import Any

from hefspark.corpus.readers import ReadAccount

Manifest = dict[str, Any]
Lines = Iterator[tuple[str, str]]


def print_summary(out: str, *manifests: Manifest, found: Iterable[tuple[str, str]] = ()) -> None:
    """The manifests are those of consecutive stages, and the last one is that of `out`.

    `found` is an analysis's own lines, each a short title and a text.
    """
    lines = (
        list(ReadAccount.model_validate(manifests[0]["input"]).lines())
        if "input" in manifests[0]
        else []
    )
    for manifest in manifests:
        lines += _BY_KIND[manifest["kind"]](manifest) if manifest["kind"] in _BY_KIND else []
    lines += [*found, ("Wrote", f"{out}: {', '.join(manifests[-1]['contents'])}")]
    for title, text in lines:
        print(f"{title:<10}{text}")


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counts.items() if n)


def _corpus(manifest: Manifest) -> Lines:
    counts = manifest["counts"]
    names = {"japanese": "Japanese", "english": "English", "other_language": "in other languages"}
    yield "Languages", _counts({text: counts[name] for name, text in names.items()}) or "none"


def _topics(manifest: Manifest) -> Lines:
    sizes = " + ".join(f"{run['topic_count']:,}" for run in manifest["runs"])
    source = f"{manifest['training_posts']:,} posts"
    if manifest["sample_share"] < 1:
        source = f"a {manifest['sample_share']:.1%} sample ({source})"
    yield "Topics", f"{sizes} by {manifest['engine']}, over {manifest['terms']:,} terms of {source}"


def _model(manifest: Manifest) -> Lines:
    labels = manifest["labels"]
    sources = {"labelled posts": labels["own"], "model-written starter posts": labels["starter"]}
    aspects = f"{len(manifest['aspects'])} aspects by the {manifest['method']} method"
    yield "Model", f"{aspects}, from {_counts(sources)}"


def _scores(manifest: Manifest) -> Lines:
    counts = manifest["counts"]
    yield "Scored", f"{counts['scored']:,} of {counts['posts']:,} posts"
    if unscored := _counts(counts["unscored"]):
        yield "Unscored", unscored


_BY_KIND = {"corpus": _corpus, "topics": _topics, "model": _model, "scores": _scores}
