"""What a page says of a prediction or a what-if, which has estimates but no residuals."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from geo_regress.figures import figure
from geo_regress.notes import count
from geo_regress.outputs.report.answer import Figure
from geo_regress.outputs.report.rankings import (
    LISTED,
    Ranked,
    Ranking,
    feature_name,
    numbers,
    signed,
)
from geo_regress.outputs.report.tables import Table, table_of
from geo_regress.result import Result, TableStyle
from geo_regress.stats.changes import noticeable

# The figure that a page is about, which is the first that is there, and its bounds' prefix.
_HEADLINES = {
    "change_pct": "change_pct",
    "change": "change",
    "expected": "expected",
    "estimated": "pred",
}


@dataclass(frozen=True)
class PredictionView:
    result: Result

    @property
    def key(self) -> str:
        return next(name for name in _HEADLINES if name in self.result.features)

    @property
    def is_change(self) -> bool:
        return self.key.startswith("change")

    @cached_property
    def columns(self) -> pd.DataFrame:
        """By row, largest first: `value` with `low` and `high`, and any `forecast`."""
        names = {"value": self.key, "forecast": "forecast"}
        names |= {end: f"{_HEADLINES[self.key]}_{end}" for end in ("low", "high")}
        found = pd.DataFrame({role: numbers(self.result, name) for role, name in names.items()})
        found = found.dropna(subset="value")
        # Rounding error must not order equal percentages: the larger feature goes first.
        size = found["value"].to_numpy(np.float32)
        return found.iloc[
            np.lexsort((-found["forecast"], -(abs(size) if self.is_change else size)))
        ]

    @cached_property
    def affected(self) -> pd.DataFrame:
        """The same, less any features that a what-if leaves as they were."""
        columns = self.columns
        return columns[noticeable(columns["value"].to_numpy())] if self.is_change else columns

    @property
    def figures(self) -> list[Figure]:
        if self.affected.empty:
            return []
        values, first = self.affected["value"], self.affected.iloc[0]
        noun = "change" if self.is_change else "estimate"
        if len(values) == 1:
            is_alone = len(self.result.features) == 1
            name = self._heading if is_alone else feature_name(self.result, values.index[0])
            figures = [Figure(noun.capitalize(), self._text(first["value"]), name)]
            if span := self._range(first):
                figures.append(Figure(self._range_heading, span, self._range_meaning))
            return figures
        named = {"Lowest": values.idxmin(), "Highest": values.idxmax()}
        ends = [
            Figure(f"{end} {noun}", self._text(values[row]), feature_name(self.result, row))
            for end, row in named.items()
        ]
        return [
            Figure(f"Median {noun}", self._text(values.median()), f"Of {count(len(values), noun)}"),
            *(ends if ends[0].value != ends[1].value else []),
        ]

    @property
    def rankings(self) -> list[Ranking]:
        columns = self.affected
        if len(self.columns) < 2:
            return []
        if self.is_change:
            falls, rises = columns[columns["value"] < 0], columns[columns["value"] > 0]
            sides = [("above", "Largest rises", rises), ("below", "Largest falls", falls)]
        else:
            half = (len(columns) + 1) // 2
            highest, lowest = columns.iloc[:half], columns.iloc[half:].iloc[::-1]
            sides = [("above", "Highest estimates", highest), ("below", "Lowest estimates", lowest)]
        return [self._ranking(*side) for side in sides if len(side[2])]

    def table(self, most_rows: int) -> Table:
        shown = self.columns.head(most_rows)
        names = pd.Index([feature_name(self.result, row) for row in shown.index], name="feature")
        headings = {"value": self._heading, "low": "Low", "high": "High", "forecast": "Forecast"}
        frame = shown[list(headings)].dropna(axis=1, how="all").rename(columns=headings)
        caption = f"The largest first. Low to high: {self._range_meaning.lower()}."
        if "Forecast" in frame:
            caption += " A forecast starts from what was observed."
        table = table_of(TableStyle("Each feature", caption), frame.set_axis(names), most_rows)
        return replace(table, left_out=len(self.columns) - len(shown))

    def _ranking(self, side: str, title: str, rows: pd.DataFrame) -> Ranking:
        def cells(row: pd.Series) -> dict[str, str]:
            forecast = {"Forecast": figure(row["forecast"])} if has_forecast else {}
            return forecast | {"Change" if self.is_change else "Estimate": self._text(row["value"])}

        def remark(row: pd.Series) -> str:
            return self._range(row) and f"{self._range_heading}: {self._range(row)}"

        has_forecast = rows["forecast"].notna().any()
        ranked = [
            Ranked(at, feature_name(self.result, at), list(cells(row).values()), remark(row))
            for at, row in rows.head(LISTED).iterrows()
        ]
        return Ranking(side, title, list(cells(rows.iloc[0])), ranked)

    @property
    def _heading(self) -> str:
        return self.result.fields[self.key].label

    @property
    def _level(self) -> str:
        return f"{100 * self.result.statistics['level']:g}%"

    @property
    def _range_heading(self) -> str:
        return f"{self._level} range"

    @property
    def _range_meaning(self) -> str:
        if self.is_change:
            return f"The change’s {self._level} interval"
        return f"Where {self._level} of such features should fall"

    def _range(self, row: pd.Series) -> str:
        return "" if np.isnan(row["low"]) else " to ".join(map(self._text, row[["low", "high"]]))

    def _text(self, value: float) -> str:
        if not self.is_change:
            return figure(value)
        return f"{signed(value)}%" if self.key == "change_pct" else signed(value)
