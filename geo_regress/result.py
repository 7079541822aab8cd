"""The one Result that every model returns and every output reads. Data only."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from pyproj import CRS

from geo_regress.notes import Note

Status = Literal["pass", "warn", "fail", "not_applicable"]
Scale = Literal["standardised", "diverging", "sequential", "cluster", "none"]

# The values of a field whose scale is "cluster". A positive residual is an under-prediction.
CLUSTERS = ("not significant", "under-predicted", "over-predicted", "high outlier", "low outlier")


@dataclass(frozen=True)
class Check:
    """One assumption, tested: a status, a plain sentence and the next step.

    Attributes
    ----------
    title, message, advice : str
        What was tested, what was found, and what to do about it.
    status : {"pass", "warn", "fail", "not_applicable"}
    statistic, p_value, z : float or None
    details : dict
        Further figures, which differ from check to check.

    Examples
    --------
    >>> Check("Normality", "pass", "Residuals look normal.").status
    'pass'
    """

    title: str
    status: Status
    message: str
    advice: str = ""
    statistic: float | None = None
    p_value: float | None = None
    z: float | None = None
    evidence: str = ""
    """The figures behind the status in a few characters, such as "RESET p = 0.42"."""
    details: Mapping[str, Any] = field(default_factory=dict)
    retry: Mapping[str, Any] = field(default_factory=dict)
    """Options (or "formula") to change in the next command, to act on the advice."""
    supports: str | None = None
    """The check that this one only adds detail to. Checklists leave it out."""


@dataclass(frozen=True)
class Field:
    """How to name, write and map a column of `Result.features`."""

    label: str
    short_name: str
    """At most 10 ASCII characters, for shapefiles."""
    scale: Scale
    written: bool = False
    """Whether it is written without being asked for."""
    shown_where: str | None = None
    """A boolean column of `features`. Where that is false, maps show "not significant"."""


@dataclass(frozen=True)
class TableStyle:
    """How to title and place one of `Result.tables`."""

    title: str
    caption: str = ""
    """One line on how to read it."""
    place: Literal["lead", "body", "validation", "detail"] = "detail"
    """Before the coefficients, after them, with the checks, or only where all is shown."""
    chart: Literal["line"] | None = None
    """To draw its first column against its index."""
    sentences: tuple[str, ...] = ()
    headings: Mapping[str, str] = field(default_factory=dict)
    """What to show in place of some columns' names."""


@dataclass(frozen=True)
class Headline:
    """One of `Result.statistics` that a report shows at its top."""

    key: str
    label: str
    meaning: str


@dataclass(frozen=True)
class EquationStyle:
    """How to write out `Result.coefficients`."""

    left_side: str
    """What the terms add up to: the response, or something like its log-odds."""
    statistic: Literal["t", "z"] = "t"
    offsets: tuple[str, ...] = ()
    """The terms whose coefficient is fixed at 1."""
    further_terms: Mapping[str, float] = field(default_factory=dict)
    """What the equation holds beyond `coefficients`, such as the neighbours' response."""
    caption: str = ""
    """For coefficients that are not simply in each term's own units."""


@dataclass(frozen=True)
class Places:
    """Where each input feature is and what it is called, in the order of `Result.features`."""

    layer_name: str
    geometry: np.ndarray | None
    """Shapely geometries, with None for a null one. None for a plain table."""
    crs: CRS | None
    """None where the coordinates lie on a plain plane."""
    labels: pd.Series | None
    """The field that names features, if the layer has one."""
    selected: np.ndarray | None = None
    """Which features pass `--where`, unless all do. No page may hold the others."""
    left_out: int = 0
    """How many more features the layer has, which a page does not hold."""
    xy_advice: str = "Choose another layer."
    """How a table with no geometry could be given some."""


@dataclass(frozen=True, eq=False)
class Explanation:
    """What a report adds to a Result. Per-feature members follow the rows of `Result.features`."""

    effects: pd.DataFrame
    """A row for each effect, by `effect`: its `sentence`, its `interval` in words, whether it
    is `clear` of zero, its `size` on the model's scale, and the `term` that it belongs to."""
    importance: pd.Series
    """Each term's share of R², largest first. Empty where that has no meaning."""
    predictors: pd.DataFrame
    """Each field on the formula's right side: numbers, or a categorical."""
    variables: pd.DataFrame
    """The same as they enter the model, such as log(income): what charts should plot."""
    average: float
    """The estimate for the average feature."""
    contributions: pd.DataFrame
    """How far each term moves each feature's estimate from `average`."""
    contribution_scale: str | None
    """Names the scale of those two, such as "log-odds", if it is not that of `estimated`."""
    low: np.ndarray | None
    """With `high`, the range that should hold 95% of observed values."""
    high: np.ndarray | None
    neighbours_residual: np.ndarray | None
    """The weighted mean of the neighbours' standardised residuals."""
    time: pd.Series | None
    """The named numbers or dates of `order_by`."""
    curve: pd.DataFrame | None
    """With one numeric predictor, by its value: `estimated`, the 95% band of the mean
    (`mean_low`, `mean_high`) and that of single features (`pred_low`, `pred_high`)."""
    log_base: float | None
    """If the response is the log of a field, the base that turns estimates into its units."""
    outcome: str
    """The response in its own units: "sales" for log(sales)."""


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A fitted model of any kind, or its prediction."""

    kind: Literal["fit", "prediction"]
    model: str
    title: str
    formula: str
    response: str
    coefficients: pd.DataFrame
    """A row for each column of the design, indexed by `term`."""
    statistics: Mapping[str, float]
    """Whole-model figures. Those that do not apply are absent."""
    checks: Mapping[str, Check]
    features: pd.DataFrame
    """A row for each input feature, on its id. Unused rows are null but for `why_unused`."""
    fields: Mapping[str, Field]
    tables: Mapping[str, pd.DataFrame]
    table_styles: Mapping[str, TableStyle]
    """To `tables` as `fields` is to `features`."""
    equation: EquationStyle
    notes: tuple[Note, ...]
    places: Places
    source: str | None
    """The layer's path, or None for a data frame."""
    options: Mapping[str, Any]
    """The options that differ from their defaults."""
    explanation: Callable[[], Explanation] | None = None
    """Worked out on the first call, since only pages and `explain` need it."""
    headline: tuple[Headline, ...] = ()
    conclusion: str | None = None
    """The finding in a sentence or two, where R² does not tell it."""


# What is gathered for a Result: each column of `features`, and each table, with how to show it.
Features = dict[str, tuple[Field, np.ndarray | pd.Categorical]]
Tables = dict[str, tuple[TableStyle, pd.DataFrame]]
