"""The encoding of text that does not declare one."""

import codecs

# Unicode, and the code pages in which Windows saves. Rarer ones would only win by chance.
_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030"),
)


def guess_encoding(data: bytes) -> str:
    """The name of a Python codec. chardet is shown the words, which a table's digits would drown.

    >>> guess_encoding("town;size\\nKöln;1.08\\nDüsseldorf;0.63".encode("utf-16"))
    'utf-16'
    """
    import chardet

    words = data.translate(None, b"0123456789.")
    found = chardet.detect(words, max_bytes=len(words) or 1, include_encodings=_CANDIDATES)
    return codecs.lookup(found["encoding"] or "ascii").name.replace("ascii", "utf-8")


def guess_in_words(encoding: str, name: str) -> str:
    return (
        f"{name} declares no encoding, and was read as {encoding}. "
        "If its text looks wrong, give another with --encoding."
    )
