"""Finds and reads the numbers in English and German text, in digits or in words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from babel.numbers import get_decimal_symbol

from planning.checklists.doubts import Unclear
from planning.checklists.spelling import fold, known_locale, plain, vocabulary, words

LIMIT = 10**15

_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    "null eins zwei drei vier funf sechs sieben acht neun zehn elf zwolf dreizehn vierzehn funfzehn sechzehn "
    "siebzehn achtzehn neunzehn",
)
_TENS = (
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "zwanzig dreissig vierzig funfzig sechzig siebzig achtzig neunzig",
)
_SMALL = (
    {word: value for line in _COUNTING for value, word in enumerate(line.split())}
    | {word: 10 * value for line in _TENS for value, word in enumerate(line.split(), 2)}
    | {"ein": 1, "eine": 1}
)
_SCALES = {
    word: scale
    for scale, line in {
        12: "dozen dutzend",
        100: "hundred hundert",
        10**3: "thousand tausend",
        10**6: "million millionen",
        10**9: "billion milliarde milliarden",
        10**12: "trillion billionen",
    }.items()
    for word in line.split()
}
_SUFFIXES = _SCALES | {"k": 10**3, "tsd": 10**3, "grand": 10**3, "bn": 10**9, "mrd": 10**9}
_SUFFIXES |= dict.fromkeys(("mio", "mn", "mil", "mill", "millions"), 10**6)
_PART = re.compile("|".join(sorted([*_SMALL, *_SCALES, "und"], key=len, reverse=True)))
_TOKEN = re.compile(
    r"(?P<digits>(?:(?<![\w.,])[.,])?[0-9]+(?:[.,'][0-9]+| [0-9]{3}(?![0-9]))*)"
    rf"(?: ?(?P<suffix>{'|'.join(_SUFFIXES)})\b)?|[^\W\d_]+"
)
_JOINT = re.compile(r"[ -]| (?:and|und) ")
_GROUPED = re.compile(
    r"[1-9][0-9]{0,2}(?:([., '])[0-9]{3})(?:\1[0-9]{3})*|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
)
_CURRENCY = r"(?:[€$£¥]|eur|usd|gbp|chf)"
_MINUS = re.compile(rf"(?:(?<![\w-])[-\u2013]|^- |\bminus |\bnegative )(?:{_CURRENCY} ?)?$|{_CURRENCY}-$")
_GLUED = re.compile(rf"(?<![a-z])(?!{_CURRENCY}-?$)[a-z]+-?$")
_BOUND = re.compile(r"\b(?:than|over|under|above|below|mehr als|weniger als|uber|unter|not|nicht) \W{0,2}$")
_JUST_ONE = re.compile(r"(?:nur )?ein(?:e[nr]?)?(?: (?!frage|moment|augenblick|sekunde)\w+)?")
_INEXACT = vocabulary(
    "half halb halbe halben halbes einhalb quarter quarters viertel third thirds drittel few several couple "
    "paar mehrere einige bisschen wenig menge hundreds thousands dozens point komma lakh crore squared"
)
_MONEY = re.compile(r"(?:[€$£]|eur|usd|gbp|chf) ?#|# ?(?:[€$£]|(?:euros?|eur|dollars?|usd|gbp|chf)\b)")


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    #: Empty if it is malformed, and two for "1,234" where no locale says what the comma means.
    readings: tuple[Decimal, ...]


def find_numbers(text: str, locale: str | None = None) -> Iterator[Figure]:
    folded = fold(text)
    run: list[str] = []
    start = end = 0
    for token in _TOKEN.finditer(folded):
        parts = [] if token["digits"] else _parts(token[0])
        if run and parts and _JOINT.fullmatch(folded, end, token.start()):
            run += [*folded[end : token.start()].replace("-", "").split(), *parts]
            end = token.end()
            continue
        if token[0] in ("and", "und"):
            continue
        yield from _spelled(run, start, end)
        run, start, end = parts, token.start(), token.end()
        if token["digits"]:
            scale = _SUFFIXES.get(token["suffix"], 1)
            values = _numeral(token["digits"], locale)
            # Nobody writes 25 as "25,000", and money has no third decimal.
            money = _MONEY.search(folded[max(0, start - 4) : start] + "#" + folded[end : end + 9])
            if len(values) > 1 and scale == 1 and (money or token["digits"].endswith("000")):
                values = values[:1]
            yield Figure(start, end, tuple(value * scale for value in values))
    yield from _spelled(run, start, end)


def read_number(text: str, *, locale: str | None) -> int | float:
    folded, said = fold(text).strip(), words(text)
    figures = list(find_numbers(folded, locale))
    if not figures and _JUST_ONE.fullmatch(" ".join(said)):
        figures = [Figure(0, 0, (Decimal(1),))]
    fraction = re.search(r"[0-9] ?[/\u2044^] ?[0-9]|[0-9]e[+-]?[0-9]|[¼-¾\u2150-\u215e]|[0-9][²³]", folded)
    each = [_in_context(figure, folded) for figure in figures]
    if not each or not all(each) or fraction or _INEXACT.intersection(said):
        raise Unclear("not_a_number")
    values = dict.fromkeys(value for readings in each for value in readings)
    if any(abs(value) > LIMIT for value in values):
        raise Unclear("not_a_number")
    readings = tuple(int(value) if value == int(value) else float(value) for value in values)
    if len(readings) > 1:
        raise Unclear("ambiguous_number", readings)
    if len(figures) > 1 or _BOUND.search(folded[: figures[0].start][-20:]):
        raise Unclear("ambiguous_number")
    return readings[0]


def _in_context(figure: Figure, folded: str) -> tuple[Decimal, ...]:
    before, after = folded[max(0, figure.start - 20) : figure.start], folded[figure.end : figure.end + 3]
    if _GLUED.search(before):
        return ()
    readings = figure.readings
    if re.match(r" ?m\b", after):
        # Metres, unless it is money.
        millions = tuple(value * 10**6 for value in readings)
        readings = (
            millions if re.search(_CURRENCY, before + folded[figure.end :][:7]) else readings + millions
        )
    return tuple(-value for value in readings) if _MINUS.search(before) else readings


def _numeral(digits: str, locale: str | None) -> list[Decimal]:
    if len(digits) > 40:
        return []
    by_mark = {}
    for mark in ".,":
        whole, _, fraction = digits.partition(mark)
        grouped = not whole or whole.isdigit() or _GROUPED.fullmatch(whole)
        if grouped and (not fraction or fraction.isdigit()):
            by_mark[mark] = Decimal(f"{re.sub('[^0-9]', '', whole)}.{fraction}")
    known = known_locale(locale)
    if known and (mark := get_decimal_symbol(known)) in by_mark:
        return [by_mark[mark]]
    return sorted(set(by_mark.values()), reverse=True)


def _parts(word: str) -> list[str]:
    """German writes a whole number as one word."""
    word = plain(word).replace("fuenf", "funf").replace("zwoelf", "zwolf")
    parts = _PART.findall(word)
    return parts if "".join(parts) == word and "und" not in (*parts[:1], *parts[-1:]) else []


def _spelled(run: list[str], start: int, end: int) -> Iterator[Figure]:
    # On its own, "ein" is nearly always the article.
    if run and run not in (["ein"], ["eine"]):
        value = _sum(run) if len(run) < 40 else None
        yield Figure(start, end, () if value is None else (Decimal(value),))


def _sum(run: list[str]) -> int | None:
    if scales := [word for word in run if word in _SCALES]:
        largest = max(scales, key=_SCALES.__getitem__)
        at, scale = run.index(largest), _SCALES[largest]
        head, tail = run[:at], run[at + 1 :]
        tail = tail[1:] if tail[:1] in (["and"], ["und"]) else tail
        times, rest = _sum(head) if head else 1, _sum(tail) if tail else 0
        return None if times is None or rest is None or rest >= scale else times * scale + rest
    match [_SMALL.get(word, word) for word in run]:
        case [int(value)]:
            return value
        case [int(tens), int(ones)] | [int(ones), "und", int(tens)] if tens >= 20 and 0 < ones < 10:
            return tens + ones
    return None
