"""Each effect of a model in words and real units."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geo_regress.figures import rounded
from geo_regress.formula import Design, replay
from geo_regress.formula.arithmetic import Columns, level_names
from geo_regress.formula.design import TermColumns
from geo_regress.formula.syntax import Call, Node
from geo_regress.formula.terms import fields_of, label
from geo_regress.formula.variables import Category
from geo_regress.layers.names import matching
from geo_regress.notes import listing

_LOG_BASES = {"log": math.e, "log10": 10.0, "log2": 2.0}
_MOST_SENTENCES = 8
_AVERAGED_ROWS = 2_000
_MOST_LEVELS_AVERAGED = 30

# From a weighting of the design's columns, and a change in the offset, to the effect's estimate
# and its 95% bounds.
Estimator = Callable[[np.ndarray, float], tuple[float, float, float]]
# A level for every feature, or a way from a column's values to new ones.
_Setting = str | float | Callable[[pd.Series], pd.Series]


@dataclass(frozen=True)
class Outcome:
    """The response as a reader thinks of it."""

    name: str
    log_base: float | None = None
    verb: str = "is"
    is_rate: bool = False
    """Whether it is for each unit of the offset, and so does not move with that."""

    @classmethod
    def of(cls, node: Node) -> "Outcome":
        if isinstance(node, Call) and node.function in _LOG_BASES:
            return cls(label(node.operands), _LOG_BASES[node.function])
        return cls(label((node,)))

    def amount(self, change: float) -> str:
        """The size of a change on the model's scale."""
        if self.log_base is None:
            return rounded(abs(change))
        factor = self._factor(change)
        return (
            f"{rounded(factor)} times"
            if self._is_multiple(change)
            else f"{rounded(abs(factor - 1) * 100, 2)}%"
        )

    def change(self, change: float, versus: str = "") -> str:
        """`versus` is what it is compared with, such as "for mall"."""
        amount = self.amount(change)
        if self._is_multiple(change):
            return f"{amount} as high as {versus}" if versus else f"{amount} as high"
        way = f"{amount} {'lower' if change < 0 else 'higher'}"
        return f"{way} than {versus}" if versus else way

    def interval(self, low: float, high: float) -> str:
        near, far = sorted((low, high), key=abs)
        if low * high > 0 and self._is_multiple(near) == self._is_multiple(far):
            start = rounded(self._factor(near)) if self._is_multiple(near) else self.amount(near)
            return f"{start} to {self.change(far)}"
        return f"{self.change(low)} to {self.change(high)}"

    def _factor(self, change: float) -> float:
        return math.exp(min(change * math.log(self.log_base or 1), 200))

    def _is_multiple(self, change: float) -> bool:
        """Whether "3 times" reads better than a percentage."""
        return self._factor(change) >= 3


@dataclass(frozen=True, eq=False)
class Contrast:
    """A step in one field, as a weighting of the design's columns."""

    name: str
    term: str
    condition: str
    size: str
    """The step in a few characters: "+100", "+10%" or "vs mall"."""
    weights: np.ndarray
    versus: str = ""
    caveat: str = ""
    offset: float = 0
    """How far the step moves the offset."""


def describe_effects(
    design: Design,
    columns: Columns,
    outcome: Outcome,
    estimate: Estimator,
    detail: Callable[[Contrast], str] = lambda _step: "",
    endings: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """The rows of `Explanation.effects`. `detail` adds to each sentence, and `endings` by term."""
    steps = (
        replace(step, caveat=step.caveat + (endings or {}).get(step.term, ""))
        for step in contrasts(design, columns, outcome)
    )
    return in_words(steps, outcome, estimate, detail)


def in_words(
    steps: Iterable[Contrast],
    outcome: Outcome,
    estimate: Estimator,
    detail: Callable[[Contrast], str] = lambda _step: "",
) -> pd.DataFrame:
    rows = {}
    for contrast in steps:
        effect, low, high = estimate(contrast.weights, contrast.offset)
        sentence = f"{contrast.condition}, {outcome.name} {outcome.verb} "
        sentence += f"{outcome.change(effect, contrast.versus)}{detail(contrast)}{contrast.caveat}."
        rows[contrast.name] = (
            contrast.term,
            sentence,
            outcome.interval(low, high),
            low * high > 0,
            abs(effect),
        )
    names = ["term", "sentence", "interval", "clear", "size"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=names).rename_axis("effect")


def first_few(sentences: Sequence[str]) -> tuple[str, ...]:
    """For below a table that has every effect."""
    rest = len(sentences) - _MOST_SENTENCES
    if rest < 2:
        return tuple(sentences)
    return (*sentences[:_MOST_SENTENCES], f"The table has {rest:,} more.")


def neighbours_means(design: Design) -> dict[str, str]:
    """For each predictor whose neighbours' mean is in the model too, the name of that measure."""
    fields = [field for term in design.terms for field in term.fields]
    return {
        field: measure.name
        for measure in design.formula.measures
        if measure.function == "neighbours" and measure.name in fields
        for field in matching(dict.fromkeys(fields), measure.arguments[0])
    }


def contrasts(design: Design, columns: Columns, outcome: Outcome) -> Iterator[Contrast]:
    """A coefficient speaks for itself unless a step in its field moves something else too."""
    means = neighbours_means(design)
    in_offset = set() if outcome.is_rate else set(fields_of(*design.formula.offsets))
    done, tied = set(means.values()), {*in_offset, *means, *means.values()}
    for term in design.terms:
        related = [other for other in design.terms if set(other.fields) & set(term.fields)]
        variable = design.variables[term.variables[0]]
        has_baseline = isinstance(variable, Category) and term.df < len(variable.coding.levels)
        is_lone_number = not isinstance(variable, Category) and term.df == 1
        is_alone = len(related) == len(term.variables) == 1 and tied.isdisjoint(term.fields)
        if is_alone and (has_baseline or is_lone_number):
            yield from _of_coefficients(design, term)
            continue
        for field in term.fields:
            if field not in done:
                done.add(field)
                yield from _averaged(design, columns, field, means.get(field), field in in_offset)


def _of_coefficients(design: Design, term: TermColumns) -> Iterator[Contrast]:
    (node,), variable = term.variables, design.variables[term.variables[0]]
    for level, column in enumerate(range(term.columns.start, term.columns.stop), 1):
        size, versus = 1.0, ""
        if isinstance(variable, Category):
            levels = variable.coding.levels
            condition, versus = (
                f"Where {variable.name} is {levels[level]}",
                f"for {levels[0]}",
            )
            step = f"vs {levels[0]}"
            if variable.coding.is_boolean and isinstance(node, Call):
                condition, versus = f"Where {node.operands[0]}", "elsewhere"
        elif (logged := Outcome.of(node)).log_base:
            condition, size = f"With {logged.name} 10% higher", math.log(1.1, logged.log_base)
            step = "+10%"
        elif np.isin(design.matrix[:, column], (0, 1)).all():
            condition, versus, step = f"Where {term.label} is 1", "for 0", "1 vs 0"
        else:
            size = _round_step(design.matrix[:, column])
            condition, step = f"With {term.label} {rounded(size)} higher", f"+{rounded(size)}"
        weights = size * (np.arange(len(design.names)) == column)
        yield Contrast(design.names[column], term.label, condition, step, weights, versus)


def _averaged(
    design: Design, columns: Columns, field: str, its_mean: str | None, moves_offset: bool
) -> Iterator[Contrast]:
    """The change in X when `field` changes everywhere, averaged over the features."""
    rows = np.argsort(design.observed)[:: len(design.ids) // _AVERAGED_ROWS + 1]
    columns = {need: values.iloc[rows] for need, values in columns.items()}
    values = next(values for (name, _), values in columns.items() if name == field)
    terms = [term for term in design.terms if field in term.fields]
    others = list(dict.fromkeys(f for term in terms for f in term.fields if f != field))
    caveat = f" on average; how much depends on {listing(others or [f'{field} itself'])}"

    def contrast(
        name: str, condition: str, size: str, before: _Setting, after: _Setting, versus: str = ""
    ) -> Contrast:
        matrices, valid = [], np.ones(len(rows), bool)
        for new in (before, after):
            changed = {
                need: pd.Series(new(old) if callable(new) else new, old.index, old.dtype)
                for need, old in columns.items()
                if need[0] in (field, its_mean)
            }
            predictors = replay(
                design.formula, design.codings, {**columns, **changed}, design.ids[rows]
            )
            offset = predictors.offset if moves_offset else np.zeros(len(rows))
            matrices.append(np.column_stack([predictors.matrix, offset]))
            valid &= predictors.valid
        moves = (matrices[1] - matrices[0])[valid]
        mean = moves.sum(axis=0) / max(valid.sum(), 1)
        is_same_for_all = np.allclose(moves, mean, rtol=1e-9, atol=0)
        ending = "" if is_same_for_all else caveat
        if its_mean:
            condition += " there and nearby"
        return Contrast(name, terms[0].label, condition, size, mean[:-1], versus, ending, mean[-1])

    if values.dtype != float or np.isin(values, (0, 1)).all():
        levels = pd.Categorical(values).remove_unused_categories()
        first, *names = (
            name.lower() if values.dtype == bool else name for name in level_names(levels)
        )
        for level, name in list(zip(levels.categories[1:], names, strict=True))[
            :_MOST_LEVELS_AVERAGED
        ]:
            condition, versus = f"Where {field} is {name}", f"for {first}"
            yield contrast(
                f"{field}[{name}]", condition, f"vs {first}", levels.categories[0], level, versus
            )
    elif any(each.log_base and each.name == field for each in map(Outcome.of, design.variables)):
        yield contrast(
            field, f"With {field} 10% higher", "+10%", lambda old: old, lambda old: old * 1.1
        )
    else:
        step = _round_step(values.to_numpy())
        yield contrast(
            field,
            f"With {field} {rounded(step)} higher",
            f"+{rounded(step)}",
            lambda old: old,
            lambda old: old + step,
        )


def _round_step(values: np.ndarray) -> float:
    """The power of ten just below a typical difference between features."""
    return float(10 ** np.floor(np.log10(values.std() or 1)))
