"""Train classifiers on labelled posts, or label posts with one."""

from __future__ import annotations

from argparse import PARSER, Action, ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from hefspark.pipeline import arguments as shared

if TYPE_CHECKING:
    from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "step",
        nargs=PARSER,
        choices=["train", "apply"],
        action=_Step,
        help="each has its own --help",
    )


class _Step(Action):
    """A subcommand. argparse's own would forget a --set or --config that stands before it."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None
    ) -> None:
        namespace.step, *arguments = values
        own = ArgumentParser(prog=f"{parser.prog} {namespace.step}")
        (_add_training if namespace.step == "train" else _add_applying)(own)
        shared.add_out(own)
        shared.add_common_options(own)
        own.parse_intermixed_args(arguments, namespace)


def add_method_options(parser: ArgumentParser) -> None:
    methods = "naive_bayes, logistic, svm, neural_network, xgboost, forest, tree or bert"
    help_text = f"{methods}; repeatable; default: all but bert"
    add = shared.add_setting
    add(parser, "--method", "classify.methods", action="append", metavar="M", help=help_text)
    add(parser, "--encoder", "classify.encoder", metavar="NAME", help="also fine-tune this BERT")


def _add_training(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    column: dict[str, Any] = {"metavar": "COLUMN"}
    add = parser.add_argument
    add("--label", action="append", default=[], help="default: label; repeatable", **column)
    add("--group", help="keep its posts on one side of each split; default: the author", **column)
    add("--split", help="holds train or test; default: draw a fifth for the test", **column)
    add_method_options(parser)


def _add_applying(parser: ArgumentParser) -> None:
    parser.add_argument("classifier", metavar="CLASSIFIER", help="a folder that `train` wrote")
    shared.add_inputs(parser)
    parser.add_argument("--method", metavar="M", help="default: the best in validation")


def run(options: Namespace, settings: Settings) -> None:
    from hefspark.classify.examples import listed
    from hefspark.pipeline.classify import apply, train
    from hefspark.pipeline.summaries import print_summary

    if options.step == "train":
        columns = (options.label, options.group, options.split)
        manifest = train(options.inputs, options.out, settings, *columns)
        found = [*_reading(manifest), *training_lines(manifest, "Best")]
    else:
        manifest = apply(options.classifier, options.inputs, options.out, settings, options.method)
        found = [("Labels", f"by {manifest['method']}: {listed(manifest['labels'])}")]
        if manifest["unlabelled"]:
            found += [("Left", f"{manifest['unlabelled']:,} posts with no known word or language")]
    print_summary(options.out, manifest, found=found)


def training_lines(details: dict[str, Any], title: str) -> Iterator[tuple[str, str]]:
    from hefspark.classify.examples import listed

    test, scores = details["test"], f"{details['validation_f1']:.3f} in validation"
    tested = f"{test['macro_f1']:.3f} in the test (accuracy {test['accuracy']:.1%})"
    yield title, f"{details['best']}: macro F1 {scores}, {tested}"
    if details["rare_labels"]:
        needed = f"left out, as each needs {2 * details['folds']} that share no author or text"
        yield "Too few", f"{listed(details['rare_labels'])}; {needed}"


def _reading(manifest: dict[str, Any]) -> Iterator[tuple[str, str]]:
    from hefspark.classify.examples import listed

    posts, group, blank = manifest["posts"], manifest["grouped_by"], manifest["unlabelled"]
    several = f"; several a post, and {blank:,} posts have none" * manifest["multi_label"]
    dropped = {"unlabelled": 0 if several else blank, **manifest["dropped"]}
    reasons = ", ".join(f"{n:,} {why.replace('_', ' ')}" for why, n in dropped.items() if n)
    yield "Read", f"{manifest['rows']:,} rows" + (f", less {reasons}" if reasons else "")
    yield "Labels", listed(manifest["labels"]) + several
    by_group = f", by {group}" if group else ""
    yield "Split", f"{posts['training']:,} posts to train and {posts['test']:,} to test{by_group}"
