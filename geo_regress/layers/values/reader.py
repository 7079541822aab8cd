"""A field's values as a model needs them: numbers, categories or times, with nulls for missing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api import types

from geo_regress.errors import DataError
from geo_regress.layers.columns import composed
from geo_regress.layers.names import fold
from geo_regress.layers.values import placeholders
from geo_regress.layers.values.blanks import BLANKS, FLAGGED, is_blank
from geo_regress.layers.values.dates import parse_dates
from geo_regress.layers.values.doubts import Doubt, refusal
from geo_regress.layers.values.numbers import LOWER_LIMIT, UPPER_LIMIT, parse_numbers
from geo_regress.notes import Note, Noted, count, listing, name_features

Role = Literal["auto", "number", "category", "time"]
Holders = Callable[[Any], pd.Index]
"""From some of a field's distinct texts, by position, to the features that hold them."""
_MOST_WORDS = 6
_TRUTHS = {"true": True, "false": False}
_ANSWERS = ("yes", "no", "y", "n", "t", "f")


@dataclass(frozen=True, eq=False)
class Column(Noted[pd.Series]):
    holds_dates: bool = False


@dataclass(frozen=True)
class ValueReader:
    """Reads the fields of one layer by the user's options."""

    missing: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    decimal: str | None = None
    date_order: str | None = None
    expects_text: bool = False
    """Whether the format has no other way to store a number."""
    limits: str | None = None

    def read(self, stored: pd.Series, role: Role, *, trusts_zero: bool = False) -> Column:
        """Floats, nullable booleans or a categorical. Dates stay dates only as a "time"."""
        return self._columns([(stored, role)], [stored.name] if trusts_zero else [])[0]

    def read_all(
        self,
        table: pd.DataFrame,
        needs: Sequence[tuple[str, Any]],
        real_zeros: Collection[Any] = (),
    ) -> Noted[dict[tuple[str, Any], pd.Series]]:
        """Each field in its role. One error names every value that is in doubt."""
        columns = self._columns([(table[name], role) for name, role in needs], real_zeros)
        values = {need: column.value for need, column in zip(needs, columns, strict=True)}
        return Noted(values, tuple(note for column in columns for note in column.notes))

    def _columns(
        self, wanted: Sequence[tuple[pd.Series, Role]], real_zeros: Collection[Any]
    ) -> list[Column]:
        columns, doubts, amounts = [], list[Doubt](), {}
        for stored, role in wanted:
            scoped = {key: _scoped(vars(self)[key], stored.name) for key in ("missing", "keep")}
            reading = _Reading(**dict(vars(self), **scoped))
            values = reading.values(stored, role)
            columns.append(Column(values, tuple(reading.notes), reading.holds_dates))
            doubts += reading.doubts
            is_amount = values.dtype == float and role != "time"
            if is_amount and stored.name not in real_zeros and 0 not in _as_numbers(reading.keep):
                amounts[stored.name] = values
        if doubts := doubts + _doubtful_zeros(amounts):
            raise refusal(doubts)
        return columns


@dataclass
class _Reading:
    """The reading of one field, with what it has met on the way."""

    missing: tuple[str, ...]
    keep: tuple[str, ...]
    decimal: str | None
    date_order: str | None
    expects_text: bool
    limits: str | None
    notes: list[Note] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    holds_dates: bool = False

    def values(self, stored: pd.Series, role: Role) -> pd.Series:
        if isinstance(stored.dtype, pd.CategoricalDtype):
            if role in ("auto", "category"):
                stored = _with_composed_levels(stored)
                levels = stored.cat.categories
                blank = self._is_missing(pd.Series(levels.astype("str")).str.strip())
                return stored.cat.remove_categories(levels[blank.to_numpy()])
            if role == "time" and stored.cat.ordered:
                return stored.cat.codes.where(stored.notna()).astype(float)
            stored = stored.astype(object)
        kind = types.infer_dtype(stored, skipna=True)
        if kind == "boolean":
            values = stored.astype("boolean")
        elif kind in ("datetime64", "datetime", "date"):
            times = pd.to_datetime(stored, utc=True).dt.tz_localize(None)
            values = times.astype("str") if role == "category" else self._days(times, role)
        elif kind in ("timedelta64", "timedelta"):
            values = pd.to_timedelta(stored) / pd.Timedelta(days=1)
        elif kind in ("integer", "floating", "decimal", "mixed-integer-float", "empty"):
            values = self._without_missing(stored, role)
        else:
            values = self._from_text(stored, role)
        if role == "category":
            if values.dtype.kind in "if":
                self._without_codes(values.astype(float), negative_only=True)
            return values.astype("category")
        if role != "time" and values.dtype == float:
            values = self._without_codes(values)
        return values if role == "auto" or values.dtype.kind == "M" else values.astype(float)

    def _days(self, times: pd.Series, role: str) -> pd.Series:
        if role == "time":
            return times
        self.holds_dates = True
        self.notes.append(Note(f"{times.name} holds dates, which enter as days since 1970."))
        return (times - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(1, "D").as_unit("s")

    def _without_missing(self, stored: pd.Series, role: str) -> pd.Series:
        numbers = stored.to_numpy(float, na_value=np.nan)
        absent = placeholders.is_most_negative(numbers)
        if self.missing:
            absent |= placeholders.is_among(numbers, _as_numbers(self.missing))
        if role == "category" and types.is_integer_dtype(stored):
            return stored.convert_dtypes().mask(absent)  # As floats, 64-bit codes would merge.
        if stored.dtype == float and not absent.any():
            return stored
        return pd.Series(np.where(absent, np.nan, numbers), stored.index, name=stored.name)

    def _is_missing(self, texts: pd.Series) -> pd.Series:
        """Blank in any kind of field, or declared missing."""
        blank = texts.str.lower().isin(BLANKS) & ~texts.isin(self.keep)
        if self.missing:
            decimals = texts.where(texts.str.fullmatch(r"-?[0-9]+\.0+")).astype(float)
            blank |= texts.isin(self.missing) | np.isin(decimals, _as_numbers(self.missing))
        return blank

    def _from_text(self, stored: pd.Series, role: str) -> pd.Series:
        """Read each distinct text once, and spread the result over the features."""
        if (
            (first := stored.dropna().head(1))
            .map(lambda v: isinstance(v, bytes) or not types.is_scalar(v))
            .any()
        ):
            raise DataError(
                f"The field '{first.name}' holds lists, shapes or binary data, which a model "
                "cannot use. Choose another field."
            )
        cells = composed(stored.astype("str").str.strip())
        if stored.dtype == object:  # Real numbers among text need no parsing.
            cells = stored.where(stored.map(lambda cell: isinstance(cell, float)), cells)
        codes, distinct = pd.factorize(cells)
        cells = pd.Series(distinct, name=stored.name)
        texts = cells.map(_spelled) if cells.dtype == object else cells
        texts = texts.astype("str")
        sizes = np.bincount(codes + 1, minlength=len(texts) + 1)[1:]
        # Most texts are plain numbers, which need none of the tests for words.
        words = texts[~texts.str.fullmatch(r"-?[0-9]+[.,]?[0-9]*")]
        blank = self._is_missing(texts if self.missing else words).reindex(
            texts.index, fill_value=False
        )
        filled = ~blank
        filled[words.index[is_blank(words) & ~words.str.lower().isin(BLANKS)]] = False

        def spread(values: pd.Series) -> pd.Series:
            spread = values.array.take(codes, allow_fill=True)
            return pd.Series(spread, stored.index, name=stored.name)

        def holders(distinct_rows: Any) -> pd.Index:
            return stored.index[np.isin(codes, distinct_rows)]

        telling = texts[filled if filled.any() else ~blank]
        if len(telling) <= len(words) and telling.str.lower().isin(_TRUTHS).all():
            return spread(texts.str.lower().mask(blank).map(_TRUTHS).astype("boolean"))
        if role == "category" or (role == "auto" and _are_codes(texts[~blank])):
            return spread(self._categories(texts.mask(blank), sizes))
        numbers = parse_numbers(cells.where(filled), self.decimal)
        strays = filled & numbers.isna()
        is_limit = strays & False
        if strays.any():
            bounds = texts.str.replace(f"{LOWER_LIMIT}|{UPPER_LIMIT}", "", regex=True)
            signed = strays & (bounds != texts)
            # The Census writes one floor as 2,500-. Several such are an accountant's minus signs.
            if (trailing := signed & texts.str.endswith("-")).sum() > 1:
                signed &= ~trailing
            with_limits = (
                parse_numbers(cells.where(filled).mask(signed, bounds), self.decimal)
                if signed.any()
                else numbers
            )
            is_limit = strays & with_limits.notna()
        noun = "number"
        if sizes[strays].sum() > sizes[filled].sum() / 2:
            dates = parse_dates(texts[filled], self.date_order).reindex(texts.index)
            if sizes[dates.notna()].sum() > sizes[filled].sum() / 2:
                self._doubt_words(texts[filled & dates.isna()], holders, "date", role)
                return spread(self._days(dates, role))
            # Among many different numbers, a few words are marks such as Suppressed.
            marks = texts[strays & ~is_limit].str.replace(r"[0-9.,]+", "", regex=True)
            if role == "auto" and numbers.count() <= marks.nunique():
                return spread(self._categories(texts.mask(blank), sizes))
            noun = "date or number" if role == "time" else noun
        self._doubt_words(texts[strays & ~is_limit], holders, noun, role)
        if is_limit.any():
            limits = self._at_limits(texts[is_limit], with_limits[is_limit], holders, role)
            numbers = with_limits.mask(is_limit, limits)
        if len(
            flagged := words[words.str.contains(FLAGGED) & (filled & numbers.notna())[words.index]]
        ):
            ids = holders(flagged.index)
            message = (
                f"In {stored.name}, {count(len(ids), 'number')} had a flag, as in "
                f"'{flagged.iloc[0]}'. They were used without it; the source says what it means."
            )
            self.notes.append(Note(message, tuple(ids)))
        if role == "auto" and not self.expects_text:
            self.notes.append(Note(f"{stored.name} is stored as text, and was read as numbers."))
        return spread(self._without_missing(numbers, role))

    def _doubt_words(self, words: pd.Series, holders: Holders, noun: str, role: str) -> None:
        if words.empty:
            return
        shown = words.iloc[:_MOST_WORDS].str[:40]
        cases = [f"'{word}' for {name_features(holders([at]))}" for at, word in shown.items()]
        if len(words) > len(shown):
            cases.append(count(len(words) - len(shown), "other such value"))
        sentence = f"The field '{words.name}' should hold a {noun}, but has {'; '.join(cases)}."
        self.doubts.append(Doubt("word", sentence, tuple(shown), _as_category(words.name, role)))

    def _at_limits(
        self, texts: pd.Series, limits: pd.Series, holders: Holders, role: str
    ) -> pd.Series:
        """What to use for values such as <0.5."""
        ids, examples = holders(texts.index), listing([f"'{text}'" for text in texts], 3)
        if self.limits is None:
            sentence = (
                f"The field '{texts.name}' gives only a limit, {examples}, for "
                f"{name_features(ids)}."
            )
            self.doubts.append(Doubt("limit", sentence, (), _as_category(texts.name, role)))
            return limits * np.nan
        if self.limits == "half":
            limits = limits.mask(texts.str.contains(LOWER_LIMIT) & (limits > 0), limits / 2)
        changes = [f"'{text}' as {limits[at]:.15g}" for at, text in texts.items()]
        message = f"In {texts.name}, read {listing(changes, 3)}, for {count(len(ids), 'feature')}."
        self.notes.append(Note(message, tuple(ids)))
        return limits

    def _categories(self, texts: pd.Series, sizes: np.ndarray) -> pd.Series:
        """Levels in alphabetical order. Words that differ only in case take the commonest form."""
        # Short codes, such as Aa and AA, often differ on purpose.
        keys = texts.str.casefold()
        if not keys.dropna().isin(_ANSWERS).all():
            keys = texts.where(texts.str.len() < 3, keys)
        by_use = np.lexsort((texts.rank().to_numpy(), -sizes))
        spelled = texts.iloc[by_use].groupby(keys).transform("first").reindex(texts.index)
        if len(merged := texts[texts.notna() & (spelled != texts)]):
            changes = [f"'{text}' as '{spelled[i]}'" for i, text in merged.items()]
            self.notes.append(Note(f"In {texts.name}, read {listing(changes, 3)}."))
        for level in texts[texts.isin(["NA", "NaN", "nan"]) & ~texts.isin(self.keep)]:
            self.notes.append(
                Note(f"{level} counts as a level of {texts.name}; --missing {level} drops it.")
            )
        levels = sorted(spelled.dropna().unique(), key=lambda level: (level.casefold(), level))
        return spelled.astype(pd.CategoricalDtype(levels))

    def _without_codes(self, values: pd.Series, *, negative_only: bool = False) -> pd.Series:
        """Doubt each code such as -9999 that stands apart from the field's other values."""
        numbers = values.to_numpy()
        kept = placeholders.is_among(numbers, _as_numbers(self.keep)) if self.keep else None
        found, others = placeholders.find_placeholders(numbers if kept is None else numbers[~kept])
        codes = {placeholders.spell(x): x for x in found if x < 0 or not negative_only}
        if not codes:
            return values
        self.doubts.append(Doubt("code", _like_placeholders(values, codes, others), tuple(codes)))
        return values.mask(values.isin(codes.values()))


def _like_placeholders(values: pd.Series, codes: Mapping[str, float], others: np.ndarray) -> str:
    cases = [f"{code} for {name_features(values.index[values == x])}" for code, x in codes.items()]
    low, high = others.min(), others.max()
    is_inside = any(low < x < high for x in codes.values())
    how = "oddly often among" if is_inside else "far from"
    return (
        f"The field '{values.name}' is {'; '.join(cases)}, {how} its other values "
        f"({low:.7g} to {high:.7g}), like a placeholder."
    )


def _doubtful_zeros(columns: Mapping[str, pd.Series]) -> list[Doubt]:
    numbers = {name: values.to_numpy() for name, values in columns.items()}
    doubts = []
    if together := placeholders.zeroed_together(numbers):
        ids = columns[together[0]].index[numbers[together[0]] == 0]
        sentence = (
            f"The fields {listing(together, 12)} are all 0 for {name_features(ids)} and for no "
            "other, like placeholders left by a failed join."
        )
        doubts.append(Doubt("zero", sentence, tuple(f"{name}=0" for name in together)))
    for name, values in numbers.items():
        if name not in together and placeholders.zero_lies_apart(values):
            sentence = _like_placeholders(columns[name], {"0": 0}, values[values > 0])
            doubts.append(Doubt("zero", sentence, (f"{name}=0",)))
    return doubts


def _scoped(given: tuple[str, ...], name: object) -> tuple[str, ...]:
    """The values that apply to this field: plain ones, and those written FIELD=VALUE."""
    pairs = (text.partition("=") for text in given)
    own = [value.strip() for key, sign, value in pairs if sign and fold(key) == fold(str(name))]
    return tuple(normalize("NFC", text) for text in (*given, *own))


def _as_category(name: object, role: str) -> str | None:
    spelled = name if str(name).isidentifier() else f"[{name}]"
    return f"C({spelled})" if role == "auto" else None


def _with_composed_levels(values: pd.Series) -> pd.Series:
    levels = [normalize("NFC", x) if isinstance(x, str) else x for x in values.cat.categories]
    if levels == list(values.cat.categories):
        return values
    codes, distinct = pd.factorize(pd.Index(levels))
    merged = pd.Categorical.from_codes(
        np.append(codes, -1)[values.cat.codes], distinct, values.cat.ordered
    )
    return pd.Series(merged, values.index, name=values.name)


def _spelled(cell: object) -> object:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else cell


def _as_numbers(texts: tuple[str, ...]) -> np.ndarray:
    """Exactly, which pandas' own quick parser is not."""
    numbers = []
    for text in texts:
        with suppress(ValueError):
            numbers.append(float(text))
    return np.array(numbers)


def _are_codes(texts: pd.Series) -> bool:
    """Whether digits are codes, like postcodes: all of one width, and some with a leading zero."""
    same_width = texts.str.len().nunique() == 1
    return bool(same_width and texts.str.isdigit().all() and texts.str.match(r"0\d").any())
