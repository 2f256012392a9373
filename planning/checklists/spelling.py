"""Irons out case, accents and the spelling of locales."""

import re
import unicodedata
from functools import lru_cache

from babel import Locale, UnknownLocaleError

_MARKS = dict.fromkeys("\u2018\u2019\u02bc`\u00b4", "'") | dict.fromkeys("\u2010\u2011\u2212", "-")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")


@lru_cache(maxsize=4096)
def _folded(character: str) -> str:
    if character.isspace():
        return "\n" if character == "\n" else " "
    return _MARKS.get(character) or unicodedata.normalize("NFD", character)[0].lower()[0]


def fold(text: str) -> str:
    """Lower case without accents, character for character, so that positions hold in the original."""
    return "".join(map(_folded, text))


def plain(text: str) -> str:
    """For comparing rather than locating: "ß" and separately typed accents change the length."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return fold("".join(letter for letter in letters if not unicodedata.combining(letter)))


def without_umlauts(text: str) -> str:
    return plain(unicodedata.normalize("NFC", text).lower().translate(_UMLAUTS))


def words(text: str) -> list[str]:
    return WORD.findall(plain(text))


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(words(text))


@lru_cache(maxsize=256)
def known_locale(locale: str | None) -> Locale | None:
    """The closest locale that Babel has: "de-XX" is still German."""
    parts = re.split(r"[-_.@]", locale or "")[:3]
    for length in range(len(parts), 0, -1):
        if all(part.isascii() and part.isalnum() for part in parts[:length]):
            try:
                found = Locale.parse("_".join(parts[:length]))
            except (ValueError, UnknownLocaleError):
                continue
            # Babel guesses a language for "und", and a country for a region that it lacks.
            if found.language == parts[0].lower() and (found.territory or "") in ("", *map(str.upper, parts)):
                return found
    return None
