"""Choosing among least squares and the spatial models, with the reasons."""

from dataclasses import replace

import pandas as pd

from geo_regress.checks.independence import suggested_model
from geo_regress.errors import DataError
from geo_regress.figures import SIGNIFICANCE, figure, p_phrase
from geo_regress.journal import step
from geo_regress.models.autoregressive import forms
from geo_regress.models.autoregressive.fit import SpatialEstimate, estimate_of
from geo_regress.models.ols.fit import OlsEstimate
from geo_regress.models.protocols import Estimate, Method
from geo_regress.models.shared.baseline import least_squares
from geo_regress.options import OlsOptions
from geo_regress.problem.problem import Problem
from geo_regress.result import Tables, TableStyle
from geo_regress.stats.autoregressive.spatial_filter import SpatialFilter
from geo_regress.stats.dependence.moran import SpatialDependence, spatial_dependence
from geo_regress.stats.linear import goodness

# A smaller difference in BIC is "not worth more than a bare mention" (Kass and Raftery 1995).
BIC_MARGIN = 2
_COLUMNS = ("parameters", "log_likelihood", "aic", "bic", "pattern_p_value")


def _best(problem: Problem) -> Estimate:
    spatial, fit, options = forms.filter_of(problem), least_squares(problem)[0], problem.options
    plain = problem.with_options(OlsOptions(**vars(options)))
    if not fit.rss:
        return OlsEstimate.of(plain)
    tests = spatial_dependence(fit, spatial.weights, problem.design.observed)

    def row(log_likelihood: float, size: int, p_value: float | None) -> dict[str, float | None]:
        criteria = goodness.criteria(log_likelihood, size, fit.n)
        figures = (size, log_likelihood, criteria.aic, criteria.bic, p_value)
        return dict(zip(_COLUMNS, figures, strict=True))

    likelihood = goodness.log_likelihood(fit.rss, fit.n)
    rows = {"ols": row(likelihood, fit.k + 1, tests.moran.p_value if tests.moran else None)}
    estimates: dict[str, SpatialEstimate] = {}
    refusals = []

    def attempt(
        name: str, form: forms.Form, problem: Problem, spatial: SpatialFilter | None
    ) -> None:
        step(f"Trying {name}")
        try:
            found = forms.solved(form, problem, spatial)
        except DataError as error:
            # With no clustering to allow for, a model that has no estimate is merely passed over.
            if name == suggested_model(tests) and tests.moran and tests.moran.z > 0:
                raise
            refusals.append(f"{name} has no estimate: {error.cause}")
        else:
            estimates[name] = estimate_of(found)
            rows[name] = row(
                found.model.log_likelihood, found.size, estimates[name].pattern_p_value
            )

    for form in (forms.SLX, forms.LAG, forms.ERROR, forms.DURBIN):
        attempt(form.name, form, problem, spatial)
    chosen, reasons = choose(tests, pd.DataFrame(rows).loc["bic"])
    # Neighbours that the user did not choose may be widened, for as long as that helps.
    while options.weights is None and chosen in estimates:
        form, retry = estimates[chosen].solution.form, estimates[chosen].wider_neighbours
        if not retry:
            break
        wider = f"{form.name}, {retry['weights']}"
        try:
            attempt(wider, form, problem.with_options(replace(options, **retry)), None)
        except MemoryError:
            refusals.append(f"{wider} was too large for this computer's memory.")
        if wider not in rows or pd.DataFrame(rows).loc["bic", [chosen, wider]].idxmin() == chosen:
            break
        chosen = wider
        reasons.append(f"A wider pattern was left, and {retry['weights']} has a lower BIC.")
    table = pd.DataFrame.from_dict(rows, orient="index").infer_objects().rename_axis("model")
    table["chosen"] = ["yes" if name == chosen else "" for name in rows]
    caption = "A lower BIC is better. A pattern p below 0.05 means that residuals still cluster."
    style = TableStyle(f"Why {chosen}?", " ".join([*reasons, *refusals, caption]), "lead")
    why: Tables = {"choice": (style, table)}
    if chosen in estimates:
        return replace(estimates[chosen], lead_tables=why)
    # The next command must not lead back here.
    return replace(OlsEstimate.of(plain), spatial_model=None, lead_tables=why)


SPATIAL = Method(_best)


def choose(tests: SpatialDependence, bic: pd.Series) -> tuple[str, list[str]]:
    """Anselin's (2005) rule proposes. A model whose BIC is clearly lower overrules it."""
    proposed, best = suggested_model(tests), str(bic.idxmin())
    lag, error = (p_phrase(test.p_value) for test in (tests.lm_lag, tests.lm_error))
    finding = f"The LM tests of least squares (lag {lag}, error {error})"
    both = max(tests.lm_lag.p_value, tests.lm_error.p_value) < SIGNIFICANCE
    if proposed == "ols":
        finding += " find no dependence."
    elif both and tests.robust_lm_lag and tests.robust_lm_error:
        lag, error = (figure(t.statistic, 3) for t in (tests.robust_lm_lag, tests.robust_lm_error))
        finding += f" both find dependence; their robust forms (lag {lag}, error {error})"
        finding += f" point to {proposed}."
    else:
        finding += f" point to {proposed}."
    if proposed not in bic:
        proposed = "ols"
        finding += " Least squares stands in for that."
    if (gain := bic[proposed] - bic[best]) > BIC_MARGIN:
        return best, [finding, f"But {best} has a BIC lower by {figure(gain, 3)}, so it is chosen."]
    return proposed, [finding, f"No other model has a BIC lower by over {BIC_MARGIN}."]
