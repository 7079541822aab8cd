"""One run of a tool: checked on the main thread, then spelled as a command."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsVectorLayer,
)

from .arguments import Values, layer_name, positionals, repeated
from .declarations import Tool
from .destinations import destination_of, origins, output_text
from .inputs import Input, file_of, is_only_layer
from .joining import check_editable


class Job:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        tool: Tool,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
    ) -> None:
        source = algorithm.parameterAsSource(parameters, "INPUT", context)
        if source is None:
            raise QgsProcessingException(algorithm.invalidSourceError(parameters, "INPUT"))
        given = parameters["INPUT"]
        whole = given.source if isinstance(given, QgsProcessingFeatureSourceDefinition) else given
        layer = algorithm.parameterAsVectorLayer({"INPUT": whole}, "INPUT", context)
        values = Values(algorithm, parameters, context)
        self._tool, self.input = tool, Input(source, layer)

        self.edited: QgsVectorLayer | None = None
        """The layer to add the fields to."""
        if tool.adds_fields and values.is_on("ADD_TO_INPUT"):
            check_editable(layer, context)
            self.edited = layer
        output = output_text(parameters.get("OUTPUT"), context)
        self.output = destination_of(output, context)
        targets = [self.output.file, self.edited is not None and file_of(self.edited)]
        self._is_for_shapefile = any(path and path.suffix.lower() == ".shp" for path in targets)

        self._before = [values.text("MODEL")] if tool.kind == "predict" else []
        self._after = positionals(tool, values)
        self._flags = ["--full"] if tool.adds_fields and values.is_on("FULL") else []
        if tool.kind == "model":  # A hint would name a flag for the map, which QGIS shows.
            self._flags.append("--no-hints")
        self._backdrops: list[tuple[str, Input]] = []
        read = [] if layer is None else [layer]
        for option in tool.options:
            if option.kind == "layers":
                layers = values.layers(option.name)
                read += layers
                self._backdrops += [(option.flag, _whole(each, context)) for each in layers]
            else:
                self._flags += values.flags(option)
        self.input.forgo_file_for([*self._after, *self._flags])
        self.engine_writes = tool.adds_fields and self._is_plain_copy(output)
        """Whether the engine makes OUTPUT itself, so that no feature passes through QGIS."""
        is_wanted = tool.adds_fields and bool(output or self.edited is not None)
        self.wants_fields = is_wanted and not self.engine_writes
        measured = [] if tool.kind == "explore" else values.layers("DISTANCE_TO")
        self._measured = [(layer_name(each), _whole(each, context)) for each in measured]
        if len(dict(self._measured)) < len(measured):
            raise QgsProcessingException(
                "Two layers to measure distance to share a name. Rename one."
            )
        paths = {file.name: values.destination(file.name) for file in tool.files}
        self.files = {name: path for name, path in paths.items() if path}
        self._flags += repeated("--also-reads", origins([*read, *measured]))
        if self.output.file != Path() and not self.engine_writes:
            self._flags += ["--also-writes", str(self.output)]

    def arguments(self, folder: Path, columns: Path, feedback: QgsProcessingFeedback) -> list[str]:
        """Layers that the engine cannot read as they are get copied into `folder`."""
        path, table = self.input.locate(folder, feedback)
        words = [self._tool.name, "--json", "--progress", "--overwrite", "--layer", table]
        for name, layer in self._measured:
            words += ["--with", f"{name}={'#'.join(layer.locate(folder, feedback))}"]
        for flag, layer in self._backdrops:
            words += [flag, layer.export(folder, feedback)[0]]
        for file in self._tool.files:
            words += [file.flag, self.files[file.name]] if file.name in self.files else []
        if self.engine_writes:
            self.output.file.parent.mkdir(parents=True, exist_ok=True)
            words += ["--output", str(self.output.file.absolute())]
        if self.wants_fields:
            words += ["--columns", str(columns)]
            if self._is_for_shapefile:
                words.append("--short-names")
        return [*words, *self._flags, "--", *self._before, path, *self._after]

    def _is_plain_copy(self, output: str) -> bool:
        """To a new GeoPackage from one that holds just the input, as the engine copies it whole."""
        file, stored = self.output.file, self.input.stored
        is_new = self.output.is_geopackage and file == Path(output) and not file.exists()
        is_altered = self.edited is not None or {"--xy", "--crs", "--where"} & set(self._flags)
        return is_new and not is_altered and stored is not None and is_only_layer(*stored)


def _whole(layer: QgsVectorLayer, context: QgsProcessingContext) -> Input:
    return Input(QgsProcessingFeatureSource(layer, context), layer)
