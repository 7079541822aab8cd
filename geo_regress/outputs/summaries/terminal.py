"""Tables and paragraphs for a terminal 80 columns wide, or a pipe."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from geo_regress.figures import figure, p_figure
from geo_regress.notes import Note, printable

WIDTH = 80
# Joins words that a line break must not part. It is printed as a space.
GLUE = "\u00a0"

# Dresses a piece of text for its role: "heading", or a status.
Style = Callable[[str, str], str]


def unstyled(text: str, _role: str) -> str:
    return text


def joined(blocks: Iterable[list[str]]) -> str:
    """Blocks of lines as one text, with a blank line between those that are not empty."""
    return "\n\n".join("\n".join(block) for block in blocks if block)


def headed(lines: list[str], style: Style) -> list[str]:
    return [style(lines[0], "heading"), *lines[1:]]


def note_lines(notes: Iterable[Note], written: Sequence[str]) -> list[str]:
    """The notes as a list, and then the messages that say which files were saved."""
    lines = [line for note in notes for line in paragraph(note.message, "- ")]
    return lines + [line for message in written for line in paragraph(message)]


def verdict_lines(verdict: str, style: Style) -> list[str]:
    label = "Verdict:"
    first, *rest = paragraph(verdict, f"{label} ", "")
    return [style(label, "heading") + first.removeprefix(label), *rest]


def paragraph(text: str, first: str = "", rest: str | None = None) -> list[str]:
    """`text` wrapped after the heading `first`, with later lines indented to match."""
    text = re.sub(r"\bp ([=<]) ", rf"p{GLUE}\1{GLUE}", printable(text))
    indent = " " * len(first) if rest is None else rest
    lines = textwrap.wrap(
        text, WIDTH, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
    )
    return [line.replace(GLUE, " ") for line in lines]


def table(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """Align the first `left` columns left and the rest right. A long name gets its own line."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    widths[0] = min(widths[0], max(WIDTH - sum(widths[1:]) - 2 * len(widths[1:]), 4))
    lines = []
    for name, *cells in rows:
        if len(name) > widths[0]:
            lines += paragraph(name)
            name = ""
        padded = [
            cell.ljust(width) if column < left else cell.rjust(width)
            for column, (cell, width) in enumerate(zip([name, *cells], widths, strict=True))
        ]
        lines.append("  ".join(padded).rstrip())
    return lines


def cell(value: object, column: str = "") -> str:
    """One value of a data frame, by its type and its column's name."""
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float):
        return p_figure(value) if column.endswith("p_value") else figure(value)
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:,}" if type(value) is int else str(value)


def heading(name: object) -> str:
    """A column's name in words.

    >>> heading("sum_of_squares"), heading("p_value"), heading("gvif_adjusted")
    ('Sum of squares', 'p', 'GVIF adjusted')
    """
    if str(name).endswith("_margin"):
        return "±"
    words = str(name).replace("p_value", "p").replace("r2", "R²").split("_")
    initials = (
        "aic",
        "bic",
        "f",
        "gvif",
        "hc3",
        "i",
        "lr",
        "mae",
        "press",
        "r",
        "rmse",
        "se",
        "ss",
        "vif",
    )
    text = " ".join(w.upper() if w in initials else w.replace("aicc", "AICc") for w in words)
    return text if text in ("p", "t", "z", "df") else text[:1].upper() + text[1:]


def frame_rows(frame: pd.DataFrame) -> list[list[str]]:
    """A data frame as rows of text, headings first."""
    columns = [[cell(value, str(name)) for value in frame[name].tolist()] for name in frame]
    rows = [[str(name), *cells] for name, *cells in zip(frame.index, *columns, strict=True)]
    return [[heading(frame.index.name or ""), *map(heading, frame.columns)], *rows]
