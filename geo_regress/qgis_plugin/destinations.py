"""Where QGIS will write, and what it reads, as the engine names them."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from .inputs import file_of, table_of


class Destination(NamedTuple):
    file: Path
    table: str = ""
    """Without one, the whole file is replaced, with every layer in it."""

    @property
    def is_geopackage(self) -> bool:
        return self.file.suffix.lower() == ".gpkg"

    def forget_cached_tables(self) -> None:
        """QGIS would look for a new table among those that it found when it read the file."""
        if self.table and self.file.is_file():
            layer = QgsVectorLayer(str(self.file), "", "ogr")
            if layer.isValid():
                layer.dataProvider().reloadData()

    def __str__(self) -> str:
        return "#".join(filter(None, [str(self.file.absolute()), self.table]))


def origins(layers: list[QgsVectorLayer]) -> list[str]:
    """The files behind layers, which the engine may see only as copies."""
    files = ((file_of(layer), layer) for layer in layers)
    return [str(Destination(file, _table(layer))) for file, layer in files if file]


def _table(layer: QgsVectorLayer) -> str:
    return (table_of(layer) or "") if layer.providerType() == "ogr" else ""


def output_text(value: Any, context: QgsProcessingContext) -> str:
    """OUTPUT as it was given. Asking QGIS for it would queue a layer to load."""
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    if isinstance(value, QgsProperty):
        return value.valueAsString(context.expressionContext())[0]
    return str(value or "")


def destination_of(output: str, context: QgsProcessingContext) -> Destination:
    """As QGIS reads OUTPUT. For what is no file, such as a temporary layer, the path is empty."""
    provider, colon, rest = output.partition(":")
    if colon and provider in ("ogr", "spatialite"):
        uri = QgsDataSourceUri(rest)
        return Destination(Path(uri.database() or rest), uri.table())
    if output in ("", "TEMPORARY_OUTPUT") or (colon and provider.isalnum() and len(provider) > 2):
        return Destination(Path())
    if not QgsVectorFileWriter.driverForExtension(Path(output).suffix):
        output += f".{context.preferredVectorFormat() or 'gpkg'}"
    return Destination(Path(output))
