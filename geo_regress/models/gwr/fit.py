"""Geographically weighted regression and its multiscale form: their figures, checks and words."""

import math
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import ClassVar, Self, cast

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.checks import gwr, independence, residuals
from geo_regress.checks.common import not_applicable
from geo_regress.errors import DataError
from geo_regress.figures import SIGNIFICANCE
from geo_regress.formula.design import INTERCEPT
from geo_regress.models.gwr.estimator import LocalEstimator
from geo_regress.models.gwr.particulars import local_fields, local_notes, local_tables
from geo_regress.models.gwr.setup import Setup
from geo_regress.models.protocols import Method, Particulars, Residuals
from geo_regress.models.shared.baseline import design_notes, least_squares
from geo_regress.models.shared.coefficients import coefficient_table, equation_of
from geo_regress.models.shared.explanation import explain, linear_parts
from geo_regress.models.shared.linear_estimator import LinearEstimator
from geo_regress.models.shared.residual_fields import leverage_fields
from geo_regress.notes import listing
from geo_regress.options.models import LocalOptions
from geo_regress.problem.problem import Problem
from geo_regress.result import Check, Explanation, Headline, TableStyle
from geo_regress.stats.dependence.quadratic import RatioTest
from geo_regress.stats.gwr.fit import LocalFit
from geo_regress.stats.gwr.model import LocalModel
from geo_regress.stats.gwr.selection import Selection
from geo_regress.stats.linear import diagnostics, goodness
from geo_regress.stats.linear.least_squares import LeastSquares
from geo_regress.stats.tails import critical_t

_CHECKS = (
    *("against_ols", "variation", "collinearity", "moran"),
    *("durbin_watson", "koenker", "jarque_bera", "influence"),
)
_AGAINST_OLS = TableStyle("Against OLS", "One equation for everywhere, and the local fits.")
_MEANS = "The mean of each term’s local coefficients, in its own units."
_REMEDIES = gwr.LocalRemedies()


@dataclass(frozen=True, eq=False)
class LocalEstimate:
    retests_moran: ClassVar[bool] = True

    setup: Setup
    selection: Selection
    baseline: LeastSquares

    @classmethod
    def of(cls, problem: Problem, is_multiscale: bool) -> Self:
        baseline = least_squares(problem)[0]
        setup = Setup.of(problem, cast(LocalOptions, problem.options), is_multiscale)
        if not baseline.rss:
            raise DataError(
                "One equation fits every feature exactly, so nothing can vary. Use ols."
            )
        with setup.explaining_failure():
            estimate = cls(setup, setup.selection(), baseline)
        fit = estimate.fit
        if fit.inference.residual_df < 1 or fit.df < 1 or fit.rss < 1e-20 * baseline.rss:
            raise DataError(
                "The local fits pass through every feature, and leave nothing to judge them by. "
                "Give a wider --bandwidth."
            )
        return estimate

    def refit(self, problem: Problem) -> "LocalEstimate":
        """At the same bandwidths, with numbers of neighbours scaled to the features that remain."""
        baseline, original, model = least_squares(problem)[0], self.setup, self.selection.model
        setup = Setup.of(problem, original.options, original.is_multiscale, original.names)
        widths = np.array(model.bandwidths)
        if original.is_multiscale:
            widths = widths[np.isin(original.names, setup.names)]
        if model.kernel.is_adaptive:
            widths = np.ceil(widths * len(setup.cloud) / len(model.cloud))
        model = LocalModel(setup.cloud, setup.basis, model.kernel, widths.tolist())
        return LocalEstimate(setup, Selection(model), baseline)

    @property
    def problem(self) -> Problem:
        return self.setup.problem

    @cached_property
    def fit(self) -> LocalFit:
        with self.setup.explaining_failure():
            return LocalFit.of(self.selection, self.setup.response, self.setup.options.seed)

    def coefficients(self) -> pd.DataFrame:
        average = self._average()
        errors = np.linalg.norm(average.covariance_root, axis=1)
        return coefficient_table(
            self.problem.design.names, average.coefficients, errors, average.df
        )

    def p_values(self, errors: str) -> None:
        return None

    def estimator(self, with_bounds: bool = True) -> LocalEstimator:
        setup, model = self.setup, self.selection.model
        if with_bounds:
            return LocalEstimator.of(setup, self.fit)
        with setup.explaining_failure():
            solution = model.equations().solve(setup.response[:, None], "Refitting", 1e-5)
        return LocalEstimator.without_bounds(setup, model, solution)

    def residuals(self) -> Residuals:
        return self._residuals

    def moran(self, weights: sparse.csr_array) -> RatioTest | None:
        order = self.setup.order
        return self.fit.inference.moran(self.fit.residuals, weights[order][:, order])

    def particulars(self) -> Particulars:
        setup, fit, design, found = self.setup, self.fit, self.problem.design, self._residuals
        assert found.left_out is not None
        comparison = _comparison(fit, self.baseline, found.left_out)
        statistics = {"n": self.baseline.n, **comparison.iloc[1], "df_residual": fit.df}
        if not setup.is_multiscale:
            statistics["bandwidth"] = self.selection.model.bandwidths[0]
        ratios, p_values = fit.variation()
        varies = dict(zip(setup.names, p_values, strict=True))
        varies.pop(INTERCEPT, None)
        slopes, local = setup.names[setup.basis.is_centred :], fit.diagnostics
        checks = {
            "against_ols": gwr.against_ols(*comparison["aicc"].iloc[::-1]),
            "variation": gwr.variation(varies, not setup.is_multiscale),
            "collinearity": gwr.local_overlap(slopes, local.vif, local.condition_number),
            "moran": self._moran_check(),
            "influence": residuals.outliers(
                design,
                found.tested,
                found.influence,
                self.problem.feature_label,
                has_leverage=False,
            ),
        }
        shown = comparison[["parameters", "r2", "adj_r2", "predicted_r2", "aicc"]]
        return Particulars(
            model="mgwr" if setup.is_multiscale else "gwr",
            title="Multiscale GWR" if setup.is_multiscale else "Geographically weighted regression",
            equation=replace(equation_of(design.formula, statistics, fit.df), caption=_MEANS),
            statistics=statistics,
            headline=(Headline("bandwidth", "Bandwidth", "The reach of each local fit"),),
            check_order=_CHECKS,
            checks=checks,
            remedies=_REMEDIES,
            features=local_fields(setup, fit)
            | leverage_fields(self._leverage, found.influence.cooks_distance),
            tables=local_tables(setup, fit, ratios, p_values)
            | {"against_ols": (_AGAINST_OLS, shown)},
            notes=(*design_notes(design), *local_notes(setup, fit)),
            conclusion=_conclusion(design.response, varies, checks, comparison),
        )

    def explanation(self) -> Explanation:
        problem, setup, fit, found = self.problem, self.setup, self.fit, self._residuals
        estimated = problem.design.observed - found.raw
        margin = critical_t(0.95, fit.df) * np.sqrt(fit.variance * (1 + self._leverage.clip(0)))
        varying = [t.label for t in problem.design.terms if t.columns.start in setup.basis.local]
        return explain(
            problem,
            contributions=linear_parts(problem, setup.in_layer_order(fit.coefficients)),
            standardised=found.influence.standardised,
            estimate_effect=self._average().contrast,
            importance={},
            bounds=(estimated - margin, estimated + margin),
            endings=dict.fromkeys(varying, ", averaged over places"),
        )

    @property
    def _leverage(self) -> np.ndarray:
        return self.setup.in_layer_order(self.fit.inference.leverage)

    @cached_property
    def _residuals(self) -> Residuals:
        fit, leverage = self.fit, self._leverage
        errors = self.setup.in_layer_order(fit.residuals)
        slack = np.where(leverage < 1 - 1e-8, 1 - leverage, np.nan)
        standardised = errors / np.sqrt(fit.variance * slack)
        # Fotheringham, Brunsdon and Charlton (2002).
        cooks = standardised**2 * leverage / (fit.parameters * slack)
        as_linear = replace(self.baseline, residuals=errors)
        return Residuals(
            errors,
            as_linear,
            diagnostics.Influence(standardised, standardised, cooks),
            spread=diagnostics.heteroskedasticity(as_linear, self.problem.design.matrix, False),
            left_out=errors / slack,
        )

    def _average(self) -> LinearEstimator:
        """The equation of the mean coefficients."""
        fit = self.fit
        root = fit.variance**0.5 * fit.inference.mean_root
        return LinearEstimator(fit.coefficients.mean(axis=0), root, fit.df, fit.variance)

    def _moran_check(self) -> Check:
        neighbours = self.problem.neighbours
        assert neighbours is not None
        if (test := self.moran(neighbours.matrix)) is None:
            return not_applicable(independence.SPACE, "This model leaves nothing to test.")
        check = independence.moran_check(test, neighbours.description, _REMEDIES)
        shown = ("expectation", "variance", "neighbours")
        return replace(check, details={key: check.details[key] for key in shown})


GWR = Method(partial(LocalEstimate.of, is_multiscale=False))
MGWR = Method(partial(LocalEstimate.of, is_multiscale=True))


def _comparison(fit: LocalFit, baseline: LeastSquares, left_out: np.ndarray) -> pd.DataFrame:
    """The figures of least squares, and then those of the local fit."""
    n, quality = baseline.n, goodness.goodness(baseline)

    def figures(rss: float, parameters: float, press: float, df: float) -> dict[str, float]:
        likelihood, r2 = goodness.log_likelihood(rss, n), 1 - rss / quality.ss_total
        return {
            "parameters": parameters,
            "r2": r2,
            "adj_r2": 1 - (1 - r2) * (n - baseline.has_intercept) / df if df > 0 else math.nan,
            "predicted_r2": 1 - press / quality.ss_total,
            "rss": rss,
            "residual_se": math.sqrt(rss / (n - parameters)),
            "log_likelihood": likelihood,
            **asdict(goodness.criteria(likelihood, parameters + 1, n)),  # type: ignore[arg-type]
        }

    rows = [
        figures(baseline.rss, baseline.k, quality.press, baseline.df),
        # Adjusted as in mgwr (Oshan et al. 2019).
        figures(fit.rss, fit.parameters, n * float(np.nanmean(left_out**2)), fit.df - 1),
    ]
    return pd.DataFrame(rows, pd.Index(["OLS", "local"], name="model"))


def _conclusion(
    response: str, varies: dict[str, float], checks: dict[str, Check], comparison: pd.DataFrame
) -> str:
    overall, here = comparison["r2"]
    if checks["against_ols"].status != "pass":
        return f"Letting the effects on {response} vary by place does no better than one equation."
    shares = f"The model explains {here:.0%} of the variation, against {overall:.0%} for OLS."
    if names := [name for name, p_value in varies.items() if p_value < SIGNIFICANCE]:
        effects = "effect of {} changes" if len(names) == 1 else "effects of {} change"
        return f"The {effects.format(listing(names, 4))} from place to place. {shares}"
    return f"Place matters to {response}, but no one effect clearly changes with it. {shares}"
