"""The field that names features in text and pages. By default it is never a person's name."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from geo_regress.layers.names import fold, resolve_field
from geo_regress.layers.source import Source

_MOST_CANDIDATES = 6
_NAMING = ("name", "title", "label", "nm", "nom", "nombre", "nome", "naam")
_PLACES = (
    "site|station|place|location|feature|geo|geography|geographic ?area|area|zone|block|tract|"
    "neighbou?rhood|ward|precinct|parish|village|town|township|commune|borough|city|municipality|"
    "district|county|cnty|canton|prefecture|department|province|region|state|country|cntry|admin|"
    r"adm ?\d|shape"
)
# A language, a level or a year: name_en, NAME_2, NAMELSAD10.
_VARIANT = r"( (en|fr|de|es|pt|it|nl|ru|zh|ja|ar|long|short|local|latin)| ?lsad| ?ascii)? ?\d*"
_PEOPLE = re.compile(
    r"\b(owner|customer|client|patient|pupil|student|employee|staff|member|resident|tenant|person|"
    r"people|respondent|participant|donor|voter|user|contact|victim|applicant|household|child)"
    r"(s|ren)?\b"
)
_OF_A_PERSON = re.compile(
    r"(sur|fore|first ?|last ?|family ?|given ?)name|date of birth|dob|sex|gender"
)


def label_candidates(source: Source, label: str | None) -> list[str]:
    """The field that `--label` gives, or else those that plainly name features, best first."""
    if label is not None:
        return [] if fold(label) == "none" else [resolve_field(source, label)]
    layer, fields = _words(source.name), {name: _words(name) for name in source.text_fields}
    patterns = [f"({_PLACES}) ?(name|nm){_VARIANT}", f"name ({_PLACES})"]
    if not (_PEOPLE.search(layer) or any(_OF_A_PERSON.fullmatch(_words(f)) for f in source.fields)):
        own = "|".join(form for word in layer.split() for form in _singulars(word))
        patterns[:0] = [*_NAMING, f"name{_VARIANT}", f"({own or 'layer'}) ?(name|nm)"]
    found = (
        name for each in patterns for name, words in fields.items() if re.fullmatch(each, words)
    )
    return list(dict.fromkeys(found))[:_MOST_CANDIDATES]


def telling_label(
    candidates: Sequence[str],
    table: pd.DataFrame,
    geometry: np.ndarray | None,
    selected: np.ndarray,
) -> str | None:
    """The first candidate that tells most features apart. In a panel, a place counts once."""
    for name in candidates:
        names = table[name] if selected.all() else table[name][selected]
        distinct, known = names.nunique(), names.count()
        if 2 * distinct > known:
            return name
        if distinct > 1 and geometry is not None:
            places = pd.DataFrame(shapely.bounds(geometry[selected])).dropna().drop_duplicates()
            if 2 * distinct > len(places) > 0:
                return name
    return None


def _words(name: str) -> str:
    """In lower case, with one space between words.

    >>> _words("CountryName"), _words("TRACT_NAME"), _words("name:en")
    ('country name', 'tract name', 'name en')
    """
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def _singulars(word: str) -> set[str]:
    return {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)} - {""}
