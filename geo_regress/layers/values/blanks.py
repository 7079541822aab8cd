"""Text that stands for a missing value."""

import pandas as pd

BLANKS = {"", "n/a", "#n/a", "null", "<null>", "#null!", "#div/0!", "#value!", "#num!", "#ref!"}
"""Missing in any field."""
BLANKS_AMONG_NUMBERS = {
    *("na", "n.a.", "nan", "none", "nil"),
    *("-", "--", "–", "—", ".", "..", "...", "…", "?", ":"),
}
"""Among words, these could be a category: NA is Namibia."""
_FLAGS = r"(?: +[bcdefnprsuz]{1,3}| *\([bcdefnprsuz]{1,3}\))$"
FLAGGED = f"[0-9]{_FLAGS}"
"""The end of a number, and Eurostat's flags after it, such as u for unreliable."""


def without_flags(texts: pd.Series) -> pd.Series:
    return texts.str.replace(f"([0-9]){_FLAGS}", r"\1", regex=True)


def is_blank(values: pd.Series) -> pd.Series:
    """Where a field that should hold numbers has none, on purpose."""
    texts = values.astype("str").str.strip()
    return texts.str.lower().isin(BLANKS | BLANKS_AMONG_NUMBERS) | texts.str.match(f":{_FLAGS}")
