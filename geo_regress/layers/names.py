"""Field names: finding the one that a user means, and choosing ones that are free."""

import difflib
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from unicodedata import normalize

from geo_regress.errors import DataError
from geo_regress.layers.source import Source
from geo_regress.notes import listing

DBF_NAME_BYTES = 10


def fold(name: str) -> str:
    """A name without the differences that people do not see."""
    return normalize("NFC", name).strip().casefold()


def matching(names: Collection[str], name: str) -> list[str]:
    """The name itself if it is there, else all that differ only in case or outer spaces."""
    return [name] if name in names else [other for other in names if fold(other) == fold(name)]


def resolve_field(source: Source, name: str) -> str:
    """The stored name of the field that `name` means."""
    matches = matching(source.fields, name)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise DataError(
            f"'{name}' could be {_listed(matches, 'or')} in {source.name}. "
            "Spell it exactly as the field that you mean."
        )
    problem = f"{source.name} has no field '{name}'."
    if hidden := source.where_values_hide():
        raise DataError(f"{problem} {hidden}")
    if cut := _cut_from(name, source.fields):
        raise DataError(
            f"{problem} Shapefiles cut names to 10 characters: did you mean {_listed(cut, 'or')}?"
        )
    if not (name.isascii() or all(map(str.isascii, source.fields))):
        problem += " If its names look garbled, give --encoding."
    by_fold = {fold(field): field for field in source.fields}
    if near := [by_fold[key] for key in difflib.get_close_matches(fold(name), by_fold)]:
        raise DataError(f"{problem} Did you mean {_listed(near, 'or')}?")
    if not source.fields:
        raise DataError(f"{problem} It has no fields at all.")
    raise DataError(
        f"{problem} It has {_listed(source.fields, 'and')}; geo-regress fields lists them all."
    )


def _listed(names: Sequence[str], joiner: str) -> str:
    return listing([f"'{name}'" for name in names], most=12, joiner=joiner)


def _cut_from(name: str, fields: Sequence[str]) -> list[str]:
    """Fields that an export may have made of `name`: median_inc, median_i_1 and the like."""
    if len(name.encode()) <= DBF_NAME_BYTES:
        return []
    return [
        field
        for field in fields
        if len(field) <= DBF_NAME_BYTES <= len(field.encode()) + 1
        and fold(name).startswith(fold(field[:7] + field[7:].rstrip("_0123456789")))
    ]


def shorten(name: str, limit: int | None, suffix: str = "") -> str:
    """A name and a suffix in at most `limit` bytes.

    >>> shorten("estimated", 10, "_2"), shorten("estimated", None, "_2")
    ('estimate_2', 'estimated_2')
    """
    if limit is None:
        return name + suffix
    return name.encode()[: limit - len(suffix)].decode(errors="ignore") + suffix


def free_name(name: str, taken: Iterable[str], limit: int | None = None) -> str:
    """`name`, numbered if need be so that it differs from all of `taken` in any letter case."""
    folded = {fold(other) for other in taken}
    candidates = (shorten(name, limit, f"_{number}" if number > 1 else "") for number in count(1))
    return next(candidate for candidate in candidates if fold(candidate) not in folded)


def distinct_names(names: Sequence[str], limit: int | None = None) -> list[str]:
    """Names that fit and differ in any letter case. Those that need no change have first pick.

    >>> distinct_names(["population_2010", "population", "ID", "id"], 10)
    ['populati_2', 'population', 'ID', 'id_2']
    """
    keepers: dict[str, int] = {}
    for position, name in enumerate(names):
        if shorten(name, limit) == name:
            keepers.setdefault(fold(name), position)
    chosen = {position: names[position] for position in keepers.values()}
    for position, name in enumerate(names):
        if position not in chosen:
            chosen[position] = free_name(name, chosen.values(), limit)
    return [chosen[position] for position in range(len(names))]


def without_repeats(names: Sequence[str]) -> list[str]:
    """Names with exact repeats numbered, so that each field can be asked for."""
    result: list[str] = []
    for name in names:
        result.append(free_name(name, [*names, *result]) if name in result else name)
    return result
