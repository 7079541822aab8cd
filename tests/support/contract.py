"""The layer on which every model is tried."""

from functools import cache

import numpy as np
import shapely

import geo_regress as gr
from tests.support import simulated

RESPONSES = {"poisson": "visits", "negbin": "crowds", "logistic": "is_open"}
WRITTEN = ["estimated", "residual", "std_resid"]


@cache
def layer():
    """Synthetic, with an island in row 0 and nulls in rows 5 and 9."""
    made, rng = simulated(12, rho=0.4), np.random.default_rng(7)
    # Uneven cells, so that no two neighbours are equally near.
    made.geometry = shapely.transform(
        made.geometry.to_numpy(), lambda xy: xy + 9 * np.sin(xy[:, ::-1] * 0.37 + xy)
    )
    made.loc[0, "geometry"] = shapely.affinity.translate(made.geometry[0], -400, -130)
    made["kind"] = rng.choice(["mall", "street", "</script>"], len(made))
    made["visits"] = rng.poisson(np.exp(1 + 0.4 * made["a"] - 0.3 * made["b"]))
    made["is_open"] = (rng.logistic(size=len(made)) < made["a"] - made["b"]).astype(int)
    made["crowds"] = rng.poisson(rng.gamma(4, np.exp(2 + 0.4 * made["a"] - 0.3 * made["b"]) / 4))
    made.loc[5, "a"] = np.nan
    made.loc[9, "kind"] = None
    return made


def formula(model):
    return f"{RESPONSES.get(model, 'y')} ~ a + b + kind"


@cache
def fitted(model):
    return getattr(gr, model)(layer(), formula(model))
