"""The spatial models, fit against fit: each side starts from arrays and weights."""

import contextlib
import io
from functools import cache

import numpy as np
import pandas as pd

from geo_regress.api.fit import FitJob
from geo_regress.formula import parse_formula
from geo_regress.models.autoregressive import forms
from geo_regress.models.autoregressive.impacts import Impacts
from geo_regress.neighbours.exchange import to_graph
from geo_regress.options import MODELS
from geo_regress.parallel import one_thread
from tests.benchmarks import layers
from tests.benchmarks.harness import Alone, Race, Run, call, command, job, script


@cache
def problem(model, shape, n, method=None):
    planned = FitJob.plan(
        MODELS[model],
        layers.file(shape, n),
        parse_formula(layers.formula()),
        {"method": method} if method else {},
    )
    prepared = planned.problem()
    assert prepared.neighbours
    return prepared


def ours(model, *layer):
    """With standard errors, effects and the test of what is left."""

    def fit(prepared):
        with one_thread():
            found = forms.solved(getattr(forms, model.upper()), prepared)
            Impacts(prepared, found.model, found.lagged_columns).tables()
        return found.model.parameters[-2:].sum()

    return lambda: call(fit, problem(model, *layer))()


def spatialreg(model, shape, n):
    def run():
        prepared = problem(model, shape, n)
        data, links = (layers.FOLDER / f"{shape}-{n}-{name}.csv" for name in ("data", "links"))
        if not links.exists():
            pairs = prepared.neighbours.matrix.sorted_indices().tocoo()
            prepared.layer.table[["y", *layers.predictors()]].to_csv(data, index=False)
            pd.DataFrame({"from": pairs.row + 1, "to": pairs.col + 1}).to_csv(links, index=False)
        parameter, seconds = script("spatialreg.R", model, data, links)().answer
        return Run(seconds, parameter)

    return run


def pysal(name, shape, n, parameters=1, **options):
    def run():
        import spreg

        prepared = problem("lag", shape, n)
        weights = to_graph(prepared.neighbours.matrix, pd.RangeIndex(n)).to_W()
        arrays = prepared.design.observed[:, None], prepared.design.matrix[:, 1:]
        with contextlib.redirect_stdout(io.StringIO()):
            return call(
                getattr(spreg, name),
                *arrays,
                w=weights,
                **options,
                answer=lambda fit: fit.betas[-parameters:].sum(),
            )()

    return run


def agree(a, b):
    np.testing.assert_allclose(a, b, atol=1e-4)


@job
def spatial():
    large = "polygons", 100_000
    for model, layer, target in [
        ("lag", large, 3),
        ("error", large, 3),
        ("durbin", large, 2),
        ("lag", ("points", 10_000), 2),
        ("lag", ("polygons", 3_000), 2),
    ]:
        title = f"{model}, {layer[1]:,} {layer[0]}"
        yield Race(
            title, "spatialreg", target, ours(model, *layer), spatialreg(model, *layer), agree
        )
    whole = command(
        "lag",
        layers.file(*large),
        layers.formula(),
        "-o",
        "out.gpkg",
        answer=lambda printed: printed["statistics"]["rho"],
    )
    yield Race(
        "lag, whole command, 100,000 polygons",
        "spatialreg's fit",
        2,
        whole,
        spatialreg("lag", *large),
        agree,
    )
    for model, peer in {"lag": "ML_Lag", "error": "ML_Error"}.items():
        for method in ("ord", "LU"):
            theirs = pysal(peer, "polygons", 3_000, method=method)
            yield Race(
                f"{model}, 3,000 polygons",
                f"spreg, {method}",
                20,
                ours(model, "polygons", 3_000),
                theirs,
                agree,
            )
    for title, fit, theirs in [
        ("error by moments", ours("error", *large, "gm"), pysal("GM_Error_Het", *large)),
        ("sarar", ours("sarar", *large), pysal("GM_Combo_Het", *large, 2, w_lags=2)),
    ]:
        yield Race(f"{title}, 100,000 polygons", "spreg", 2, fit, theirs, agree)
    yield Alone(
        "lag, whole command, 1,000,000 points",
        8,
        lambda: command(
            "lag", layers.file("points", 1_000_000), layers.formula(), "-o", "out.gpkg", answer=len
        )(),
    )
