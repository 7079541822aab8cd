"""How an option is declared, and how a caller's value for it is checked."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal, Self

from geo_regress.errors import UsageError
from geo_regress.notes import listing

Kind = Literal[
    "text",
    "flag_or_text",
    "field",
    "field_pair",
    "texts",
    "layers",
    "pairs",
    "integer",
    "number",
    "flag",
]
Pairs = tuple[tuple[str, Any], ...]
VERBATIM = "--%"
"""Tells PowerShell to pass on the rest of a line as it is. cmd passes it to us, and we skip it."""


@dataclass(frozen=True)
class Option:
    """What an interface needs to offer an option."""

    section: str
    metavar: str
    help: str
    kind: Kind
    choices: tuple[str, ...]
    names_files: bool
    """Whether its values may be paths that are read."""


def option(
    section: str,
    metavar: str,
    help: str,
    default: Any = None,
    kind: Kind = "text",
    choices: tuple[str, ...] = (),
    names_files: bool = False,
) -> Any:
    described = Option(section, metavar or "|".join(choices), help, kind, choices, names_files)
    return field(default=default, metadata={"option": described})


def flag(name: str) -> str:
    return "--" + name.rstrip("_").replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Options:
    """A set of options. Subclasses declare them as fields."""

    @classmethod
    def declared(cls) -> list[tuple[Field[Any], Option]]:
        return [(member, member.metadata["option"]) for member in fields(cls)]

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """Check and tidy what a caller passed. None stands for the default."""
        known = {member.name: described for member, described in cls.declared()}
        keywords = {
            f"{name}_" if f"{name}_" in known else name: keywords[name] for name in keywords
        }
        for name in keywords.keys() - known.keys():
            nearest = difflib.get_close_matches(name, known, n=1)
            remedy = (
                f"Did you mean '{nearest[0]}'?" if nearest else f"Use {listing(known, 99, 'or')}."
            )
            raise UsageError(f"There is no option '{name}'. {remedy}")
        given = {name: value for name, value in keywords.items() if value is not None}
        return cls(**{name: _tidy(name, known[name], value) for name, value in given.items()})

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((member, getattr(self, member.name)) for member in fields(self))
        return {
            member.name: value
            for member, value in values
            if type(value) is not type(member.default) or value != member.default
        }

    def named_files(self) -> list[Any]:
        """The values that may be paths to read."""
        found: list[Any] = []
        for member, described in self.declared():
            if described.names_files:
                value = getattr(self, member.name)
                found += [place for _, place in value] if described.kind == "pairs" else [value]
        return found

    def named_fields(self) -> list[str]:
        """The fields of the layer that these options name."""
        names = (
            getattr(self, m.name) for m, described in self.declared() if described.kind == "field"
        )
        return [name for name in names if name is not None]


def _tidy(name: str, described: Option, value: Any) -> Any:
    if described.choices:
        value = str(value).lower()
        if value not in described.choices:
            choices = listing(described.choices, 99, "or")
            raise UsageError(f"{flag(name)} must be {choices}, not '{value}'.")
    elif described.kind in ("texts", "layers"):
        several = isinstance(value, Sequence | set) and not isinstance(value, str)
        values = tuple(value if several else [value])
        return tuple(map(str, values)) if described.kind == "texts" else values
    elif described.kind == "pairs":
        return _pairs(name, described, value)
    elif described.kind == "number":
        try:
            return float(value)
        except (TypeError, ValueError):
            raise UsageError(f"{flag(name)} must be a number, not '{value}'.") from None
    elif described.kind == "field_pair":
        if isinstance(value, str) or len(value) != 2:
            raise UsageError(f"{flag(name)} takes two fields: {described.metavar}.")
        return tuple(value)
    elif described.kind == "integer":
        if not str(value).isdecimal():
            raise UsageError(f"{flag(name)} must be a whole number, 0 or more, not '{value}'.")
        return int(value)
    elif described.kind == "field":
        return str(value)
    return value


def _pairs(name: str, described: Option, value: Any) -> Pairs:
    """From a mapping, or from texts such as "gdp=gdp_2030"."""
    if isinstance(value, Mapping):
        return tuple((str(key), each) for key, each in value.items())
    pairs: list[tuple[str, Any]] = []
    for each in [value] if isinstance(value, str) else value:
        key, _, rest = (
            map(str.strip, each.partition("=")) if isinstance(each, str) else (each[0], "", each[1])
        )
        if not key or (isinstance(rest, str) and not rest):
            raise UsageError(f"{flag(name)} must be written as {described.metavar}, not '{each}'.")
        if name != "add" and key in dict(pairs):
            raise UsageError(f"{flag(name)} is given twice for {key}. Give it once.")
        pairs.append((key, rest))
    return tuple(pairs)
