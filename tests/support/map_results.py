"""Results made by hand for the map's tests, so that each feature's residual is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from geo_regress.result import EquationStyle, Field, Places, Result

AWKWARD = "</script><b>{{ 1+1 }} {% x \"'` ${y} \\ &amp; <!-- Zürich 東京"
FIELDS = {
    "observed": Field("Observed", "observed", "sequential"),
    "estimated": Field("Estimated", "estimated", "sequential"),
    "residual": Field("Residual", "residual", "diverging"),
    "std_resid": Field("Standardised residual", "std_resid", "standardised"),
    "leverage": Field("Leverage", "leverage", "sequential"),
    "why_unused": Field("Why unused", "why_unused", "none"),
}


def squares(number):
    """A row of squares, with square i centred on (i, 0)."""
    x = np.arange(number)
    return shapely.box(x - 0.5, -0.5, x + 0.5, 0.5)


def with_field(result, name, field, values):
    features = result.features.assign(**{name: values})
    return replace(result, features=features, fields={**result.fields, name: field})


def make_result(
    geometry,
    scores=0.0,
    *,
    crs=4326,
    labels=None,
    ids=None,
    why_unused=None,
    response="sales",
    layer_name="stores",
):
    """Each feature is estimated at 1,000, with a residual of 20 times its score."""
    index = pd.RangeIndex(len(geometry)) if ids is None else pd.Index(ids)
    scores = pd.Series(scores, index, dtype=float)
    residual = 20 * scores.fillna(0)
    reasons = pd.Series(why_unused, index, dtype="category")
    features = pd.DataFrame(
        {
            "observed": 1000 + residual,
            "estimated": 1000.0,
            "residual": residual,
            "std_resid": scores,
            "leverage": 0.1,
        }
    )
    features[reasons.notna()] = np.nan
    places = Places(
        layer_name,
        np.asarray(geometry, dtype=object),
        None if crs is None else CRS(crs),
        None if labels is None else pd.Series(labels, index),
    )
    return Result(
        kind="fit",
        equation=EquationStyle(response),
        table_styles={},
        model="ols",
        title="Ordinary least squares",
        formula=f"{response} ~ income",
        response=response,
        coefficients=pd.DataFrame(),
        statistics={},
        checks={},
        features=features.assign(why_unused=reasons),
        fields=FIELDS,
        tables={},
        notes=(),
        places=places,
        source=None,
        options={},
    )
