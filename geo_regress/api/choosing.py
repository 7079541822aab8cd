"""search and compare: choosing among models."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from geo_regress.api.fit import Fit
from geo_regress.api.models import Job, fit_problem, read_formula
from geo_regress.api.pages import FilePath, Page
from geo_regress.errors import UsageError
from geo_regress.formula import Formula, parse_formula
from geo_regress.layers import Inputs, Source, inputs_of, user_path
from geo_regress.models.glm.responses import spelled_out
from geo_regress.models.saved import SavedModel, read_model, sample_digest
from geo_regress.notes import Note, listing, progress
from geo_regress.options import (
    MODELS,
    CompareOptions,
    Model,
    OlsOptions,
    PageOptions,
    SearchOptions,
    flag,
)
from geo_regress.options.models import GlmOptions
from geo_regress.options.search import LocatedCompareOptions
from geo_regress.outputs.summaries.compare import comparison_record, comparison_summary
from geo_regress.outputs.summaries.search import search_record, search_summary
from geo_regress.parallel import running_on
from geo_regress.problem.problem import open_data, prepare
from geo_regress.problem.related import run_inputs
from geo_regress.tasks.compare import Entry, SideBySide, compare_entries
from geo_regress.tasks.search import Ranking, search_subsets

_PREFIX = re.compile(r"\s*(\w+)\s*:(.*~.*)", re.DOTALL)


@dataclass(frozen=True, repr=False, eq=False)
class Search(Ranking):
    """The models that a search found. Print it for the summary."""

    _source: Source = field(kw_only=True)
    _inputs: Inputs = field(kw_only=True)

    def __repr__(self) -> str:
        return search_summary(self)

    def _repr_html_(self) -> str:
        from geo_regress.outputs.report.choosing import search_fragment

        return search_fragment(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, without its `summary`."""
        return search_record(self)

    def fit(self, **options: Any) -> Fit:
        """The recommended model, fitted and checked in full. Takes the options of `ols`."""
        chosen = OlsOptions.from_keywords(self.fit_options | options)
        return Job("ols", self._source, parse_formula(self.recommended["formula"]), chosen).run()

    def report(self, path: FilePath, *, overwrite: bool = False, open: bool = False) -> Path:
        """Save the findings as one offline page."""
        from geo_regress.outputs.report.choosing import search_page

        return _save(lambda: search_page(self), self._inputs, path, overwrite, open)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(SideBySide):
    """Several models side by side. Print it for the summary."""

    _inputs: Inputs = field(kw_only=True)

    def __repr__(self) -> str:
        return comparison_summary(self)

    def _repr_html_(self) -> str:
        from geo_regress.outputs.report.choosing import comparison_fragment

        return comparison_fragment(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, without its `summary`."""
        return comparison_record(self)

    def report(self, path: FilePath, *, overwrite: bool = False, open: bool = False) -> Path:
        """Save the tables and the chart of intervals as one offline page."""
        from geo_regress.outputs.report.choosing import comparison_page

        return _save(lambda: comparison_page(self), self._inputs, path, overwrite, open)


def _save(
    render: Callable[[], str], inputs: Inputs, path: FilePath, overwrite: bool, open: bool
) -> Path:
    progress.info("Writing the report")
    return Page(PageOptions(open=open)).save(lambda _backdrop: render(), path, overwrite, inputs)


@dataclass(frozen=True)
class SearchJob:
    """A search that is checked and ready to run, so that its page can be checked first."""

    source: Source
    formula: Formula
    options: SearchOptions

    @classmethod
    def plan(cls, data: Any, formula: Formula, keywords: Mapping[str, Any]) -> "SearchJob":
        options = SearchOptions.from_keywords(keywords)
        wanted = [*formula.fields, *options.named_fields()]
        return cls(open_data(data, options, wanted), formula, options)

    @property
    def inputs(self) -> Inputs:
        return run_inputs(self.source, self.options, self.formula)

    def run(self) -> Search:
        with running_on(self.options.scheduler):
            ranking = search_subsets(self.source, self.formula, self.options)
        return Search(**vars(ranking), _source=self.source, _inputs=self.inputs)


@dataclass(frozen=True)
class CompareJob:
    """A comparison that is checked and ready to run, so that its page can be checked first."""

    source: Source | None
    given: dict[str, Any]
    fitted: dict[str, Entry]
    formulas: dict[str, tuple[Model, Formula]]
    options: CompareOptions

    @classmethod
    def plan(cls, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> "CompareJob":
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
        source = None if data is None else open_data(data, options, list(dict.fromkeys(wanted)))
        for name, (model, formula) in formulas.items():
            if source and issubclass(model.options, GlmOptions):
                taken = model.options.from_keywords(options.taken_by(model.options))
                formulas[name] = model, spelled_out(source, formula, taken)[0]
        return cls(source, given, fitted, formulas, options)

    @property
    def inputs(self) -> Inputs:
        read = run_inputs(self.source, self.options, *(each for _, each in self.formulas.values()))
        models = (self.given[name] for name in self.fitted)
        return inputs_of(read, *(getattr(model, "_inputs", model) for model in models))

    def run(self) -> Comparison:
        entries, notes = self._fit(self.source) if self.source else ({}, [])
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

    def _fit(self, source: Source) -> tuple[dict[str, Entry], list[Note]]:
        """Every formula, on the features that suit them all."""
        first, *others = (formula for _, formula in self.formulas.values())
        kinds = [model.options for model, _ in self.formulas.values()]
        is_located = any(kind.needs_geometry for kind in kinds)
        options = LocatedCompareOptions(**vars(self.options)) if is_located else self.options
        common = prepare(source, first, options, others)
        entries, notes = {}, list(common.notes)
        holders: dict[Note, list[str]] = {}
        digests: dict[object, str] = {}
        for name, (model, formula) in self.formulas.items():
            taken = self.options.taken_by(model.options)
            problem = common.with_formula(formula)
            problem.options = model.options.from_keywords(taken)
            result = fit_problem(model.name, problem).result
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
            whose = f"{listing(names, 26)}: " * (len(names) < len(self.given))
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


def _with_model(text: str) -> tuple[Model, Formula]:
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


def search(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    **options: Any,
) -> Search:
    """Fit and judge every subset of some candidate terms.

    data: A path, a GeoDataFrame or a DataFrame.
    formula: The response and every candidate, such as "sales ~ age + log(income) + format".
    y, x: Instead of a formula, the response and candidates, taken literally.
    options: max_terms, force, sign, top and max_models; the thresholds min_adj_r2, max_p, max_vif,
        min_jarque_bera_p, min_koenker_p and min_moran_p; and the input and neighbour options.
    """
    return SearchJob.plan(data, read_formula(formula, y, x), options).run()


def compare(*models: Any, **options: Any) -> Comparison:
    """Set models side by side, rank those that can be ranked, and test those that are nested.

    models: Fits, saved models or their paths; or a layer and then formulas, with or without
        those. A formula may name its kind of model, as in "lag: y ~ x".
    options: For the formulas, the options of `ols`.
    """
    return CompareJob.plan(models, options).run()
