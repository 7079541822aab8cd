"""Calls from Python on data in memory: the fit, each kind of standard error, and model checking."""

import contextlib
import io

import numpy as np
import pandas as pd

import geo_regress as gr
from geo_regress.neighbours import Placement
from geo_regress.neighbours.schemes import bartlett_kernel
from geo_regress.stats.linear import covariance
from geo_regress.stats.linear.least_squares import solve
from tests.benchmarks import layers
from tests.benchmarks.harness import Race, call, job


def arrays(layer):
    return np.column_stack([np.ones(len(layer)), layer[layers.predictors()]]), layer["y"].to_numpy()


def spreg_ols(layer, **options):
    import spreg

    matrix, response = arrays(layer)
    with contextlib.redirect_stdout(io.StringIO()):
        return spreg.OLS(response[:, None], matrix[:, 1:], **options)


@job
def python():
    from libpysal.graph import Graph

    def theirs(layer):
        weights = Graph.build_contiguity(layer, rook=False).transform("r")
        return spreg_ols(layer, w=weights, spat_diag=True, moran=True).betas.ravel()

    for n in (3_000, 100_000):
        layer = layers.frame("polygons", n)
        ours = call(
            gr.ols, layer, layers.formula(), answer=lambda fit: fit.coefficients["estimate"]
        )
        yield Race(f"gr.ols, {n:,} polygons in memory", "spreg", 2, ours, call(theirs, layer))


@job
def errors():
    import statsmodels.api as sm
    from libpysal.weights import Kernel

    layer = layers.frame("points", 1_000_000)
    (matrix, response), groups = arrays(layer), np.arange(len(layer)) % 5_000

    def race(kind, estimate, **options):
        return Race(
            f"Fit with {kind} errors, 1,000,000 rows",
            "statsmodels",
            2,
            call(lambda: estimate(solve(matrix, response, True)).standard_errors),
            call(lambda: sm.OLS(response, matrix).fit(**options).bse),
        )

    yield race("classic", covariance.classic)
    yield race("HC1", lambda fit: covariance.heteroskedastic(fit, 1), cov_type="HC1")
    yield race("HC3", lambda fit: covariance.heteroskedastic(fit, 3), cov_type="HC3")
    clusters = {"cov_type": "cluster", "cov_kwds": {"groups": groups}}
    yield race("clustered", lambda fit: covariance.clustered(fit, groups), **clusters)

    points = layers.frame("points", 20_000)

    def ours():
        kernel = bartlett_kernel(Placement.of(points.geometry.to_numpy(), points.crs), "2km")
        return covariance.conley(solve(*arrays(points), True), kernel).standard_errors

    def theirs():
        kernel = Kernel(points.get_coordinates().to_numpy(), bandwidth=2000, diagonal=True)
        return spreg_ols(points, robust="hac", gwk=kernel, nonspat_diag=False).std_err

    yield Race("Fit with Conley errors, 20,000 points", "spreg", 2, call(ours), call(theirs))


@job
def checking():
    """Ours always run every check. The peers run none unless they say so."""
    import statsmodels.formula.api as smf
    from statsmodels.stats.anova import anova_lm
    from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
    from statsmodels.stats.stattools import jarque_bera

    table = pd.DataFrame(layers.frame("points", 100_000).drop(columns="geometry"))
    formulas = [layers.formula(count) for count in (4, 5, 6)]

    def compared(with_checks):
        fits = [smf.ols(each, table).fit() for each in formulas]
        for fit in fits * with_checks:
            linear_reset(fit, use_f=True)
            het_breuschpagan(fit.resid, fit.model.exog)
            jarque_bera(fit.resid)
            _ = (
                fit.get_influence().cooks_distance,
                np.linalg.inv(np.corrcoef(fit.model.exog[:, 1:].T)),
            )
        return anova_lm(*fits)["F"].iloc[-1]

    ours = call(
        gr.compare, table, *formulas, answer=lambda found: found.tests["statistic"].iloc[-1]
    )
    for peer, with_checks in {"statsmodels, with checks": True, "statsmodels": False}.items():
        yield Race("compare, 3 formulas, 100,000 rows", peer, 2, ours, call(compared, with_checks))

    def ten_folds():
        fold = np.arange(len(table)) % 10
        fits = (smf.ols(layers.formula(), table[fold != each]).fit() for each in range(10))
        estimates = pd.concat(fit.predict(table[fold == each]) for each, fit in enumerate(fits))
        return np.sqrt(np.mean((table["y"] - estimates) ** 2))

    def rmse(fit):
        return fit.tables["cross_validation"].loc["10 random folds", "rmse"]

    yield Race(
        "Fit and validation, 100,000 rows",
        "statsmodels, 10 folds",
        2,
        call(gr.ols, table, layers.formula(), validate=True, answer=rmse),
        call(ten_folds),
        lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-3),
    )
