"""The usual PySpark way: a row UDF, CountVectorizer and MLlib's logistic regression.

The UDF applies hefspark's own rules for single words, MeCab output format and language check
to one post at a time, so the comparison is of the pipelines and not of two tokenizers.
"""

import csv
import html
import os
import re
import sys
import unicodedata

from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.feature import CountVectorizer, StringIndexer
from pyspark.ml.functions import vector_to_array
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from hefspark.text.english import english_terms
from hefspark.text.japanese import open_mecab
from hefspark.text.language import language_of
from hefspark.text.mask import LINK, MENTION
from hefspark.text.tokenizer import TokenizerSpec

REMOVED = re.compile(f"{LINK}|{MENTION}", re.ASCII)
STOP_WORDS = frozenset(TokenizerSpec.create().stop_words)


def terms_of(text):
    text = REMOVED.sub(" ", unicodedata.normalize("NFKC", html.unescape(text)))
    language = language_of(text)
    if language == "ja":
        mecab = open_mecab("ipadic")
        words = map(mecab.content_word, mecab.morphemes(text))
        return [word for word in words if word and word not in STOP_WORDS]
    pieces = text.split() if language == "en" else []
    return [term for piece in pieces for term in english_terms(piece, STOP_WORDS)]


def session():
    os.environ["PYSPARK_PYTHON"] = sys.executable
    builder = SparkSession.builder.master("local[*]").config("spark.driver.memory", "2560m")
    return (
        builder.config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", False)
        .getOrCreate()
    )


def tokenized(frame):
    return frame.withColumn("terms", F.udf(terms_of, "array<string>")("text"))


def train(labels, out):
    with open(labels, encoding="utf-8", newline="") as file:
        rows = {(row["text"], row["aspect"]) for row in csv.DictReader(file) if row["rank"] == "1"}
    frame = tokenized(session().createDataFrame(sorted(rows), "text string, aspect string")).cache()
    frame = StringIndexer(inputCol="aspect", outputCol="label").fit(frame).transform(frame)
    counter = CountVectorizer(inputCol="terms", outputCol="features")
    Pipeline(stages=[counter, LogisticRegression(regParam=0.01, maxIter=20)]).fit(frame).save(out)


def score(model_folder, posts, out):
    frame, model = tokenized(session().read.parquet(posts)), PipelineModel.load(model_folder)
    scored = model.transform(frame).withColumn("p", vector_to_array("probability", "float32"))
    columns = [F.col("p")[n].alias(f"p_{n}") for n in range(model.stages[-1].numClasses)]
    scored.select("id", "text", "created_at", "user_id", *columns).write.parquet(out)


if __name__ == "__main__":
    {"train": train, "score": score}[sys.argv[1]](*sys.argv[2:])
