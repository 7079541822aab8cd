"""Several fitted models side by side: which can be ranked, and which are nested."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.checks.verdict import checklist
from geo_regress.formula import Formula, parse_formula
from geo_regress.formula.syntax import Call, Number
from geo_regress.formula.terms import label
from geo_regress.models.saved import SavedModel
from geo_regress.notes import Note, listing
from geo_regress.options import MODELS, FormulaOptions, InputOptions, ModelKind
from geo_regress.problem.links import NOT_SAVED
from geo_regress.result import Result
from geo_regress.stats.subsets.screening import smallest_near_best
from geo_regress.stats.tails import Significance, chi_squared_test, f_test

_FIGURES = ("n", "r2", "adj_r2", "predicted_r2", "log_likelihood", "aic", "aicc", "bic")
_TEST_COLUMNS = ["smaller", "larger", "test", "statistic", "df", "df_denominator", "p_value"]


@dataclass(frozen=True, eq=False)
class Entry:
    """What a comparison needs of one model, however it came."""

    model: str
    title: str
    formula: Formula
    coefficients: pd.DataFrame
    statistics: Mapping[str, float]
    failed_checks: tuple[str, ...]
    options: Mapping[str, Any]
    digest: str
    source: str | None = None
    ids: pd.Index | None = None
    """Of the features used, which a saved model does not record."""

    @classmethod
    def of_result(cls, result: Result, digest: str) -> "Entry":
        return cls(
            result.model,
            result.title,
            parse_formula(result.formula),
            result.coefficients,
            result.statistics,
            tuple(check.title for check in checklist(result) if check.status == "fail"),
            result.options,
            digest,
            result.source,
            result.features.index[result.features["why_unused"].isna()],
        )

    @classmethod
    def of_saved(cls, saved: SavedModel) -> "Entry":
        return cls(
            saved.model,
            saved.title,
            saved.formula,
            saved.coefficients,
            saved.statistics,
            saved.failed_checks,
            saved.options,
            saved.sample_digest,
        )

    @property
    def response(self) -> str:
        return label((self.formula.response,))

    @property
    def kind(self) -> ModelKind:
        return MODELS[self.model]

    @property
    def parameters(self) -> float:
        """As many as its AIC counts."""
        known = self.statistics
        if "aic" in known and "log_likelihood" in known:
            return round(known["aic"] / 2 + known["log_likelihood"], 4)
        return len(self.coefficients)

    @property
    def overdispersion(self) -> float:
        """How much more its counts vary than its likelihood allows. Such a fit has no `lr`."""
        return 1 if "lr" in self.statistics else max(self.statistics.get("dispersion", 1), 1)

    @cached_property
    def parts(self) -> set[frozenset[str]]:
        """Its terms, with the intercept as the empty one and a polynomial as its powers."""
        parts: set[frozenset[str]] = {frozenset()} if self.formula.has_intercept else set()
        for term in self.formula.terms:
            match term:
                case (Call("poly", (x, Number(degree))),) if self.formula.has_intercept:
                    powers = [str(x), *(f"I({x}^{i})" for i in range(2, int(degree) + 1))]
                    parts.update(frozenset([power]) for power in powers)
                case _:
                    parts.add(frozenset(map(str, term)))
        return parts


@dataclass(frozen=True, repr=False, eq=False)
class CompareResult:
    """What `compare` found. Models are named A, B, C in the order given."""

    entries: Mapping[str, Entry]
    models: pd.DataFrame
    """A row for each model. Only those of one `group` can be ranked: `behind` is how far each
    lies above the group's lowest `criterion`, and one of them is `preferred`."""
    tests: pd.DataFrame
    """A row for each model and the next larger one that contains it."""
    notes: tuple[Note, ...]
    source: str | None
    """The layer that formulas were fitted to."""
    given: tuple[str | None, ...]
    """Each model's formula or path. None for an object."""
    fitted_here: tuple[str, ...]
    """The models that were given as formulas."""
    options: Mapping[str, Any]

    @property
    def coefficients(self) -> pd.DataFrame:
        """Every model's coefficients, by `name` and `term`."""
        tables = {name: entry.coefficients for name, entry in self.entries.items()}
        return pd.concat(tables, names=["name", "term"])


def compare_entries(entries: Mapping[str, Entry]) -> tuple[pd.DataFrame, pd.DataFrame, list[Note]]:
    """The models' table, the nested tests, and the notes on both."""
    groups: list[list[str]] = []
    for name, entry in entries.items():
        alike = (g for g in groups if not any(_obstacle(entry, entries[other]) for other in g))
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        group.append(name)
    rows = {
        name: {
            "model": entry.model,
            "formula": str(entry.formula),
            "parameters": entry.parameters,
            **{key: entry.statistics.get(key, np.nan) for key in _FIGURES},
            "failed_checks": list(entry.failed_checks),
            "group": next(i for i, group in enumerate(groups, 1) if name in group),
        }
        for name, entry in entries.items()
    }
    models = pd.DataFrame.from_dict(rows, orient="index").rename_axis("name")
    models = models.assign(criterion=None, behind=np.nan, preferred=False)
    for group in groups:
        _rank(models, group, min(entries[name].overdispersion for name in group))
    tests = [row for group in groups for row in _tests({name: entries[name] for name in group})]
    notes = _remarks(entries, groups, models, tests)
    return models, pd.DataFrame(tests, columns=_TEST_COLUMNS), list(map(Note, notes))


def _obstacle(one: Entry, other: Entry) -> str | None:
    """Why two models' likelihoods cannot be set against each other, if they cannot."""
    if one.response.casefold() != other.response.casefold():
        return f"their responses differ ({one.response} and {other.response})"
    sizes = [entry.statistics.get("n") for entry in (one, other)]
    if None not in sizes and sizes[0] != sizes[1]:
        return f"they use different features ({sizes[0]:,.0f} and {sizes[1]:,.0f})"
    if one.digest != other.digest or _on_other_features(one, other):
        return "they use different features, or different values of the response"
    if one.kind.likelihood != other.kind.likelihood:
        return f"{one.model} and {other.model} models have different kinds of likelihood"
    return None


def _on_other_features(one: Entry, other: Entry) -> bool:
    """Counts and yes-or-no responses can have the same values on different features of a layer."""
    if one.ids is None or other.ids is None or one.source != other.source:
        return False
    return not np.isin(one.ids, other.ids).all()


def _rank(models: pd.DataFrame, group: list[str], overdispersion: float) -> None:
    known = models.loc[group, ["aicc", "aic"]].notna().sum()
    criterion = "aicc" if known["aicc"] >= known["aic"] else "aic"
    scores = models.loc[group, criterion].dropna()
    if overdispersion > 1:  # QAIC (Burnham and Anderson 2002, section 2.5).
        scores += 2 * models.loc[scores.index, "log_likelihood"] * (1 - 1 / overdispersion)
    if len(scores) > 1:
        sizes = models.loc[scores.index, "parameters"].to_numpy()
        models.loc[scores.index, "criterion"] = criterion
        models.loc[scores.index, "behind"] = scores - scores.min()
        models.loc[scores.index[smallest_near_best(scores.to_numpy(), sizes)], "preferred"] = True


def _tests(group: Mapping[str, Entry]) -> list[tuple[Any, ...]]:
    nested = {
        (smaller, larger): test
        for smaller, larger in permutations(group, 2)
        if _is_within(group[smaller], group[larger])
        if (test := _test(group[smaller], group[larger]))
    }
    return [
        (
            *(smaller, larger, "F" if test.df_denominator else "likelihood ratio"),
            *(test.statistic, test.df, test.df_denominator, test.p_value),
        )
        for (smaller, larger), test in nested.items()
        if not any((smaller, middle) in nested and (middle, larger) in nested for middle in group)
    ]


def _is_within(smaller: Entry, larger: Entry) -> bool:
    # The lag of an offset, or of the intercept under uneven sums of weights, is in no model.
    is_even = not ({"weights_style", "islands"} & set(larger.options) or larger.formula.offsets)
    kind = larger.kind
    special_cases = (kind.name, *kind.contains, *(kind.contains_if_even if is_even else ()))
    if kind.nested_test is None or smaller.model not in special_cases:
        return False
    if set(smaller.formula.offsets) != set(larger.formula.offsets):
        return False
    has_columns = smaller.coefficients.index.isin(larger.coefficients.index).all()
    return bool(has_columns or smaller.parts <= larger.parts) and _same_settings(smaller, larger)


def _same_settings(smaller: Entry, larger: Entry) -> bool:
    """Whether the options that shape a likelihood agree."""
    averages = any(measure.function == "neighbours" for measure in smaller.formula.measures)
    reading = InputOptions if smaller.kind.options.needs_geometry or averages else FormulaOptions
    harmless = {member.name for member, _ in reading.declared()}
    harmless |= {"errors", "validate", "seed", "order_by", "group_by", "with_"}

    def agree(one: Any, other: Any) -> bool:
        if isinstance(one, str | int | float | tuple):
            return isinstance(other, type(one)) and one == other and one != NOT_SAVED
        return one is other

    names = {*smaller.options, *larger.options} - harmless
    return all(agree(smaller.options.get(name), larger.options.get(name)) for name in names)


def _test(smaller: Entry, larger: Entry) -> Significance | None:
    """None if the larger fits worse, which shows that its fields held other values."""
    small, large = smaller.statistics, larger.statistics
    if larger.kind.nested_test == "f":
        # The extra sum of squares (Draper and Smith 1998), as R's anova(small, large).
        if not all(
            each.get(key) for each in (small, large) for key in ("residual_se", "df_residual")
        ):
            return None
        df, left = int(small["df_residual"] - large["df_residual"]), int(large["df_residual"])
        gain = small["df_residual"] * (small["residual_se"] / large["residual_se"]) ** 2 - left
        return f_test(max(gain, 0) / df, df, left) if df > 0 and gain > -1e-6 else None
    if "log_likelihood" not in small or "log_likelihood" not in large:
        return None
    # Wilks (1938).
    df = round(larger.parameters - smaller.parameters)
    gain = 2 * (large["log_likelihood"] - small["log_likelihood"]) / larger.overdispersion
    return chi_squared_test(max(gain, 0), df) if df > 0 and gain > -1e-6 else None


def _remarks(
    entries: Mapping[str, Entry],
    groups: list[list[str]],
    models: pd.DataFrame,
    tests: list[tuple[Any, ...]],
) -> list[str]:
    remarks = []
    for place, group in enumerate(groups[1:], 1):
        earlier = [name for each in groups[:place] for name in each]
        reasons: dict[str, list[str]] = {}
        for name in earlier:
            if reason := _obstacle(entries[group[0]], entries[name]):
                reasons.setdefault(reason, []).append(name)
        remarks += [
            f"{listing(group, 26)} cannot be ranked against {listing(names, 26, 'or')}: {reason}."
            for reason, names in reasons.items()
        ]
    if len(lacking := models.index[models[["aic", "aicc"]].isna().all(axis=1)]):
        remarks.append(f"There is no likelihood to rank for {listing(lacking, 26)}.")
    if spilling := [name for name, entry in entries.items() if "rho" in entry.statistics]:
        remarks.append(
            f"In {listing(spilling, 26)}, effects spill over to neighbours, so a coefficient is "
            "not the whole effect. Read the impacts of that fit."
        )
    scales = [min(entries[name].overdispersion for name in group) for group in groups]
    if max(*scales, 1, *(entries[test[1]].overdispersion for test in tests)) > 1:
        remarks.append("The counts are overdispersed, so gaps and tests are scaled down for that.")
    if any(entries[test[1]].options.get("errors", "classic") != "classic" for test in tests):
        remarks.append("The intervals follow --errors, but the nested tests do not.")
    return remarks
