"""Read a layer, and add fields to it with nothing lost."""

from geo_regress.layers.atomic import user_path
from geo_regress.layers.delivery import delivering, replacing
from geo_regress.layers.describing import LayerDescription, describe_layers
from geo_regress.layers.formats.csv_writing import write_table
from geo_regress.layers.layer import Layer
from geo_regress.layers.names import resolve_field
from geo_regress.layers.opening import open_source
from geo_regress.layers.reading import read_layer
from geo_regress.layers.source import Source
from geo_regress.layers.writing.add_fields import (
    Written,
    check_destination,
    name_beside,
    to_frame,
    write_fields,
)
from geo_regress.layers.writing.guarding import Inputs, Location, check_file, inputs_of
from geo_regress.layers.writing.new_fields import NewFields

__all__ = [
    "Inputs",
    "Layer",
    "LayerDescription",
    "Location",
    "NewFields",
    "Source",
    "Written",
    "check_destination",
    "check_file",
    "delivering",
    "describe_layers",
    "inputs_of",
    "name_beside",
    "open_source",
    "read_layer",
    "replacing",
    "resolve_field",
    "to_frame",
    "user_path",
    "write_fields",
    "write_table",
]
