"""A command as a Python user runs it: in a session of their own, with Spark's default settings.

    python own_session.py COMMAND ARGUMENTS

The four stages go through the DataFrame API, and the others through `hefspark.cli.main`.
"""

import os
import sys

import hefspark
from hefspark.cli import main


def session():
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    return SparkSession.builder.getOrCreate()


def read(files):
    return session().read.option("mergeSchema", True).parquet(*files)


def call(arguments):
    match arguments:
        case ["prepare", *files, "--out", out]:
            hefspark.prepare(read(files)).write.parquet(f"{out}/posts")
        case ["topics", corpus, "--out", out]:
            hefspark.train_topics(read([f"{corpus}/posts"]), out=out)
        case ["fit", topics, "--out", out]:
            hefspark.fit(topics, out=out)
        case ["score", model, *files, "--out", out]:
            hefspark.load(model).transform(read(files)).write.parquet(f"{out}/scores")
        case ["predict", model, *texts]:
            print(hefspark.load(model).predict_proba(texts))
        case _:
            session()
            sys.exit(main(arguments))


if __name__ == "__main__":
    call(sys.argv[1:])
