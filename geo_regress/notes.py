"""What geo_regress tells users along the way: decisions taken, progress, and lists in words."""

import logging
import re
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from itertools import islice

# The start of each long step is logged here at INFO; the command line shows it on a terminal.
progress = logging.getLogger("geo_regress.progress")


@dataclass(frozen=True)
class Note:
    """An automatic decision, with the ids of the features that it touched."""

    message: str
    features: tuple[Hashable, ...] = ()
    template: str | None = field(default=None, compare=False, repr=False)
    """The message with {} where it names its features."""

    @classmethod
    def naming(cls, template: str, features: Collection[Hashable]) -> "Note":
        return cls(template.format(name_features(features)), tuple(features), template)

    def __str__(self) -> str:
        return self.message


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun.

    >>> count(1, "feature"), count(1200, "feature")
    ('1 feature', '1,200 features')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Collection[object], most: int = 5, joiner: str = "and") -> str:
    """The first few items as an English list.

    >>> listing(["a", "b", "c"]), listing(range(9), most=2)
    ('a, b and c', '0, 1 and 7 more')
    """
    words = [str(item) for item in islice(items, most)]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def name_features(ids: Collection[object]) -> str:
    """Features by id.

    >>> name_features([4]), name_features([4, 7])
    ('feature 4', 'features 4 and 7')
    """
    return f"feature{'' if len(ids) == 1 else 's'} {listing(ids)}"


def printable(text: object) -> str:
    """Users' text with its control characters, which a terminal would obey, spelled out."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(text))
