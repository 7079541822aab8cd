"""What the outputs of `search` and `compare` share: tables of text, and their layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan

from geo_regress.notes import Note, printable
from geo_regress.outputs.command import Call
from geo_regress.outputs.summaries.terminal import Style, note_lines, paragraph, verdict_lines


@dataclass(frozen=True)
class Sheet:
    """A table whose cells are already text, for a terminal or a page."""

    title: str
    caption: str
    headings: list[str]
    rows: list[list[str]]
    left: int = 1
    """How many columns are words, not numbers."""

    def without_blank_columns(self) -> "Sheet":
        used = [i for i in range(len(self.headings)) if any(row[i] for row in self.rows)]
        headings, *rows = ([row[i] for i in used] for row in [self.headings, *self.rows])
        return Sheet(self.title, self.caption, headings, rows, sum(i < self.left for i in used))

    def heading_lines(self, style: Style) -> list[str]:
        return [style(self.title, "heading"), *paragraph(self.caption)]


def to_decimals(value: float, digits: int) -> str:
    """A number to so many decimal places, if there is one.

    >>> [to_decimals(value, 1) for value in (1234.56, float("nan"), -1e-9, 3e12)]
    ['1,234.6', '', '0.0', '3.0e+12']
    """
    return "" if isnan(value) else f"{value:z,.{digits}f}" if abs(value) < 1e7 else f"{value:.1e}"


def ending(
    notes: Iterable[Note],
    written: Sequence[str],
    verdict: str,
    step: Call | None,
    shell: bool,
    style: Style,
) -> list[list[str]]:
    """The last two blocks of a summary."""
    lines = verdict_lines(verdict, style)
    if step is not None:
        lines.append(f"{style('Next', 'heading')}, to fit and check that model in full:")
        lines += map(printable, step.lines(shell))
    return [note_lines(notes, written), lines]
