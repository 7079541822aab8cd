"""Looking at a layer before a fit."""

from typing import Any

import pandas as pd

from geo_regress import layers
from geo_regress.options import SourceOptions


def describe(data: Any, **options: Any) -> list[layers.LayerDescription]:
    return layers.describe_layers(data, **SourceOptions.from_keywords(options).changed())


def fields(data: Any, **options: Any) -> pd.DataFrame:
    """Each layer's fields with their type, nulls and range, indexed by layer and field."""
    described = {layer.name: layer.fields for layer in describe(data, **options)}
    return pd.concat(described, names=["layer", "field"])
