"""Turns text into the keys of the search index."""

import re
import unicodedata
from collections.abc import Iterator
from hashlib import blake2b

# These scripts put no spaces between words, so each character counts as one.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
ACCENTS = re.compile("[\u0300-\u036f]")


def words_in(text: str) -> list[str]:
    """Each once, in order, without case or accents."""
    return list(dict.fromkeys(WORD.findall(ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))))


def keys_of(kind: str, words: list[str]) -> Iterator[int]:
    """Each kind has keys of its own, so that a search for plans never wades through conversations."""
    for word in words:
        yield int.from_bytes(blake2b(f"{kind} {word}".encode(), digest_size=8).digest(), signed=True)
