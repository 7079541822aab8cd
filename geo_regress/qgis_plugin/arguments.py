"""The values of a tool's parameters, as the command line's arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsVectorLayer,
)

from .declarations import Option, Tool
from .parameters import LINE_KINDS


class Values:
    """Reads the parameters of one run."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
    ) -> None:
        self._algorithm, self._parameters, self._context = algorithm, parameters, context

    def text(self, name: str) -> str:
        return self._read("String", name).strip()

    def is_on(self, name: str) -> bool:
        return self._read("Boolean", name)

    def fields(self, name: str) -> list[str]:
        if self._algorithm.parameterDefinition(name).allowMultiple():
            is_recent = hasattr(self._algorithm, "parameterAsStrings")
            return self._read("Strings" if is_recent else "Fields", name)
        return list(filter(None, [self._read("String", name)]))

    def layers(self, name: str) -> list[QgsVectorLayer]:
        return self._read("LayerList", name)

    def destination(self, name: str) -> str:
        """A path, or nothing for a file that is not wanted."""
        path = self._read("FileOutput", name) if self._parameters.get(name) else ""
        if path:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        return path

    def flags(self, option: Option) -> list[str]:
        """Nothing for an option that is at its default."""
        is_switch = isinstance(self._parameters.get(option.name), bool)
        if option.kind == "flag" or (option.kind == "flag_or_text" and is_switch):
            return [option.flag] if self.is_on(option.name) else []
        if option.kind == "field_pair":
            pair = self.fields(option.name)
            if len(pair) not in (0, 2):
                raise QgsProcessingException(f"{option.flag} takes two fields: {option.metavar}.")
            return [option.flag, *pair] if pair else []
        return repeated(option.flag, list(self._texts(option)))

    def _texts(self, option: Option) -> Iterator[str]:
        given = self._parameters.get(option.name)
        if option.kind == "field":
            yield from self.fields(option.name)
        elif option.kind in LINE_KINDS:
            lines = given if isinstance(given, list) else self.text(option.name).splitlines()
            yield from filter(None, (str(line).strip() for line in lines))
        elif option.kind in ("integer", "number"):
            number = self._read("Int" if option.kind == "integer" else "Double", option.name)
            if self.text(option.name) and number != option.default:
                yield repr(number)
        elif self.text(option.name) not in ("", option.default):
            yield self.text(option.name)

    def _read(self, kind: str, name: str) -> Any:
        read = getattr(self._algorithm, f"parameterAs{kind}")
        return read(self._parameters, name, self._context)


def repeated(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def layer_name(layer: QgsVectorLayer) -> str:
    """As a formula knows it. --with could not take an equals sign."""
    return layer.name().replace("=", "_").strip() or "layer"


def positionals(tool: Tool, values: Values) -> list[str]:
    """What follows the layer on the command line."""
    if not tool.takes_formula:
        return values.fields("X") if tool.kind == "explore" else []
    formula, y, x = values.text("FORMULA"), values.fields("Y"), values.fields("X")
    measured = [layer_name(layer) for layer in values.layers("DISTANCE_TO")]
    distances = [f"distance({_term(name)})" for name in measured if not _names(formula, name)]
    if formula and not (y or x):
        return [" + ".join([formula, *distances])]
    if y and (x or distances) and not formula:
        return [f"{_term(y[0])} ~ {' + '.join([*map(_term, x), *distances])}"]
    raise QgsProcessingException(
        "Give the model in one way: choose the field to explain and its predictors, "
        "or leave both empty and type a formula."
    )


def _term(name: str) -> str:
    """In backticks, where a formula takes any name literally."""
    return "`" + re.sub(r"([\\`])", r"\\\1", name) + "`"


def _names(formula: str, layer: str) -> bool:
    spellings = "|".join(map(re.escape, (layer, _term(layer), f"'{layer}'", f'"{layer}"')))
    call = rf"\b(distance|count|inside)\s*\(\s*({spellings})\s*[,)]"
    return re.search(call, formula, re.IGNORECASE) is not None
