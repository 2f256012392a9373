"""Reads, shows and compares the values of checklist items."""

import re
from datetime import date

from babel import Locale
from babel.dates import format_date
from babel.numbers import format_decimal, get_decimal_symbol, get_group_symbol

from planning.checklists.choices import read_choice
from planning.checklists.dates import read_date
from planning.checklists.doubts import Unclear
from planning.checklists.items import Item, Value
from planning.checklists.numbers import read_number
from planning.checklists.phrases import FILLER, NEGATIONS
from planning.checklists.spelling import known_locale, plain, without_umlauts, words

_ADDRESS = re.compile(r"[\w%+'-]+(?:\.[\w%+'-]+)*@(?:[^\W_][\w-]{0,62}(?<!-)\.)+[^\W\d_]{2,63}")


def read_value(item: Item, text: str, *, locale: str | None, today: date) -> Value:
    """The value in a form field or in a few quoted words. Raises `Unclear` rather than guess."""
    text = text.strip()
    if not text:
        raise Unclear("empty")
    match item.type:
        case "date":
            return read_date(text, locale=locale, today=today)
        case "number":
            return read_number(text, locale=locale)
        case "email":
            return _read_email(text)
        case "choice":
            return read_choice(text, item.options)
        case "text" | "file":
            return text


def shown(item: Item, value: Value, locale: str | None) -> str:
    known = known_locale(locale)
    if item.type == "date":
        # Bare "en" would be American to Babel; most of the world's English puts the day first.
        if known is None or known == Locale("en"):
            known = Locale("en", "GB")
        return format_date(date.fromisoformat(str(value)), "long", locale=known)
    if item.type == "number" and not isinstance(value, str):
        if known:
            # Babel takes the Swiss apostrophes in 1'000'000 for quoting and drops them, so they go in last.
            marks = {ord(","): get_group_symbol(known), ord("."): get_decimal_symbol(known)}
            pattern = known.decimal_formats[None]
            return format_decimal(value, pattern, locale="en", decimal_quantization=False).translate(marks)
        # Without a locale nobody could tell whether "1,234" or "1.234" is above a thousand.
        digits = format_decimal(value, locale="en", decimal_quantization=False, group_separator=False)
        return digits + "0" if re.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}", digits) else digits
    return str(value)


def same(item: Item, a: Value, b: Value) -> bool:
    """Whether a person would call these the same answer."""
    if item.type == "email":
        return str(a).casefold() == str(b).casefold()
    if item.type != "text" or a == b:
        return a == b
    return any(_same_words(words(spell(str(a))), words(spell(str(b)))) for spell in (plain, without_umlauts))


def _same_words(a: list[str], b: list[str]) -> bool:
    if not a or not b:
        return False
    if "".join(a) == "".join(b):
        return True
    shorter, longer = sorted((a, b), key=len)
    extra = set(longer) - set(shorter)
    if extra & NEGATIONS or set(shorter) <= FILLER:
        return False
    # "AB 12" and "AB 12 3" are two references, whereas "Fern Road" and "12 Fern Road" are one address.
    if _has_digit(" ".join(shorter)) and any(map(_has_digit, extra)) and all(map(_is_code, longer)):
        return False
    remaining = iter(longer)
    return all(word in remaining for word in shorter if word in longer or word not in ("the", "der", "die"))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _is_code(word: str) -> bool:
    return len(word) <= 3 or _has_digit(word)


def _read_email(text: str) -> str:
    tokens = [token.strip(".'*") for token in re.split(r"[\s,;:<>()\[\]\"“”„!?`]", text) if "@" in token]
    addresses = tuple({token.casefold(): token for token in tokens}.values())
    if not all(len(address) <= 254 and _ADDRESS.fullmatch(address) for address in addresses):
        raise Unclear("not_an_email")
    if len(addresses) != 1:
        raise Unclear("not_an_email", addresses)
    return addresses[0]
