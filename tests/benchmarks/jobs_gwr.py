"""GWR and MGWR: the search and the fit with standard errors, from coordinates and arrays."""

from functools import cache
from unittest.mock import patch

import geopandas as gpd
import numpy as np
import shapely

from geo_regress.api.fit import FitJob
from geo_regress.formula import parse_formula
from geo_regress.models.gwr.setup import Setup
from geo_regress.options import MODELS
from geo_regress.parallel import one_thread
from geo_regress.stats.gwr import inference
from geo_regress.stats.gwr.fit import LocalFit
from geo_regress.stats.linear import goodness
from tests.benchmarks import layers
from tests.benchmarks.harness import Alone, Race, call, command, cores, job
from tests.support.gwr import planted

FORMULA = "y ~ a + b + c"


def file(n, amplitude=1):
    """With no amplitude the effects are constant, and the best bandwidth is the widest."""
    path = layers.FOLDER / f"surfaces-{n}-{amplitude}.gpkg"
    if not path.exists():
        layers.FOLDER.mkdir(exist_ok=True)
        planted(n, n, amplitude=amplitude).to_file(path)
    return path


def ours(model, n):
    def fit(problem):
        with one_thread():
            setup = Setup.of(problem, problem.options, model == "mgwr")
            found = LocalFit.of(setup.selection(), setup.response, seed=0)
            found.variation()
        return setup, found

    @cache
    def prepared():
        planned = FitJob.plan(MODELS[model], file(n), parse_formula(FORMULA), {})
        return planned.problem()

    known = {}

    def aicc(fitted):
        """With the exact trace at the chosen bandwidths, so that no estimate wins by luck."""
        setup, found = fitted
        if (widths := tuple(found.selection.model.bandwidths)) not in known:
            with patch.object(inference, "EXACT_UP_TO", n):
                exact = LocalFit.of(found.selection, setup.response, seed=0)
            likelihood = goodness.log_likelihood(exact.rss, n)
            known[widths] = goodness.criteria(likelihood, exact.parameters + 1, n).aicc
        return known[widths]

    return lambda: call(fit, prepared(), answer=aicc)()


def theirs(model, n):
    def fit(points, y, x):
        from mgwr.gwr import GWR, MGWR
        from mgwr.sel_bw import Sel_BW

        selector = Sel_BW(points, y, x, multi=model == "mgwr", n_jobs=cores())
        bandwidth = selector.search()
        if model == "mgwr":
            return MGWR(points, y, x, selector, n_jobs=cores()).fit()
        return GWR(points, y, x, bandwidth, n_jobs=cores()).fit()

    def run():
        import mgwr  # noqa: F401

        layer = gpd.read_file(file(n))
        x, y = layer[["a", "b", "c"]].to_numpy(), layer[["y"]].to_numpy()
        x = (x - x.mean(axis=0)) / x.std(axis=0)
        points = shapely.get_coordinates(layer.geometry)
        return call(fit, points, y, x, answer=lambda found: found.aicc)()

    return run


def no_worse(our_aicc, their_aicc):
    np.testing.assert_array_less(our_aicc, their_aicc + 1e-6)


def whole_command(model, n, amplitude):
    return lambda: command(model, file(n, amplitude), FORMULA, "-o", "out.gpkg", answer=len)()


@job
def gwr():
    for model, n, target in [("gwr", 500, 10), ("gwr", 5_000, 25), ("mgwr", 2_000, 20)]:
        title = f"{model}, {n:,} points"
        yield Race(title, "mgwr", target, ours(model, n), theirs(model, n), no_worse)
    for model, n in [("gwr", 100_000), ("mgwr", 20_000)]:
        for amplitude, effects in {1: "varying", 0: "constant"}.items():
            title = f"{model}, whole command, {n:,} points, {effects} effects"
            yield Alone(title, 4, whole_command(model, n, amplitude))
