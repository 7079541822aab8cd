"""--where: one SQL dialect, SQLite's, for every kind of source."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from unicodedata import normalize

import numpy as np
import pandas as pd

from geo_regress.errors import DataError, UsageError
from geo_regress.layers.columns import composed
from geo_regress.layers.names import fold, matching, resolve_field
from geo_regress.layers.source import Source

_TOKEN = re.compile(
    r"""(?P<text>'(?:[^']|'')*')
      | (?P<name>"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\])
      | (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
      | (?P<function>[^\W\d]\w*(?=\s*\())
      | (?P<word>[^\W\d]\w*)
      | (?P<sign><=|>=|<>|!=|==|\|\||[-+*/%<>=(),])
      | (?P<other>\S)""",
    re.VERBOSE,
)
_LOGIC = {"and", "or"}
_LIKELY_FIELDS = {"end", "integer", "real", "text"}
_KEYWORDS = {
    *_LOGIC,
    *_LIKELY_FIELDS,
    *("not", "in", "is", "null", "like", "ilike", "glob", "between", "escape", "true", "false"),
    *("case", "when", "then", "else", "as", "collate", "nocase"),
}
_TEXT_FUNCTIONS = {"length", "lower", "upper", "substr", "trim", "ltrim", "rtrim", "instr"}
_FUNCTIONS = _TEXT_FUNCTIONS | {
    *("abs", "round", "min", "max", "cast", "coalesce", "ifnull", "nullif", "replace"),
    *("date", "time", "datetime", "strftime"),
}
_EXAMPLE = "Write a condition such as --where \"age > 10 AND town = 'Leeds'\"."


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str


class Condition:
    """An SQL condition whose names are all known to be fields, or the feature id."""

    def __init__(self, source: Source, where: str) -> None:
        self._source = source
        self._where = where
        self._tokens = [self._classify(match) for match in _TOKEN.finditer(normalize("NFC", where))]
        names = (token.text for token in self._tokens if token.kind == "field")
        self.fields = list(dict.fromkeys(names))

    def _classify(self, match: re.Match[str]) -> _Token:
        kind, text = match.lastgroup or "other", match.group()
        word = text.lower()
        if kind in ("word", "function") and word in _KEYWORDS:
            is_field = word in _LIKELY_FIELDS and matching(self._source.fields, text)
            if not is_field:
                return _Token("keyword", "like" if word == "ilike" else word)
        if kind == "other" or word == "select" or (kind == "function" and word not in _FUNCTIONS):
            raise UsageError(f"--where cannot use {text} here: {self._where}. {_EXAMPLE}")
        if kind == "name":
            text = text[1:-1].replace(text[-1] * 2, text[-1])
        elif kind != "word":
            return _Token(kind, word if kind == "function" else text)
        is_id = fold(text) in ("fid", fold(self._source.id_name))
        if is_id and not matching(self._source.fields, text):
            return _Token("id", text)
        try:
            return _Token("field", resolve_field(self._source, text))
        except DataError as error:
            raise DataError(f"In --where: {error} Text goes in single quotes.") from None

    def select(self, table: pd.DataFrame) -> np.ndarray:
        """Which rows meet the condition."""
        columns: list[list[object]] = [list(range(len(table)))]

        def bind(values: pd.Series) -> str:
            columns.append(_sql_values(values))
            return f"c{len(columns) - 1}"

        clauses = groupby(
            self._tokens, lambda token: token.kind == "keyword" and token.text in _LOGIC
        )
        sql = " ".join(self._translate(list(clause), table, bind) for _, clause in clauses)
        declared = ", ".join(f"c{n} {_affinity(values)}" for n, values in enumerate(columns))
        with closing(sqlite3.connect(":memory:")) as database:
            try:
                database.execute(f"CREATE TABLE features ({declared})")
                database.executemany(
                    f"INSERT INTO features VALUES ({', '.join('?' * len(columns))})",
                    zip(*columns, strict=True),
                )
                rows = database.execute(f"SELECT c0 FROM features WHERE {sql}").fetchall()
            except (sqlite3.Error, ValueError, OverflowError) as error:
                raise UsageError(
                    f"--where {self._where} is not valid SQL ({error}). {_EXAMPLE}"
                ) from None
        selected = np.zeros(len(table), dtype=bool)
        selected[[row for (row,) in rows]] = True
        return selected

    def _translate(
        self, clause: list[_Token], table: pd.DataFrame, bind: Callable[[pd.Series], str]
    ) -> str:
        """Numbers stored as text compare as numbers, unless the clause treats them as text."""
        about_text = any(
            token.kind == "text" or (token.kind == "function" and token.text in _TEXT_FUNCTIONS)
            for token in clause
        )
        words = []
        for token in clause:
            if token.kind == "id":
                words.append(bind(table.index.to_series()))
            elif token.kind != "field":
                words.append(token.text)
            elif about_text or token.text not in self._source.text_fields:
                words.append(bind(table[token.text]))
            else:
                words.append(bind(_numbers_if_mostly(table[token.text], self._source.decimal)))
        return " ".join(words)


def _numbers_if_mostly(texts: pd.Series, decimal: str | None) -> pd.Series:
    from geo_regress.layers.values.numbers import parse_numbers

    numbers = parse_numbers(texts, decimal)
    return numbers if 2 * numbers.count() >= texts.count() else texts


def _affinity(values: list[object]) -> str:
    """With a declared type, a number can be compared with '12', and text with 12."""
    return "TEXT" if any(isinstance(value, str) for value in values) else "NUMERIC"


def _sql_values(values: pd.Series) -> list[object]:
    if pd.api.types.is_datetime64_any_dtype(values):
        texts = values.dt.strftime("%Y-%m-%d %H:%M:%S")
        values = texts.str.removesuffix(" 00:00:00")
    elif pd.api.types.infer_dtype(values) in ("string", "categorical"):
        is_text = pd.api.types.infer_dtype(values.dropna().head(1).tolist()) == "string"
        values = composed(values.astype("str")) if is_text else values
    return [
        value if isinstance(value, int | float | str | None) else _plain(value)
        for value in values.astype(object).where(values.notna(), None).tolist()
    ]


def _plain(value: object) -> float | str:
    return float(value) if hasattr(value, "__float__") else str(value)
