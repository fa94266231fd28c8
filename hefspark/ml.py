"""A `pyspark.ml` Estimator and Model, which save and load alone or inside a Pipeline."""

from __future__ import annotations

from typing import Any

from pyspark.ml import Estimator, Model
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWritable,
    DefaultParamsWriter,
)
from pyspark.sql import DataFrame

from hefspark import api
from hefspark.errors import InputError
from hefspark.model.aspect_model import AspectModel
from hefspark.settings import Settings, build_settings
from hefspark.spark.batches import column
from hefspark.store.locations import HadoopLocation, Location, locate
from hefspark.store.output import Output


def _param(name: str, meaning: str, converter: Any = TypeConverters.toString) -> Param[Any]:
    return Param(Params._dummy(), name, meaning, converter)


class _ScoringParams(HasInputCol):
    outputPrefix = _param("outputPrefix", "put before the name of each added column")

    def __init__(self, **params: Any) -> None:
        super().__init__()
        self._setDefault(inputCol="text", outputPrefix="")
        self._set(**params)


class AspectEstimator(
    _ScoringParams, Estimator["AspectTransformer"], DefaultParamsReadable, DefaultParamsWritable
):
    """Learns topics from every row, and aspects from the labels or else the starter set."""

    labelCol = _param("labelCol", "the aspect of each labelled row; null in the others")
    labelFile = _param("labelFile", "a label file, in place of labelCol")
    topicsFolder = _param("topicsFolder", "where the topics are kept; needed on a cluster")
    settings = _param("settings", "key=value, as for --set", TypeConverters.toListString)

    def _fit(self, dataset: DataFrame) -> AspectTransformer:
        given = {param.name: value for param, value in self.extractParamMap().items()}
        text, labels = given["inputCol"], given.get("labelFile")
        settings = build_settings("", given.get("settings", []))
        if "labelCol" in given:
            if labels:
                raise InputError("Both labelCol and labelFile are set. Leave one of them out.")
            aspect = column(given["labelCol"]).cast("string").alias("aspect")
            labels = dataset.select(column(text).alias("text"), aspect).dropna(subset="aspect")
        columns = {**settings.input.columns, "text": text}
        reading = {"input": settings.input.model_copy(update={"columns": columns})}
        topics = api.train_topics(
            dataset, settings.model_copy(update=reading), out=given.get("topicsFolder")
        )
        model = api.fit(topics, labels, settings)
        return AspectTransformer(model, inputCol=text, outputPrefix=given["outputPrefix"])


class AspectTransformer(_ScoringParams, Model, DefaultParamsReadable, DefaultParamsWritable):
    """A fitted model as a stage, such as `AspectTransformer(hefspark.load(path))`."""

    def __init__(self, model: AspectModel | None = None, **params: Any) -> None:
        """Spark's reader makes it without a model, and then gives it the stored one."""
        super().__init__(**params)
        if model is not None:
            self.model = model

    def _transform(self, dataset: DataFrame) -> DataFrame:
        prefix = self.getOrDefault(self.outputPrefix)
        return self.model.transform(dataset, self.getInputCol(), prefix)

    def write(self) -> _Writer:
        return _Writer(self)

    @classmethod
    def read(cls) -> _Reader:
        return _Reader(cls)


class _Writer(DefaultParamsWriter):
    instance: AspectTransformer

    def saveImpl(self, path: str) -> None:
        super().saveImpl(path)
        model = self.instance.model
        Output(_model_folder(path), "model").produce(
            lambda workspace: {"id": model.id, **model.save(workspace.staging)}, Settings(), None
        )


class _Reader(DefaultParamsReader):
    def load(self, path: str) -> AspectTransformer:
        stage: AspectTransformer = super().load(path)
        stage.model = AspectModel.load(_model_folder(path))
        return stage


def _model_folder(path: str) -> Location:
    """Beside Spark's own metadata, so a path with no scheme is on Hadoop's default file system."""
    return locate(HadoopLocation(path).canonical()) / "model"
