"""Every subset of some candidate terms, fitted by least squares and judged."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.errors import DataError
from geo_regress.formula import Formula, parse_formula
from geo_regress.journal import step
from geo_regress.notes import Note, count, listing
from geo_regress.options import OlsOptions, SearchOptions
from geo_regress.parallel import map_blocks
from geo_regress.problem.dataset import Dataset
from geo_regress.problem.problem import prepare
from geo_regress.stats.linear import goodness
from geo_regress.stats.subsets import screening
from geo_regress.stats.subsets.fitting import SPARE_ROWS, Space, cut_into_blocks, fit_subsets
from geo_regress.stats.subsets.screening import CRITERIA, TALLIES, Rules, Screened, bits
from geo_regress.stats.tails import f_test
from geo_regress.tasks.search_terms import Candidates

MOST_PASSING = 100


@dataclass(frozen=True, repr=False, eq=False)
class SearchResult:
    """What `search` found."""

    models: pd.DataFrame
    """By size and then adjusted R²: the best of each size, the passing models with the lowest
    BIC, the one recommended, and those with the lowest AICc and BIC. `rank` is within a size."""
    variables: pd.DataFrame
    """For each term, the number of `models` that hold it, and the shares of those in which it is
    `significant` at 5%, `positive`, `negative`, and has a `high_vif`."""
    criteria: pd.DataFrame
    """For each criterion that applies, its `threshold` and how many models `passed` it."""
    tried: int
    passed: int
    n: int
    response: str
    formula: str
    """With every candidate."""
    layer_name: str
    notes: tuple[Note, ...]
    source: str | None
    options: Mapping[str, Any]
    """The options that differ from their defaults."""

    @property
    def recommended(self) -> pd.Series:
        """The row of `models` to start from."""
        return self.models[self.models["recommended"]].iloc[0]

    @property
    def passing(self) -> pd.DataFrame:
        """The listed models that meet every criterion, lowest BIC first."""
        return self.models[self.models["passes"]].sort_values("bic", kind="stable")

    @property
    def best_of_each_size(self) -> pd.DataFrame:
        return self.models[self.models["rank"] <= self.options.get("top", SearchOptions.top)]

    @property
    def size_limit(self) -> int:
        return self.options.get("max_terms", SearchOptions.max_terms)

    @property
    def fit_options(self) -> dict[str, Any]:
        """The options that carry over to a fit of one of the models."""
        return SearchOptions(**self.options).taken_by(OlsOptions)


def search_subsets(dataset: Dataset, formula: Formula, options: SearchOptions) -> SearchResult:
    source = dataset.source
    candidates = Candidates.of(source, formula, options)
    by_size = candidates.subsets(options)
    problem = prepare(dataset, parse_formula(candidates.spelled([])), options, [candidates.formula])
    design, neighbours = problem.design, problem.neighbours
    total = sum(map(len, by_size))
    step(f"Preparing {count(total, 'model')}")
    weights = None if neighbours is None else neighbours.matrix
    space = Space.of(candidates.columns(problem), design.observed - design.offset, weights, total)
    rules = _rules(candidates, options)
    blocks = [block for subsets in by_size for block in cut_into_blocks(subsets, space)]
    screened = map_blocks(screening.screen, blocks, shared=(space, rules), label="Searching")
    tried, roomy = sum(len(each.rss) for each in screened), sum(map(len, blocks))
    if not tried:
        raise DataError(
            "No model can be fitted, because the terms that each must hold are redundant. "
            "Force fewer terms, or choose other candidates."
            if roomy
            else f"Too few rows: {count(space.n, 'feature')} cannot fit any of the models. A "
            f"search takes {SPARE_ROWS} more than a model has coefficients. Use more features."
        )

    notes = [*problem.notes, *map(Note, _remarks(candidates, space, total - roomy, roomy - tried))]
    if neighbours is None:
        notes.append(Note("Moran's I is not tested: the features have no geometry."))
    if problem.sample.comparison is not None:
        message = "All models use the same features. A fit of one alone may take back dropped ones."
        notes.append(Note(message))
    misses = np.concatenate([each.misses for each in screened])
    return SearchResult(
        models=_listed(screened, misses, space, rules, candidates, options.top),
        variables=_variables(screened, space, candidates),
        criteria=_criteria(misses, rules, neighbours is not None),
        tried=tried,
        passed=int(np.sum(misses == 0)),
        n=space.n,
        response=design.response,
        formula=str(candidates.formula),
        layer_name=problem.layer.name,
        notes=tuple(notes),
        source=None if source.path is None else str(source.path),
        options=options.changed(),
    )


def _rules(candidates: Candidates, options: SearchOptions) -> Rules:
    terms = np.arange(len(candidates.labels))
    return Rules(
        min_adj_r2=options.min_adj_r2,
        max_p=options.max_p,
        max_vif=options.max_vif,
        min_p={
            "jarque_bera": options.min_jarque_bera_p,
            "koenker": options.min_koenker_p,
            "moran": options.min_moran_p,
        },
        signs=candidates.signs,
        is_forced=np.isin(terms, candidates.forced),
        is_parent=np.column_stack([np.isin(terms, each) for each in candidates.parents]),
    )


def _remarks(candidates: Candidates, space: Space, too_large: int, redundant: int) -> list[str]:
    forced = listing([candidates.labels[place] for place in candidates.forced], 8)
    wide = listing([candidates.labels[place] for place in np.flatnonzero(space.widths > 1)])
    remarks = {
        f"Every model holds {forced}, significant or not.": forced,
        f"Entered whole, as one term with one F test: {wide}.": wide,
        "An interaction enters only with its parts, which then need not be significant.": any(
            candidates.parents
        ),
        f"Skipped {count(redundant, 'subset')} in which a term follows from the rest.": redundant,
        f"Skipped {count(too_large, 'subset')} too large for {space.n:,} features.": too_large,
        "There is no Cp: the model with every candidate leaves no residuals.": np.isnan(
            space.full_variance
        ),
    }
    return [remark for remark, applies in remarks.items() if applies]


def _listed(
    screened: list[Screened],
    misses: np.ndarray,
    space: Space,
    rules: Rules,
    candidates: Candidates,
    top: int,
) -> pd.DataFrame:
    """Pick the models worth showing, and work out their figures in full."""
    lengths = [len(each.rss) for each in screened]
    starts = np.cumsum(lengths) - lengths
    rss = np.concatenate([each.rss for each in screened])
    slopes = np.repeat([each.slopes for each in screened], lengths)
    sizes = np.repeat([each.subsets.shape[1] for each in screened], lengths)
    penalties = [goodness.criteria(0, each.slopes + 2, space.n) for each in screened]
    deviance = -2 * space.log_likelihood(rss)
    aicc = deviance + np.repeat([each.aicc for each in penalties], lengths)
    bic = deviance + np.repeat([each.bic for each in penalties], lengths)

    order = np.lexsort((-space.adj_r2(rss, slopes), sizes))
    rank = np.empty_like(order)
    rank[order] = np.arange(order.size) - np.searchsorted(sizes[order], sizes[order]) + 1
    pool, passing = screening.eligible(misses), np.flatnonzero(misses == 0)
    recommended = pool[screening.smallest_near_best(bic[pool], slopes[pool])]
    is_listed = rank <= top
    is_listed[passing[np.argsort(bic[passing], kind="stable")[: max(MOST_PASSING, top)]]] = True
    is_listed[[recommended, pool[bic[pool].argmin()], aicc.argmin(), bic.argmin()]] = True

    rows = []
    for model in order[is_listed[order]]:
        block = int(np.searchsorted(starts, model, "right")) - 1
        subset = screened[block].subsets[model - starts[block]]
        rows.append(
            {
                "terms": [candidates.labels[place] for place in sorted(subset)],
                "formula": candidates.spelled(subset),
                "size": len(subset),
                "rank": rank[model],
                **_figures(subset, space, rules),
                "misses": [name for name in CRITERIA if misses[model] & bits(name)],
                "passes": not misses[model],
                "recommended": model == recommended,
            }
        )
    return pd.DataFrame(rows)


def _figures(subset: np.ndarray, space: Space, rules: Rules) -> dict[str, Any]:
    fits = fit_subsets(subset[None], space)
    n, k, rss = space.n, fits.slopes + 1, fits.rss[0]
    log_likelihood = space.log_likelihood(rss) if rss > space.least_rss else np.nan
    judged = ~rules.excused(fits.subsets)[0]
    tests = zip(fits.f[0, judged], space.widths[subset[judged]], strict=True)
    p_values = screening.residual_p_values(fits)
    return {
        "signs": fits.signs[0, np.argsort(subset)].astype(int).tolist(),
        "coefficients": k,
        "rss": rss,
        "r2": 1 - rss / space.total,
        "adj_r2": space.adj_r2(rss, fits.slopes),
        **asdict(goodness.criteria(float(log_likelihood), k + 1, n)),
        "cp": rss / space.full_variance - n + 2 * k,  # Mallows (1973).
        "max_p_value": max((f_test(f, df, n - k).p_value for f, df in tests), default=np.nan),
        "max_vif": fits.vif.max(),
        "moran_i": fits.moran_i[0],
        **{f"{name}_p_value": values[0] for name, values in p_values.items()},
    }


def _variables(screened: list[Screened], space: Space, candidates: Candidates) -> pd.DataFrame:
    tallies = np.sum([each.tallies for each in screened], axis=0)
    index = pd.Index(candidates.labels, name="term")
    table = pd.DataFrame(tallies.T / np.where(tallies[0], tallies[0], np.nan)[:, None], index)
    table = table.set_axis(TALLIES, axis=1).assign(models=tallies[0])
    table.loc[space.widths > 1, ["positive", "negative"]] = np.nan
    return table.sort_values("significant", ascending=False, kind="stable")


def _criteria(misses: np.ndarray, rules: Rules, has_neighbours: bool) -> pd.DataFrame:
    thresholds = {"adj_r2": rules.min_adj_r2, "p_value": rules.max_p, "vif": rules.max_vif}
    thresholds |= rules.min_p | ({"sign": np.nan} if rules.signs.any() else {})
    if not has_neighbours:
        del thresholds["moran"]
    rows = {
        name: (thresholds[name], int(np.sum(misses & bits(name) == 0)))
        for name in CRITERIA
        if thresholds.get(name, 0) != 0 or name == "p_value"
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["threshold", "passed"])
    return table.rename_axis("criterion")
