"""Looking at a layer before a fit, and keeping it open for several."""

from collections.abc import Mapping
from typing import Any, Unpack

import pandas as pd

from geo_regress import layers
from geo_regress.api.documenting import takes
from geo_regress.api.keywords import SourceKeywords
from geo_regress.options import InputOptions, SourceOptions
from geo_regress.problem.dataset import Dataset


def describe(data: Any, keywords: Mapping[str, Any]) -> list[layers.LayerDescription]:
    options = SourceOptions.from_keywords(keywords).changed()
    return layers.describe_layers(data, **options)


@takes(SourceOptions)
def fields(data: Any, **options: Unpack[SourceKeywords]) -> pd.DataFrame:
    """Each layer's fields, with their type, nulls and range.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The file or the layer.
    **options

    Returns
    -------
    DataFrame
        Indexed by layer and field.

    Examples
    --------
    >>> import geo_regress as gr
    >>> ("stores", "sales") in gr.fields("stores.gpkg").index
    True
    """
    described = {layer.name: layer.fields for layer in describe(data, options)}
    return pd.concat(described, names=["layer", "field"])


@takes(SourceOptions)
def load_layer(data: Any, **options: Unpack[SourceKeywords]) -> Dataset:
    """Keep a layer between fits, so that it is read, and its neighbours are found, only once.

    If its file changes, it is read again. A frame is kept as it is now.

    Parameters
    ----------
    data : path, GeoDataFrame or DataFrame
        The layer.
    **options

    Returns
    -------
    Dataset
        Pass it wherever a layer is asked for.

    Examples
    --------
    >>> import geo_regress as gr
    >>> stores = gr.load_layer("stores.gpkg", layer="stores")
    >>> fits = [gr.ols(stores, f"sales ~ {name}") for name in ("income", "parking")]
    """
    return Dataset.open(data, InputOptions(**vars(SourceOptions.from_keywords(options))))
