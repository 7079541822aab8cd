"""A local fit's fields, tables and notes."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import count as counting

import numpy as np
import pandas as pd

from geo_regress.figures import SIGNIFICANCE, rounded
from geo_regress.formula.design import INTERCEPT
from geo_regress.models.gwr.setup import Setup
from geo_regress.notes import Note, listing
from geo_regress.result import Features, Field, Tables, TableStyle
from geo_regress.stats.gwr.fit import LocalFit

_STEM = 7  # With "se_", the ten characters of a shapefile's field.
_BANDWIDTHS = TableStyle(
    "Bandwidths", "What each term spends, and the t that it takes to be clear."
)
_KEY = TableStyle("Key to the fields", "The new fields that hold each term’s local figures.")


def stems(names: Sequence[str]) -> list[str]:
    """A short, distinct ASCII name for each coefficient.

    >>> stems(["Intercept", "log(income)", "dist_retail", "dist_rest", "Größe", "人口"])
    ['const', 'income', 'dist_re', 'dist_r2', 'groe', 'x']
    """
    taken: list[str] = []
    for name in names:
        text = unicodedata.normalize("NFKD", "const" if name == INTERCEPT else name)
        text = re.sub(r"\w+\(", "", text.encode("ascii", "ignore").decode()).lower()
        words = re.findall("[a-z0-9]+", text)
        stem = "_".join(words)[:_STEM].rstrip("_") or "x"
        others = (stem[: _STEM - len(str(i))] + str(i) for i in counting(2))
        taken.append(next(s for s in others if s not in taken) if stem in taken else stem)
    return taken


def significant(fit: LocalFit) -> np.ndarray:
    return np.abs(fit.local) > fit.corrected_levels(SIGNIFICANCE)[1] * fit.standard_errors


def local_fields(setup: Setup, fit: LocalFit) -> Features:
    local, errors, is_clear = map(
        setup.in_layer_order, (fit.local, fit.standard_errors, significant(fit))
    )
    fields = []
    for j, (name, stem) in enumerate(zip(setup.names, stems(setup.names), strict=True)):
        label = "Local intercept" if name == INTERCEPT else f"Local effect of {name}"
        fields += [
            (Field(label, f"b_{stem}", "diverging", True, f"ok_{stem}"), local[:, j]),
            (Field(f"{label}: standard error", f"se_{stem}", "none", True), errors[:, j]),
            (Field(f"{label}: t", f"t_{stem}", "none", True), local[:, j] / errors[:, j]),
            (Field(f"{label}: is significant", f"ok_{stem}", "none"), is_clear[:, j] * 1.0),
        ]
    found = fit.diagnostics
    overall = {
        Field("Local R²", "local_r2", "sequential", True): found.r2,
        Field("Largest local VIF", "local_vif", "sequential", found.vif.shape[1] > 1): (
            found.vif.max(axis=1, initial=1)
        ),
        Field("Local condition number", "local_cn", "sequential"): found.condition_number,
    }
    fields += [(field, setup.in_layer_order(values)) for field, values in overall.items()]
    return {field.short_name: (field, values) for field, values in fields}


def local_tables(setup: Setup, fit: LocalFit, ratios: np.ndarray, p_values: np.ndarray) -> Tables:
    terms, model = pd.Index(setup.names, name="term"), fit.selection.model
    low, middle, high = np.quantile(fit.local, [0, 0.5, 1], axis=0)
    summary = {"lowest": low, "median": middle, "highest": high}
    summary["clear_%"] = np.rint(100 * significant(fit).mean(axis=0)).astype(int)
    summary["varies_p_value"] = p_values
    if setup.is_multiscale:
        spell = round if model.kernel.is_adaptive else setup.spell
        summary = {"bandwidth": list(map(spell, model.bandwidths))} | summary
    levels, critical = fit.corrected_levels(SIGNIFICANCE)
    each = len(terms) // len(model.bandwidths)
    detail = {
        "bandwidth": np.repeat(model.bandwidths, each).astype(
            int if model.kernel.is_adaptive else float
        ),
        "parameters": np.repeat(fit.inference.parameters / each, each),
        "alpha": levels,
        "critical_t": critical,
        "varies_f": ratios,
    }
    prefixes = {"coefficient": "b", "std_error": "se", "t": "t", "is_significant": "ok"}
    key = {what: [f"{prefix}_{s}" for s in stems(setup.names)] for what, prefix in prefixes.items()}
    caption = "Clear: significant, allowing for many tests. A small p says that it varies."
    return {
        "local_coefficients": (
            TableStyle("Local coefficients", caption, "lead"),
            pd.DataFrame(summary, terms),
        ),
        "bandwidths": (_BANDWIDTHS, pd.DataFrame(detail, terms)),
        "local_fields": (_KEY, pd.DataFrame(key, terms)),
        **_curves(setup, fit),
    }


def _curves(setup: Setup, fit: LocalFit) -> Tables:
    tables, criterion, n = {}, setup.options.criterion, len(setup.cloud)
    is_adaptive = setup.kernel.is_adaptive
    unit = "neighbours" if is_adaptive else "the layer's units"
    for curve, name, stem in zip(
        fit.selection.curves, setup.names, stems(setup.names), strict=False
    ):
        # Tiny bandwidths score so badly that they would flatten the rest of a chart.
        best, usable = curve.scores[curve.best], np.isfinite(curve.scores)
        ceiling = best + max(3 * (curve.scores[usable][-1] - best), 20)
        shown = usable & (np.cumsum(curve.scores <= ceiling) > 0)
        shown[max(curve.best - 1, 0)] = usable[max(curve.best - 1, 0)]
        scores = np.exp(curve.scores[shown] / n) if criterion == "cv" else curve.scores[shown]
        index = pd.Index(curve.bandwidths[shown], int if is_adaptive else float, name="bandwidth")
        key, title = "bandwidth_search", "Bandwidth search"
        if setup.is_multiscale:
            key, title = f"{key}_{stem}", f"{title}: {name}"
        measure = "Mean squared leave-one-out error" if criterion == "cv" else "AICc"
        caption = f"{measure} by bandwidth, in {unit}. Lower is better."
        if setup.is_multiscale:
            caption += " It is for this term's fit to what the others leave."
        table = pd.DataFrame({criterion: scores}, index)
        tables[key] = (TableStyle(title, caption, chart="line"), table)
    return tables


def local_notes(setup: Setup, fit: LocalFit) -> list[Note]:
    selection, options = fit.selection, setup.options
    model, criterion = selection.model, {"aicc": "AICc", "cv": "cross-validation"}
    how = f", chosen by {criterion[options.criterion]}" if selection.curves else ""
    if setup.is_multiscale:
        what = "numbers of neighbours" if model.kernel.is_adaptive else "distances"
        article = "an" if options.kernel[0] in "aeiou" else "a"
        notes = [f"The bandwidths are {what} under {article} {options.kernel} kernel{how}."]
    else:
        width = setup.spell(model.bandwidths[0]) + (
            " neighbours" if model.kernel.is_adaptive else ""
        )
        notes = [f"The {options.kernel} kernel's bandwidth is {width}{how}."]
    meanings = {
        "widest": "there is little variation to find",
        "narrowest": "it may vary faster than these features can show",
    }
    for edge, meaning in meanings.items():
        curves = zip(setup.names, selection.curves, strict=False)
        if names := [name for name, curve in curves if curve.edge == edge]:
            whose = f" for {listing(names, 4)}" if setup.is_multiscale else ""
            notes.append(f"The best bandwidth{whose} is about the {edge} possible: {meaning}.")
    if not selection.has_settled:
        notes.append("The search stopped before the bandwidths settled. Others may fit as well.")
    if not fit.solution.has_converged:
        notes.append("Backfitting did not converge, so distrust the split between the terms.")
    notes.append(
        f"The equation holds each local coefficient's mean. The fit spends "
        f"{rounded(fit.parameters)} effective parameters."
    )
    return [*setup.notes, *map(Note, notes)]
