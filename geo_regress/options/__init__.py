"""Every option, declared once for the command line, Python and QGIS. Standard library only."""

from geo_regress.options.catalogue import MODELS, ModelKind
from geo_regress.options.common import (
    FieldRole,
    FormulaOptions,
    InputOptions,
    ModelOptions,
    PageOptions,
    PredictOptions,
    SourceOptions,
    SpatialOptions,
    WriteOptions,
)
from geo_regress.options.declaring import VERBATIM, Option, Options, Pairs, flag, option
from geo_regress.options.models import ERROR_KINDS, OlsOptions, split_errors
from geo_regress.options.search import CompareOptions, SearchOptions

__all__ = [
    "ERROR_KINDS",
    "MODELS",
    "VERBATIM",
    "CompareOptions",
    "FieldRole",
    "FormulaOptions",
    "InputOptions",
    "ModelKind",
    "ModelOptions",
    "OlsOptions",
    "Option",
    "Options",
    "PageOptions",
    "Pairs",
    "PredictOptions",
    "SearchOptions",
    "SourceOptions",
    "SpatialOptions",
    "WriteOptions",
    "flag",
    "option",
    "split_errors",
]
