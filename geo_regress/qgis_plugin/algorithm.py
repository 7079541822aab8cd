"""One Processing algorithm, for any declared tool."""

from __future__ import annotations

import os
import re
import tempfile
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
)
from qgis.PyQt.QtGui import QIcon

from .child import CancelledError, started
from .declarations import Engine, Tool
from .helping import help_text
from .job import Job
from .joining import Columns, fit_for_shapefile
from .parameters import definitions
from .styling import style_on_loading

Parameters = dict[str, Any]


class Algorithm(QgsProcessingAlgorithm):
    def __init__(self, engine: Engine, tool: Tool) -> None:
        super().__init__()
        self._engine, self._tool = engine, tool
        self._columns: Columns | None = None

    def createInstance(self) -> Algorithm:
        return Algorithm(self._engine, self._tool)

    def name(self) -> str:
        return self._tool.name

    def displayName(self) -> str:
        return f"{self._tool.name}: {self._tool.help.rstrip('.')}"

    def group(self) -> str:
        return "Models" if self._tool.kind == "model" else "Preparing and predicting"

    def groupId(self) -> str:
        return "models" if self._tool.kind == "model" else "others"

    def tags(self) -> list[str]:
        return ["regression", "statistics", self._tool.kind]

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return str(Path(__file__).with_name("icon.svg"))

    def shortHelpString(self) -> str:
        return help_text(self._tool)

    def initAlgorithm(self, _configuration: object = None) -> None:
        for definition in definitions(self._tool):
            self.addParameter(definition)
        for name, label, _ in self._tool.figures:
            self.addOutput(QgsProcessingOutputNumber(name, label))
        for name, label, _ in self._tool.texts:
            self.addOutput(QgsProcessingOutputString(name, label))

    def prepareAlgorithm(
        self,
        parameters: Parameters,
        context: QgsProcessingContext,
        _feedback: QgsProcessingFeedback,
    ) -> bool:
        self._job = Job(self, self._tool, parameters, context)
        return True

    def processAlgorithm(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        try:
            with tempfile.TemporaryDirectory(prefix="geo-regress-") as folder:
                record, columns = self._run(Path(folder), feedback)
            results: Parameters = dict(self._job.files)
            if self._job.engine_writes:
                results["OUTPUT"] = self.parameterAsOutputLayer(parameters, "OUTPUT", context)
                style_on_loading(results["OUTPUT"], None, self._job.input.fields, context)
            elif columns is not None and parameters.get("OUTPUT"):
                results["OUTPUT"] = self._write(columns, parameters, context, feedback)
        except CancelledError:
            return {}
        except QgsProcessingException:
            del self._job  # It keeps the input's file open, and no post-processing follows.
            raise
        self._columns = columns if self._job.edited is not None else None
        for name, _, place in (*self._tool.figures, *self._tool.texts):
            results[name] = _at(record, place)
        feedback.setProgress(100)
        return results

    def postProcessAlgorithm(
        self, _context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        """An empty map leaves the results as they are."""
        if self._columns is not None:
            self._columns.add_to(self._job.edited)
            feedback.pushInfo("The input layer has the new fields. Save its edits to keep them.")
        # QGIS may hold on to the algorithm, and these hold every feature.
        del self._columns, self._job
        return {}

    def _run(
        self, folder: Path, feedback: QgsProcessingFeedback
    ) -> tuple[Parameters, Columns | None]:
        job, saved = self._job, folder / "columns.json"
        with started(self._engine, job.arguments(folder, saved, feedback), folder) as child:
            if job.wants_fields:
                job.input.load()  # While the engine works.
            record = child.finish(feedback)
        _log(record, folder, feedback)
        return record, Columns(saved, job.input) if job.wants_fields else None

    def _write(
        self,
        columns: Columns,
        parameters: Parameters,
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> str:
        given = self._job.input
        shape, crs = given.source.wkbType(), given.source.sourceCrs()
        options = given.key_options() if self._job.output.is_geopackage else []
        is_shapefile = self._job.output.file.suffix.lower() == ".shp"
        fields = fit_for_shapefile(columns.fields) if is_shapefile else columns.fields
        self._job.output.forget_cached_tables()
        sink, destination = self.parameterAsSink(
            parameters, "OUTPUT", context, fields, shape, crs, layerOptions=options
        )
        try:
            columns.write(sink, feedback)
        finally:
            del sink  # Which closes the file.
        style_on_loading(destination, columns.style, fields, context)
        return destination


def _log(record: Parameters, folder: Path, feedback: QgsProcessingFeedback) -> None:
    summary = record["summary"]
    summary = re.sub(re.escape(f"{folder}{os.sep}") + r"\w+[/\\]", "", summary)
    # The log is HTML, which would close up the spaces that align a table.
    feedback.pushCommandInfo("\n" + summary.replace(" ", "\N{NO-BREAK SPACE}") + "\n")


def _at(record: Any, place: str) -> Any:
    for key in place.split("."):
        record = (record or {}).get(key)
    return record
