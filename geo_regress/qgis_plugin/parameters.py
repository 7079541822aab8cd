"""A tool's Processing parameters, in the order of its dialog."""

from __future__ import annotations

import html

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)
from qgis.core import QgsProcessingParameterDefinition as Parameter

from .declarations import File, Option, Tool

LINE_KINDS = ("texts", "pairs")
_SHAPES = QgsProcessing.SourceType.TypeVectorAnyGeometry


def definitions(tool: Tool) -> list[Parameter]:
    any_table = [QgsProcessing.SourceType.TypeVector]
    found = [QgsProcessingParameterFeatureSource("INPUT", "Input layer", any_table)]
    if tool.takes_formula:
        found += _model(tool)
    elif tool.kind == "predict":
        model = QgsProcessingParameterFile("MODEL", "Saved model", extension="json")
        found.append(_helped(model, "The file that a model tool saved."))
    else:
        found.append(_helped(_field("X", "Fields", several=True), "Default: all of them."))
    found += [_option(option) for option in tool.options if option.is_main]
    if tool.kind != "explore":
        found.append(_measured(tool))
    if tool.adds_fields:
        add = QgsProcessingParameterBoolean("ADD_TO_INPUT", "Add the fields to the input layer")
        add.setDefaultValue(False)
        found.append(_helped(add, "As one edit, which you can undo or save."))
    found += [_advanced(_option(option)) for option in tool.options if not option.is_main]
    full = QgsProcessingParameterBoolean("FULL", "Log every figure and table (--full)", False)
    if tool.adds_fields:
        label = "Residuals" if tool.kind == "model" else "Predictions"
        output = QgsProcessingParameterFeatureSink("OUTPUT", label, optional=True)
        found += [_advanced(full), _helped(output, "The input's features with the new fields.")]
    return found + [_file(file) for file in tool.files]


def _model(tool: Tool) -> list[Parameter]:
    predictors = "Candidate predictors" if tool.kind == "search" else "Predictors"
    formula = QgsProcessingParameterString(
        "FORMULA", "Formula, instead of those fields", optional=True
    )
    return [
        _helped(_field("Y", "Field to explain"), "The response. Needed unless there is a formula."),
        _helped(_field("X", predictors, several=True), "Text and boolean fields are categories."),
        _helped(formula, "In R's notation, such as sales ~ age + log(income) + C(zone)."),
    ]


def _measured(tool: Tool) -> Parameter:
    layers = QgsProcessingParameterMultipleLayers(
        "DISTANCE_TO", "Layers to measure distance to", _SHAPES, optional=True
    )
    if tool.kind == "predict":
        return _helped(layers, "Each stands for the layer of the same name in the model's formula.")
    return _helped(
        layers,
        "Each adds a predictor: the distance to its nearest feature. A layer that the formula "
        "names, as in count(rivals, 2km), is used as the formula says.",
    )


def _field(name: str, label: str, several: bool = False) -> Parameter:
    return QgsProcessingParameterField(
        name, label, parentLayerParameterName="INPUT", allowMultiple=several, optional=True
    )


def _option(option: Option) -> Parameter:
    """The label has the flag, because the engine's advice speaks of options by their flags."""
    name, kind, default = option.name, option.kind, option.default
    usage = option.flag if option.choices else f"{option.flag} {option.metavar}".strip()
    label = f"{option.label} ({usage})"
    if option.choices:
        parameter = QgsProcessingParameterEnum(
            name, label, option.choices, False, default, default is None, usesStaticStrings=True
        )
    elif kind == "flag":
        parameter = QgsProcessingParameterBoolean(name, label, False)
    elif kind in ("field", "field_pair"):
        parameter = _field(name, label, several=kind == "field_pair")
    elif kind == "layers":
        parameter = QgsProcessingParameterMultipleLayers(name, label, _SHAPES, optional=True)
    elif kind in ("integer", "number"):
        types = QgsProcessingParameterNumber.Type
        number = types.Integer if kind == "integer" else types.Double
        parameter = QgsProcessingParameterNumber(name, label, number, default, default is None)
    else:
        parameter = QgsProcessingParameterString(
            name, label, default or None, multiLine=kind in LINE_KINDS, optional=True
        )
    one_a_line = "One a line." if kind in LINE_KINDS else ""
    return _helped(parameter, option.help.replace("Repeatable.", one_a_line).strip())


def _file(file: File) -> Parameter:
    parameter = QgsProcessingParameterFileDestination(
        file.name,
        file.name.removeprefix("SAVE_").capitalize(),
        ";;".join(f"{suffix[1:].upper()} files (*{suffix})" for suffix in file.suffixes),
        optional=True,
        createByDefault=file.name == "REPORT",
    )
    return _helped(parameter, file.help)


def _helped(parameter: Parameter, help: str) -> Parameter:
    parameter.setHelp(html.escape(help, quote=False))
    return parameter


def _advanced(parameter: Parameter) -> Parameter:
    parameter.setFlags(parameter.flags() | Parameter.Flag.FlagAdvanced)
    return parameter
