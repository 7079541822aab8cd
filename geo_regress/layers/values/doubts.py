"""Values that only the user can settle, all named in one error with the options that do so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from geo_regress.errors import DataError
from geo_regress.notes import listing


@dataclass(frozen=True)
class Doubt:
    kind: Literal["code", "zero", "word", "limit"]
    sentence: str
    values: tuple[str, ...] = ()
    """As `--missing` takes them."""
    category: str | None = None
    """The term that would make the field a category, if it could be one."""


def refusal(doubts: Sequence[Doubt]) -> DataError:
    def values_of(*kinds: str) -> list[str]:
        return list(dict.fromkeys(v for each in doubts if each.kind in kinds for v in each.values))

    kinds, remedies = {doubt.kind for doubt in doubts}, []
    if missing := values_of("code", "zero", "word"):
        them, they_are = ("it", "it is") if len(missing) == 1 else ("them", "they are")
        remedy = f"Pass {_repeated('--missing', missing)} to treat {them} as missing"
        if real := values_of("code") + (["0"] if "zero" in kinds else []):
            remedy += f", or {_repeated('--keep', real)} if {they_are} real"
        if "word" in kinds:
            remedy += ", or correct the text"
        remedies.append(f"{remedy}.")
    if "zero" in kinds:
        remedies.append("A plain --missing 0 applies to every field.")
    if "limit" in kinds:
        remedies.append(
            "A limit is not a gap: --missing would cut off one tail, and so flatten the slopes. "
            "Pass --limits at to use each limit itself, or --limits half to use half of a "
            "lower limit. Both are approximate."
        )
    if terms := list(dict.fromkeys(doubt.category for doubt in doubts if doubt.category)):
        remedies.append(f"To use a field as a category, write {listing(terms, joiner='or')}.")
    sentences = dict.fromkeys(doubt.sentence for doubt in doubts)
    return DataError(" ".join([*sentences, *remedies]))


def _repeated(flag: str, values: Sequence[str]) -> str:
    """In double quotes where needed, which every shell knows."""
    words = (value if re.fullmatch(r"[\w.=+-]+", value) else f'"{value}"' for value in values)
    return " ".join(f"{flag} {word}" for word in words)
