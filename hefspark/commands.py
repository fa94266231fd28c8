"""The list of commands. Each is the folder of its name in `hefspark.pipeline`."""

import importlib
from types import ModuleType
from typing import NamedTuple


class Command(NamedTuple):
    """A command's name, its line of help, and the functions that `hefspark` offers for it."""

    name: str
    purpose: str
    functions: tuple[str, ...]

    @property
    def key(self) -> str:
        """The name of its folder, of its file in jobs/, and of its own group of settings."""
        return self.name.replace("-", "_")

    def module(self, name: str = "") -> ModuleType:
        """Import its folder, or a module in it. Nothing does so until a command is chosen."""
        return importlib.import_module(f"hefspark.pipeline.{self.key}.{name}".rstrip("."))


COMMANDS = (
    Command("demo", "Run the main job on a bundled, model-written sample.", ("demo",)),
    Command("run", "Run the main job: prepare, topics, fit and score.", ("run",)),
    Command("inspect", "Show how the input would be read, without Spark.", ("inspect",)),
    Command("prepare", "Read and tokenize posts into a corpus.", ()),
    Command("topics", "Learn LDA topics from a corpus.", ()),
    Command("fit", "Tie topics to aspects, with your labels or the starter set.", ()),
    Command("score", "Write each post's distribution over the aspects.", ()),
    Command("predict", "Score a few texts and explain the result, without Spark.", ("predict",)),
    Command("find", "List or export the posts about some aspects.", ("find",)),
    Command("summarize", "Give the share of each aspect, with an interval.", ("summarize",)),
    Command("compare", "Test what differs between two periods or groups.", ("compare",)),
    Command("suggest", "Draw a sheet of posts to label.", ("suggest",)),
    Command("label", "Have a language model label random posts.", ("label",)),
    Command("promote", "Put a model in use, if it is no worse than the current one.", ("promote",)),
    Command("evaluate", "Measure a model and its baselines on your labels.", ("evaluate",)),
    Command("mood", "Measure joy, sadness, anger and fear over time.", ("mood",)),
    Command("bursts", "Find the periods in which a subject bursts with news.", ("bursts",)),
    Command("nowcast", "Estimate a real-world series from posts.", ("nowcast",)),
    Command("events", "Find what happened, and what people thought of it.", ("events",)),
    Command("impact", "Score each author's impact, and find what predicts it.", ("impact",)),
    Command(
        "classify",
        "Train classifiers on labelled posts, or label posts with one.",
        ("train_classifier", "apply_classifier"),
    ),
    Command(
        "child-age",
        "Find parenting posts and the child's age in each.",
        ("child_age", "posts_for_age"),
    ),
)
