"""The shape that every task has: a Job that is planned and then run, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from geo_regress.errors import UsageError
from geo_regress.formula import Formula, formula_from_fields, parse_formula
from geo_regress.layers import Inputs, Source
from geo_regress.notes import Note
from geo_regress.outputs.summaries.terminal import Style, unstyled


@dataclass(frozen=True)
class View:
    """How a command shows a summary. Each task heeds the members that apply to it."""

    full: bool = False
    hints: bool = True
    """Whether to suggest a next step even if no check calls for one."""
    written: Sequence[str] = ()
    """The messages that say which files were saved."""
    style: Style = unstyled


class Reportable(Protocol):
    """A Fit, Prediction, Search, Comparison or Exploration."""

    def _text(self, view: View) -> str:
        """The summary, for a shell."""

    def _record(self, fields: Mapping[str, str], notes: Sequence[Note]) -> dict[str, Any]:
        """What `--json` prints, given the new `fields` as written and the `notes` on that."""


R = TypeVar("R", bound=Reportable, covariant=True)


class Job(Protocol[R]):
    """A task that is checked and ready, so that its outputs can be checked before the work."""

    @property
    def source(self) -> Source | None: ...

    @property
    def inputs(self) -> Inputs:
        """All that it may read, which no output may replace."""

    def run(self) -> R: ...


def read_formula(formula: str | None, y: str | None, x: str | Sequence[str] | None) -> Formula:
    predictors = [] if x is None else [x] if isinstance(x, str) else list(x)
    if formula is not None and y is None and not predictors:
        return parse_formula(str(formula))
    if formula is None and y is not None and predictors:
        return formula_from_fields(y, predictors)
    raise UsageError(
        'Give the model in one way: as a formula, such as "sales ~ income + age", '
        "or as a response (-y) with one or more predictors (-x)."
    )
