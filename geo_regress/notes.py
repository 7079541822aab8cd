"""Notes, which record each automatic decision for the user, and helpers for their wording."""

import re
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, TypeVar

T = TypeVar("T", covariant=True)


@dataclass(frozen=True)
class Note:
    """An automatic decision, with the ids of the features that it touched.

    Attributes
    ----------
    message : str
        The decision, as a sentence.
    features : tuple
        The ids of the features that it touched, if it is about some.

    Examples
    --------
    >>> print(Note("Dropped feature 4: 1 with no income.", (4,)))
    Dropped feature 4: 1 with no income.
    """

    message: str
    features: tuple[Hashable, ...] = ()
    template: str | None = field(default=None, compare=False, repr=False)
    """The message with {} where it names its features."""

    @classmethod
    def naming(cls, template: str, features: Collection[Hashable]) -> "Note":
        """A note whose `template` has {} where the features are to be named."""
        return cls(template.format(name_features(features)), tuple(features), template)

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, eq=False)
class Noted(Generic[T]):
    """A value with the notes on how it was found, so that a remembered one repeats them."""

    value: T
    notes: tuple[Note, ...] = ()


def distinct(notes: Iterable[Note]) -> tuple[Note, ...]:
    """Each message once, in the order in which they first came."""
    return tuple({note.message: note for note in notes}.values())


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
