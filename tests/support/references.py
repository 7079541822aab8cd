"""The reference data sets, with each block of answers from R."""

import geopandas as gpd
import numpy as np

from tests.support import REFERENCE, reference, reference_frame

SETS = ["columbus", "georgia", "baltimore", "nc_sids", "world"]
WEIGHTS = {
    "queen": {"weights": "queen"},
    "rook": {"weights": "rook"},
    "queen_binary": {"weights": "queen", "weights_style": "raw"},
    "knn4": {"weights": "knn:4"},
    "knn8": {"weights": "knn:8"},
    "band25": {"weights": "band:25"},
    "idw25": {"weights": "idw:25"},
    "gc5": {"weights": "knn:5"},
}
SPATIAL = [(name, weights) for name in SETS for weights in reference(name)["spatial"]]


def spatial_inputs(name, weights):
    """The layer, formula and options of one block of the reference."""
    data, answers = REFERENCE / f"{name}.gpkg", reference(name)
    if points := answers["weights"][weights].get("points"):
        data = reference_frame(name).drop(answers["model"]["rows_dropped"])
        data = data.set_geometry(gpd.points_from_xy(*np.transpose(points)), crs=4326)
    return data, answers["model"]["formula"], {"islands": "keep", **WEIGHTS[weights]}
