"""The least that a PySpark job does: copy a Parquet table through Python."""

import os
import sys

from pyspark.sql import SparkSession

if __name__ == "__main__":
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    posts = SparkSession.builder.getOrCreate().read.parquet(sys.argv[1])
    posts.mapInArrow(lambda batches: batches, posts.schema).write.parquet(sys.argv[2])
