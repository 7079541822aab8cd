"""What QGIS has loaded, as a GeoPackage that the engine can read."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureRequest,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingFeedback,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMetaType, QVariant

from .child import CancelledError

FAST = QgsFeatureSink.Flag.FastInsert
_BATCH = 5_000


def new_field(name: str, kind: str) -> QgsField:
    """`kind` is "number", "text" or "key"."""
    if Qgis.versionInt() >= 33800:
        types, text = QMetaType.Type, QMetaType.Type.QString
    else:
        types, text = QVariant, QVariant.String
    return QgsField(name, {"number": types.Double, "text": text, "key": types.LongLong}[kind])


def as_fields(members: Iterable[QgsField]) -> QgsFields:
    fields = QgsFields()
    for field in members:
        fields.append(field)
    return fields


def batches(items: list[Any], feedback: QgsProcessingFeedback) -> Iterator[list[Any]]:
    """With a look at Cancel before each."""
    for start in range(0, len(items), _BATCH):
        if feedback.isCanceled():
            raise CancelledError
        yield items[start : start + _BATCH]


def file_of(layer: QgsVectorLayer) -> Path | None:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    path = Path(parts.get("path") or "")
    return path if path.is_file() else None


def table_of(layer: QgsVectorLayer) -> str | None:
    """The name of a file's layer, within that file."""
    registry = QgsProviderRegistry.instance()
    parts = registry.decodeUri(layer.providerType(), layer.source())
    if parts.get("layerName"):
        return parts["layerName"]
    tables = registry.providerMetadata("ogr").querySublayers(parts["path"])
    return {table.layerNumber(): table.name() for table in tables}.get(parts.get("layerId") or 0)


def is_only_layer(path: str, table: str) -> bool:
    """Whether a GeoPackage holds shapes in this table, and no other layer, style or project."""
    reader = QgsProviderRegistry.instance().providerMetadata("ogr")
    tables = reader.querySublayers(path, Qgis.SublayerQueryFlag.IncludeSystemTables)
    own = [each for each in tables if not re.match("gpkg_|rtree_|sqlite_", each.name())]
    held = [(each.name(), bool(each.geometryColumnName())) for each in own]
    return held == [(table, True)]


class Input:
    """The features to use, as QGIS shows them. Make it on the thread that owns the layer."""

    def __init__(self, source: QgsProcessingFeatureSource, layer: QgsVectorLayer | None) -> None:
        self.source, self.fields, self.name = source, source.fields(), source.sourceName()
        is_whole = layer is not None and source.featureCount() == layer.featureCount()
        self.stored = _as_stored(layer) if is_whole else None
        """The file and table that hold just these features, if there are such."""

    @cached_property
    def _loaded(self) -> tuple[list[QgsFeature], list[int]]:
        """In the order of their ids, with unsaved ones, whose ids are negative, last."""
        # The engine copes with invalid shapes, and must see every feature.
        unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
        features = sorted(
            self.source.getFeatures(QgsFeatureRequest(), unchecked), key=QgsFeature.id
        )
        keys = list(map(QgsFeature.id, features))
        unsaved = sum(key < 0 for key in keys)
        added, keys = features[:unsaved][::-1], keys[unsaved:]
        for feature in added:
            self._drop_placeholders(feature)
        first = keys[-1] + 1 if keys else 1
        return features[unsaved:] + added, [*keys, *range(first, first + unsaved)]

    def load(self) -> tuple[list[QgsFeature], list[int]]:
        """The features, and the ids by which the engine knows them."""
        return self._loaded

    def forgo_file_for(self, words: list[str]) -> None:
        """Export after all if these words name the table's key, which is a field only in QGIS."""
        if self.stored:
            key = rf"(?i)(?<!\w){re.escape(self.fields[0].name())}(?!\w)"
            self.stored = None if re.search(key, " ".join(words)) else self.stored

    def locate(self, folder: Path, feedback: QgsProcessingFeedback) -> tuple[str, str]:
        """A GeoPackage with the features, and their table in it."""
        return self.stored or self.export(folder, feedback)

    def export(self, folder: Path, feedback: QgsProcessingFeedback) -> tuple[str, str]:
        feedback.setProgressText(f"Copying {self.name}")
        table = re.sub(r"[^\w -]+", "_", self.name).strip()[:60]
        if not re.match(r"(?i)(?!gpkg|rtree_|sqlite_|layer_styles)[a-z0-9]", table):
            table = f"_{table}"
        path = str(Path(tempfile.mkdtemp(dir=folder)) / f"{table}.gpkg")
        # Anywhere but first, the key makes QGIS 3.44 shift values into the wrong fields. The
        # field that was there goes last, so that no other cell has to pass through Python.
        key, own = self._free("feature_id"), list(self.fields)
        fields = as_fields([new_field(key, "key"), *own[1:], *own[:1]])
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName, options.layerName, options.fileEncoding = "GPKG", table, "UTF-8"
        options.layerOptions = [
            f"FID={key}",
            f"GEOMETRY_NAME={self._free('geom')}",
            "SPATIAL_INDEX=NO",
        ]
        shape, crs = self.source.wkbType(), self.source.sourceCrs()
        writer = QgsVectorFileWriter.create(
            path, fields, shape, crs, QgsCoordinateTransformContext(), options
        )
        try:
            for batch in batches(list(zip(*self.load())), feedback):
                keyed = [_keyed(feature, value, len(own)) for feature, value in batch]
                if writer.hasError() or not writer.addFeatures(keyed, FAST):
                    problem = writer.errorMessage()
                    raise QgsProcessingException(f"Cannot copy {self.name}: {problem}")
        finally:
            del writer  # Which closes the file.
        return path, table

    def key_options(self) -> list[str]:
        """For a new GeoPackage, whose key is a field called fid only if that can serve."""
        place = self.fields.lookupField("fid")
        if place == 0:
            # An unsaved feature has no key yet, and is given one.
            keys = [each.attribute(0) for each in self.load()[0] if each.id() >= 0]
            if all(type(key) is int for key in keys) and len(set(keys)) == len(keys):
                return []
        return [f"FID={self._free('feature_id')}"] if place >= 0 else []

    def _free(self, name: str) -> str:
        taken = {each.casefold() for each in self.fields.names()}
        while name in taken:
            name += "_"
        return name

    def _drop_placeholders(self, feature: QgsFeature) -> None:
        """Until a feature is saved, a number may be a word such as "Autogenerate"."""
        for index, value in enumerate(feature.attributes()):
            if self.fields[index].isNumeric() and not isinstance(value, (int, float)):
                feature.setAttribute(index, None)


def _keyed(feature: QgsFeature, key: int, width: int) -> QgsFeature:
    copy = QgsFeature(feature)
    copy.resizeAttributes(width + 1)
    if width:
        copy.setAttribute(width, feature.attribute(0))
    copy.setAttribute(0, key)
    return copy


def _as_stored(layer: QgsVectorLayer) -> tuple[str, str] | None:
    """A GeoPackage's table that QGIS shows just as it is stored needs no copy."""
    provider, path = layer.dataProvider(), file_of(layer)
    if path is None or layer.providerType() != "ogr" or path.suffix.lower() != ".gpkg":
        return None
    parts = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
    if (
        layer.isEditable()
        or layer.subsetString()
        or parts.get("geometryType")
        or layer.fields().names() != provider.fields().names()
        or layer.crs() != provider.crs()
        or provider.pkAttributeIndexes() != [0]
    ):
        return None
    name = table_of(layer)
    return None if name is None else (str(path), name)
