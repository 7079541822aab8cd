"""Poisson and logistic models, fit against fit: each side starts from arrays."""

from functools import cache, partial

import numpy as np
import pandas as pd

from geo_regress.api.fit import FitJob
from geo_regress.formula import parse_formula
from geo_regress.models.glm.logistic import LogisticEstimate
from geo_regress.models.glm.negbin import NegbinEstimate
from geo_regress.models.glm.poisson import PoissonEstimate
from geo_regress.options import MODELS
from geo_regress.parallel import one_thread
from tests.benchmarks import layers
from tests.benchmarks.harness import Race, call, job

ESTIMATES = {"poisson": PoissonEstimate, "logistic": LogisticEstimate}


@cache
def problem(model, n):
    rng = np.random.default_rng(n)
    table = pd.DataFrame(rng.normal(size=(n, 6)), columns=layers.predictors())
    linear = table.to_numpy() @ rng.uniform(-0.5, 0.5, 6)
    table["pop"] = rng.uniform(1, 5, n)
    if model == "poisson":
        table["y"], options = rng.poisson(table["pop"] * np.exp(linear)), {"exposure": "pop"}
    elif model == "negbin":
        mean = rng.gamma(2, table["pop"] * np.exp(linear) / 2)
        table["y"], options = rng.poisson(mean), {"exposure": "pop"}
    else:
        table["y"], options = (rng.logistic(size=n) < 2 * linear) * 1, {}
    planned = FitJob.plan(MODELS[model], table, parse_formula(layers.formula()), options)
    return planned.problem()


def ours(model, n):
    """With standard errors, the deviance, and the tests of rank, separation and dispersion."""

    def fit(prepared):
        with one_thread():
            found = ESTIMATES[model].of(prepared)
            _ = found.has_classic_errors
            errors = found.covariance("classic").value.standard_errors
            return [*found.fit.coefficients, *errors, found.fit.log_likelihood]

    return lambda: call(fit, problem(model, n))()


def statsmodels(model, n, is_glm):
    def run():
        import statsmodels.api as sm

        design = problem(model, n).design
        arrays = design.observed, design.matrix
        offset = {"offset": design.offset} if model == "poisson" else {}

        def fit():
            if is_glm:
                family = sm.families.Poisson() if offset else sm.families.Binomial()
                found = sm.GLM(*arrays, family, **offset).fit()
            else:
                found = (sm.Poisson if offset else sm.Logit)(*arrays, **offset).fit(disp=0)
            return [*found.params, *found.bse, found.llf]

        return call(fit)()

    return run


@job
def negbin():
    def theirs(n):
        import statsmodels.api as sm

        design = problem("negbin", n).design

        def fit():
            model = sm.NegativeBinomial(design.observed, design.matrix, offset=design.offset)
            found = model.fit(method="newton", disp=0)
            return [*found.params[:-1], found.llf]

        return call(fit)()

    def fit(prepared):
        with one_thread():
            found = NegbinEstimate.of(prepared)
            found.coefficients(), found.own_statistics()
            return [*found.fit.coefficients, found.fit.log_likelihood]

    for n in (1_000_000, 3_000):
        yield Race(
            f"negbin, {n:,} rows",
            "statsmodels NegativeBinomial",
            2,
            call(fit, problem("negbin", n)),
            partial(theirs, n),
        )


@job
def glm():
    for model, discrete in {"poisson": "Poisson", "logistic": "Logit"}.items():
        for n in (1_000_000, 3_000):
            for peer in ("GLM", discrete):
                theirs = statsmodels(model, n, peer == "GLM")
                title = f"{model}, {n:,} rows"
                yield Race(title, f"statsmodels {peer}", 2, ours(model, n), theirs)
