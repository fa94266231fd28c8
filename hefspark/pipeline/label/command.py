"""The arguments of `hefspark label`."""

from argparse import ArgumentParser, Namespace

from hefspark.pipeline import arguments as shared
from hefspark.pipeline.label import label
from hefspark.pipeline.label.settings import DECLARED
from hefspark.scores.filters import add_filters, filters_from
from hefspark.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    shared.add_inputs(parser)
    add("--llm", required=True, metavar="URL", help="The server that the posts are sent to.")
    add("--llm-model", required=True, metavar="NAME", help="The model's name on that server.")
    add("--count", type=int, default=2000, metavar="N", help="How many posts. The default is 2000.")
    add("--out", required=True, metavar="FILE", help="The .csv or .xlsx label file to write.")
    shared.add_declared(parser, DECLARED)
    add_filters(parser, "Not for this command, which has no model. See --aspects.")


def run(options: Namespace, settings: Settings) -> None:
    result = label(
        options.inputs,
        options.out,
        settings,
        llm=options.llm,
        llm_model=options.llm_model,
        aspects=options.aspects,
        count=options.count,
        filters=filters_from(options),
    )
    print(result)
