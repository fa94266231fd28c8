"""The arguments of `hefspark classify train` and `hefspark classify apply`."""

from argparse import PARSER, Action, ArgumentParser, Namespace
from typing import Any

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.classify import apply_classifier, train_classifier
from hefspark.pipeline.classify.settings import DECLARED
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    steps = "`train` or `apply`. Each has its own --help."
    parser.add_argument("step", nargs=PARSER, choices=list(STEPS), action=_Step, help=steps)


class _Step(Action):
    """A subcommand. argparse's own would forget a --set or --config that stands before it."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None
    ) -> None:
        namespace.step, *arguments = values
        own = ArgumentParser(prog=f"{parser.prog} {namespace.step}")
        STEPS[namespace.step](own)
        shared.add_common_options(own)
        own.parse_intermixed_args(arguments, namespace)


def _add_train(parser: ArgumentParser) -> None:
    shared.add_inputs(parser)
    shared.add_out(parser)
    label = "The column of the labels, if it has no usual name. Repeat it for several columns."
    group = "Posts with one value here stay on one side of each split. The default is the author."
    split = "The column that says train or test. By default a fifth is drawn for the test."
    parser.add_argument("--label", metavar="COLUMN", action="append", default=[], help=label)
    parser.add_argument("--group", metavar="COLUMN", help=group)
    parser.add_argument("--split", metavar="COLUMN", help=split)
    shared.add_declared(parser, DECLARED)


def _add_apply(parser: ArgumentParser) -> None:
    parser.add_argument("classifier", metavar="CLASSIFIER", help="A folder that `train` wrote.")
    shared.add_inputs(parser)
    shared.add_out(parser)
    parser.add_argument("--method", metavar="M", help="The default is the best in validation.")


STEPS = {"train": _add_train, "apply": _add_apply}


def run(options: Namespace, settings: Settings) -> None:
    given = (options.inputs, options.out, settings)
    if options.step == "train":
        print(train_classifier(*given, options.label, options.group, options.split))
    else:
        print(apply_classifier(options.classifier, *given, options.method))
