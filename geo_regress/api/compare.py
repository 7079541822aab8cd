"""`compare`: formulas, fits and saved models side by side."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Self, Unpack

from geo_regress.api.documenting import takes
from geo_regress.api.fit import Fit
from geo_regress.api.keywords import CompareKeywords
from geo_regress.api.pages import FilePath, save_plain_page
from geo_regress.api.running import View
from geo_regress.errors import UsageError
from geo_regress.formula import Formula, parse_formula
from geo_regress.layers import Inputs, Source, inputs_of, user_path
from geo_regress.models.saved import SavedModel, read_model, sample_digest
from geo_regress.notes import Note, listing
from geo_regress.options import MODELS, CompareOptions, ModelKind, ModelOptions, flag
from geo_regress.options.search import LocatedCompareOptions
from geo_regress.outputs.summaries.compare import compare_record, compare_summary
from geo_regress.problem.dataset import Dataset
from geo_regress.problem.problem import prepare
from geo_regress.problem.related import run_inputs
from geo_regress.tasks.compare import CompareResult, Entry, compare_entries
from geo_regress.tasks.fit import fit_problem, spelled_out

_PREFIX = re.compile(r"\s*(\w+)\s*:(.*~.*)", re.DOTALL)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(CompareResult):
    """Several models side by side, named A, B, C. Print it for the summary.

    Attributes
    ----------
    models : DataFrame
        A row for each model, with its figures and whether it is `preferred`.
    tests : DataFrame
        A row for each model and the next larger one that contains it.
    coefficients : DataFrame

    Examples
    --------
    >>> import geo_regress as gr
    >>> found = gr.compare("stores.gpkg", "sales ~ income", "sales ~ income + parking")
    >>> list(found.models.index)
    ['A', 'B']
    """

    _inputs: Inputs = field(kw_only=True)

    def __repr__(self) -> str:
        return compare_summary(self)

    def _repr_html_(self) -> str:
        from geo_regress.outputs.report.compare import compare_fragment

        return compare_fragment(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, without its `summary`.

        Returns
        -------
        dict

        Examples
        --------
        >>> import geo_regress as gr
        >>> found = gr.compare("stores.gpkg", "sales ~ income", "sales ~ income + parking")
        >>> len(found.to_dict()["models"])
        2
        """
        return compare_record(self)

    def report(self, path: FilePath, *, overwrite: bool = False, open: bool = False) -> Path:
        """Save the tables and a chart of intervals, as one page that needs no network.

        Parameters
        ----------
        path : str or Path
            The file to write, ending in .html.
        overwrite : bool
            Whether to replace a file that exists.
        open : bool
            Whether to open the page in a browser.

        Returns
        -------
        Path

        Examples
        --------
        >>> import geo_regress as gr
        >>> found = gr.compare("stores.gpkg", "sales ~ income", "sales ~ income + parking")
        >>> found.report("compare.html").name
        'compare.html'
        """
        from geo_regress.outputs.report.compare import compare_page

        return save_plain_page(lambda: compare_page(self), self._inputs, path, overwrite, open)

    def _text(self, view: View) -> str:
        return compare_summary(self, shell=True, written=view.written, style=view.style)

    def _record(self, fields: Mapping[str, str], notes: Sequence[Note]) -> dict[str, Any]:
        return self.to_dict()


@dataclass(frozen=True)
class CompareJob:
    dataset: Dataset | None
    given: dict[str, Any]
    fitted: dict[str, Entry]
    formulas: dict[str, tuple[ModelKind, Formula, ModelOptions]]
    """With their shorthands spelled out."""
    options: CompareOptions

    @classmethod
    def plan(cls, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Self:
        options = CompareOptions.from_keywords(keywords)
        items = [x for each in arguments for x in (each if type(each) in (list, tuple) else [each])]
        data = items.pop(0) if any(map(_is_formula, items[1:])) else None
        if _is_formula(data) or isinstance(data, Fit | SavedModel):
            raise UsageError('Give the layer first, then the formulas: LAYER "y ~ a" "y ~ a + b".')
        if not 2 <= len(items) <= len(ascii_uppercase):
            raise UsageError(
                f"Give from 2 to {len(ascii_uppercase)} models to compare: saved ones, "
                'or a layer and formulas, as in LAYER "y ~ a" "y ~ a + b".'
            )
        given = dict(zip(ascii_uppercase, items, strict=False))
        formulas = {
            name: _with_model(each)
            for name, each in given.items()
            if data is not None and _is_formula(each)
        }
        fitted = {name: _entry(each) for name, each in given.items() if name not in formulas}
        if data is None and (changed := options.changed()):
            raise UsageError(
                f"{flag(next(iter(changed)))} applies to formulas, and these models are already "
                "fitted. Leave it out."
            )
        wanted = [name for _, formula in formulas.values() for name in formula.fields]
        wanted += [*options.own_fields(), *options.named_fields()]
        if data is None:
            return cls(None, given, fitted, {}, options)
        dataset = Dataset.open(data, options, list(dict.fromkeys(wanted)))
        ready = {}
        for name, (model, formula) in formulas.items():
            taken = model.options.from_keywords(options.taken_by(model.options))
            ready[name] = model, *spelled_out(model, dataset, formula, taken)
        return cls(dataset, given, fitted, ready, options)

    @property
    def source(self) -> Source | None:
        return self.dataset.source if self.dataset else None

    @property
    def inputs(self) -> Inputs:
        read = run_inputs(
            self.source, self.options, *(each for _, each, _ in self.formulas.values())
        )
        models = (self.given[name] for name in self.fitted)
        return inputs_of(read, *(getattr(model, "_inputs", model) for model in models))

    def run(self) -> Comparison:
        entries, notes = self._fit(self.dataset) if self.dataset else ({}, [])
        entries = dict(sorted((self.fitted | entries).items()))
        models, tests, remarks = compare_entries(entries)
        return Comparison(
            entries=entries,
            models=models,
            tests=tests,
            notes=(*notes, *remarks),
            source=str(self.source.path) if self.source and self.source.path else None,
            given=tuple(
                fspath(each) if isinstance(each, str | PathLike) else None
                for each in self.given.values()
            ),
            fitted_here=tuple(self.formulas),
            options=self.options.changed(),
            _inputs=self.inputs,
        )

    def _fit(self, dataset: Dataset) -> tuple[dict[str, Entry], list[Note]]:
        """Every formula, on the features that suit them all."""
        first, *others = (formula for _, formula, _ in self.formulas.values())
        is_located = any(own.needs_geometry for _, _, own in self.formulas.values())
        options = LocatedCompareOptions(**vars(self.options)) if is_located else self.options
        common = prepare(dataset, first, options, others)
        entries, notes = {}, list(common.notes)
        holders: dict[Note, list[str]] = {}
        digests: dict[object, str] = {}
        for name, (model, formula, its_options) in self.formulas.items():
            taken = self.options.taken_by(model.options)
            problem = common.with_formula(formula).with_options(its_options)
            result = fit_problem(model, problem)[0]
            if formula.response not in digests:
                digests[formula.response] = sample_digest(problem)
            entries[name] = Entry.of_result(result, digests[formula.response])
            own = [note for note in result.notes if note not in notes]
            if unused := [flag(option) for option in self.options.changed() if option not in taken]:
                own.append(
                    Note(f"Fitted without {listing(unused)}, which this kind does not take.")
                )
            for note in own:
                holders.setdefault(note, []).append(name)
        for note, names in holders.items():
            whose = f"{listing(names, 26)}: " if len(names) < len(self.given) else ""
            notes.append(Note(whose + note.message, note.features))
        if others and common.sample.used.sum() < common.layer.selected.sum():
            message = (
                f"The formulas are fitted to the {len(common.sample.ids):,} features that suit "
                "them all. A fit of one alone may take back dropped ones."
            )
            notes.append(Note(message))
        return entries, notes


def _is_formula(item: Any) -> bool:
    """A path may hold a ~ too, at its start or in a short name on Windows."""
    if not isinstance(item, str) or "~" not in item[1:] or item.lower().endswith(".json"):
        return False
    return not os.path.exists(item)  # noqa: PTH110  (Path.exists raises for a long text.)


def _with_model(text: str) -> tuple[ModelKind, Formula]:
    """Read "y ~ x", or "lag: y ~ x"."""
    name, formula = prefixed.groups() if (prefixed := _PREFIX.fullmatch(text)) else ("ols", text)
    if name.lower() not in MODELS:
        raise UsageError(f"There is no model '{name}'. Use {listing(MODELS, 99, 'or')}.")
    return MODELS[name.lower()], parse_formula(formula)


def _entry(item: Any) -> Entry:
    if isinstance(item, Fit):
        return Entry.of_result(item, sample_digest(item._problem))
    if isinstance(item, SavedModel):
        return Entry.of_saved(item)
    is_path = isinstance(item, str | PathLike)
    if is_path and fspath(item).lower().endswith(".json"):
        return Entry.of_saved(read_model(user_path(item)))
    raise UsageError(
        f"Cannot compare {f'{item!s:.80}' if is_path else f'a {type(item).__name__}'}. Give fitted "
        'models or their .json files, or a layer and then formulas such as "y ~ a + b".'
    )


@takes(CompareOptions)
def compare(*models: Any, **options: Unpack[CompareKeywords]) -> Comparison:
    """Set models side by side, rank those that can be ranked, and test those that are nested.

    Parameters
    ----------
    *models
        Fits, saved models or their paths; or a layer and then formulas, with or without those.
        A formula may name its kind of model, as in "lag: y ~ x". The options are for formulas.
    **options

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import geo_regress as gr
    >>> found = gr.compare("stores.gpkg", "sales ~ income", "sales ~ income + parking")
    >>> list(found.tests["test"])
    ['F']
    """
    return CompareJob.plan(models, options).run()
