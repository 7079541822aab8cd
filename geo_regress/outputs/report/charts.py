"""The charts of a Result: each one for which the page's table has the columns."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.figures import rounded
from geo_regress.outputs.report.answer import weight_of_terms
from geo_regress.outputs.report.linked_views import (
    MOST_IN_MATRIX,
    Chart,
    Plot,
    axis,
    histogram,
    matrix,
    scatter,
)
from geo_regress.outputs.report.rankings import numbers
from geo_regress.outputs.report.templating import minus
from geo_regress.result import Explanation, Result
from geo_regress.stats.description import distribution

_MULTIPLES = 6
# The other charts show these, so they need no histogram.
_CHARTED = {"observed", "estimated", "residual", "std_resid", "leverage", "cooks_d"}
_MOST_OWN_FIELDS = 12
_LEVEL, _DIAGONAL = {"slope": 0}, {"slope": 1}


def result_charts(
    result: Result, explanation: Explanation | None, content: dict[str, Any]
) -> list[Chart]:
    """`content` is the map's, and holds the columns."""
    columns = content["table"]["columns"]
    variables = _variables(explanation, content)
    fitted = [*_of_residuals(result, explanation, variables)] if result.kind == "fit" else []
    charts = [*fitted[:1], *_of_own_fields(result), *fitted[1:]]
    numeric = {key: values for key, values in variables.items() if values.dtype.kind == "f"}
    if "observed" in result.features:
        numeric = {"observed": result.features["observed"].rename(result.response)} | numeric
    shown = dict(list(numeric.items())[:MOST_IN_MATRIX])
    advice = "Look for curves in the first column, and for predictors that repeat each other."
    if len(shown) < len(numeric):
        advice += f" These are the {len(shown) - 1} that matter most."
    axes = [axis(key, str(values.name)) for key, values in shown.items()]
    charts += matrix(axes, pd.DataFrame(shown).corr(), advice)

    def is_drawable(plot: Plot) -> bool:
        return all(plot[side]["key"] in columns for side in "xy" if side in plot)

    return [chart for chart in charts if chart.plots and all(map(is_drawable, chart.plots))]


def _variables(explanation: Explanation | None, content: dict[str, Any]) -> dict[str, pd.Series]:
    """Each variable by the key of its column, the most important first."""
    if explanation is None:
        return {}
    keyed = zip(content["explanation"]["variables"], explanation.variables.items(), strict=True)
    shares = weight_of_terms(explanation).to_dict()

    def importance(name: str) -> float:
        return shares.get(name, max((s for term, s in shares.items() if name in term), default=0))

    ranked = sorted(keyed, key=lambda item: -importance(item[1][0]))
    return {key: values for key, (_, values) in ranked}


def _of_own_fields(result: Result) -> list[Chart]:
    """A histogram of each number that this model maps, such as a local slope or a forecast."""
    charted = _CHARTED
    if "residual" not in result.features:
        # A prediction's estimates are shown once, and in the response's own units.
        charted = {"observed", "baseline", *({"estimated"} if "expected" in result.fields else ())}
    charts: list[Chart] = []
    for name, field in result.fields.items():
        if name in charted or not field.written or field.scale not in ("sequential", "diverging"):
            continue
        values = numbers(result, name)
        values = values[np.isfinite(values)]
        if len(values) < 3 or np.ptp(values) <= 1e-9 * np.abs(values).max():
            continue
        low, middle, high = map(rounded, np.quantile(values, [0, 0.5, 1]))
        advice = minus(f"From {low} to {high}, with a median of {middle}.")
        is_long_tailed = values.min() > 0 and values.mean() > 3 * np.median(values)
        plot = histogram(axis(name, field.label, "log" if is_long_tailed else None))
        charts.append(Chart(f"field-{len(charts)}", field.label, advice, [plot], theme=name))
    return charts[:_MOST_OWN_FIELDS]


def _of_residuals(
    result: Result, explanation: Explanation | None, variables: dict[str, pd.Series]
) -> Iterator[Chart]:
    observed = axis("observed", f"Observed {result.response}")
    estimated = axis("estimated", f"Estimated {result.response}")
    residual, score = axis("residual", "Residual"), axis("std_resid", "Standardised residual")

    # Through a link, raw residuals are meant to spread unevenly.
    is_linked = explanation is not None and explanation.contribution_scale is not None

    def against(x: dict[str, Any]) -> Plot:
        return scatter(x, score if is_linked else residual, line=_LEVEL, trend="smooth")

    if explanation is not None and explanation.curve is not None:
        yield _fitted_line(explanation, explanation.curve, observed)
    else:
        yield Chart(
            "fit",
            "Observed against estimated",
            "The closer to the line, the better. Features under it fall short of their estimate.",
            [scatter(estimated, observed, line=_DIAGONAL, named=True)],
            "broad",
        )
    yield Chart(
        "residuals",
        "Residuals against estimated",
        "Hope for a level band. A bend is a missed curve; a funnel is unequal variance.",
        [against(estimated)],
    )
    yield Chart(
        "moran",
        "Moran scatter plot",
        "A rising line means that neighbours miss together: something local is left out.",
        [
            scatter(
                score, axis("neighbours_residual", "Neighbours’ mean"), line=_LEVEL, trend="line"
            )
        ],
    )
    yield from _of_normality(result, score)
    yield Chart(
        "influence",
        "Leverage and Cook’s distance",
        "Features far to the right are unusual. Those high up pull the fit towards themselves.",
        [scatter(axis("leverage", "Leverage"), axis("cooks_d", "Cook’s distance"), named=True)],
    )
    if explanation is not None and explanation.time is not None:
        yield Chart(
            "time",
            "Residuals in time order",
            "A drift or a wave means that the model misses something that changes over time.",
            [against(axis("time", str(explanation.time.name)))],
        )
    plots = [against(axis(key, str(values.name))) for key, values in variables.items()]
    yield Chart(
        "predictors",
        "Residuals against each predictor",
        "The dark line should stay near zero. Where it bends, try a log or a square of that term.",
        plots[:_MULTIPLES],
        "multiples",
        plots[_MULTIPLES:],
    )


def _of_normality(result: Result, score: dict[str, Any]) -> Iterator[Chart]:
    scores = numbers(result, "std_resid")
    if len(scores := scores[np.isfinite(scores)]) < 3 or not np.ptp(scores):
        return
    if (tested := result.checks.get("jarque_bera")) is None:
        # A model that does not test for normal residuals does not assume them.
        advice = "Most should lie within ±2. Look at any that stand apart."
        yield Chart("histogram", "Spread of the residuals", advice, [histogram(score)])
        return
    # The test's own figures come first, so that the page gives one value for each.
    shape = vars(distribution(scores)) | dict(tested.details)
    figures = minus(f"Skewness {shape['skewness']:z.2f} and kurtosis {shape['kurtosis']:.2f}")
    yield Chart(
        "histogram",
        "Spread of the residuals",
        f"The bars should follow the normal curve. {figures}, against its 0 and 3.",
        [histogram(score, normal=True)],
    )
    yield Chart(
        "quantiles",
        "Normal Q-Q plot",
        "Normal residuals lie on the line. Ends that peel away are outliers or heavy tails.",
        [
            scatter(
                axis("std_resid", "If residuals were normal", "quantiles"), score, line=_DIAGONAL
            )
        ],
    )


def _fitted_line(explanation: Explanation, curve: pd.DataFrame, observed: dict[str, Any]) -> Chart:
    name = str(curve.index.name)
    logged = rf"log\d*\(`?{re.escape(name)}`?\)"
    is_logged = any(re.fullmatch(logged, variable) for variable in explanation.variables)
    curve = curve[np.isfinite(curve).all(axis=1)]
    bands = [
        [curve[f"{band}_low"].tolist(), curve[f"{band}_high"].tolist()]
        for band in ("pred", "mean")
        if f"{band}_low" in curve
    ]
    drawn = {"x": curve.index.tolist(), "y": curve["estimated"].tolist(), "bands": bands}
    advice = "The features should follow the line."
    if len(bands) == 2:
        advice += " The dark band is its 95% range; the pale one should hold 95% of features."
    x = axis(f"predictor:{name}", name, "log" if is_logged else None)
    plot = scatter(x, observed, curve=drawn, named=True)
    return Chart("fit", "The fitted line", advice, [plot], "broad")
