"""Finds and reads the dates in English and German text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from babel.dates import get_month_names

from planning.checklists.doubts import Unclear
from planning.checklists.spelling import fold, known_locale

MONTHS = {
    fold(name).rstrip("."): number
    for locale in ("en", "en_GB", "de", "de_AT")
    for names in (get_month_names("wide", locale=locale), get_month_names("abbreviated", locale=locale))
    for number, name in names.items()
} | {"maerz": 3, "mrz": 3}

_ENGLISH_DAYS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_GERMAN_DAYS = (
    "erste zweite dritte vierte funfte sechste siebte achte neunte zehnte elfte zwolfte dreizehnte "
    "vierzehnte funfzehnte sechzehnte siebzehnte achtzehnte neunzehnte zwanzigste"
)
_ORDINALS = (
    {word: day for day, word in enumerate(_ENGLISH_DAYS.split(), 1)}
    | {f"twenty {word}": day for day, word in enumerate(_ENGLISH_DAYS.split()[:9], 21)}
    | {"thirtieth": 30, "thirty first": 31}
    | {word + end: day for day, word in enumerate(_GERMAN_DAYS.split(), 1) for end in ("", "n", "r")}
)
_OFFSETS = {
    "day after tomorrow": 2,
    "day before yesterday": -2,
    "today": 0,
    "tomorrow": 1,
    "yesterday": -1,
    "heute": 0,
    "morgen": 1,
    "gestern": -1,
    "ubermorgen": 2,
    "uebermorgen": 2,
    "vorgestern": -2,
}

_MONTH = rf"(?P<month>{'|'.join(MONTHS)})(?![a-z])\.?"
_ORDINAL = "|".join(word.replace(" ", "[ -]") for word in sorted(_ORDINALS, key=len, reverse=True))
_DAY = rf"(?:[0-9]{{1,2}}(?:st|nd|rd|th)?(?![0-9])|{_ORDINAL})"
_YEAR = r"(?P<year>[0-9]{4})(?![0-9])"
_SHORT_YEAR = r"'?[0-9]{2}(?![0-9:])"
_GAP = r"[ ,./-]{0,4}"
_OR_DAY = rf"(?P<other>{_DAY})\.? ?(?:-|\u2013|/|to|or|and|bis|oder|und) ?(?:the |zum |am )?"
_BETWEEN = r"(?:[./-] ?| )"
#: The fullest spellings come first, because each one claims the text that it matches.
_SPELLINGS = [
    re.compile(rf"(?<!\w){pattern}")
    for pattern in (
        rf"{_YEAR}(?P<mark>[./-])(?P<month>[0-9]{{1,2}})(?P=mark)(?P<day>[0-9]{{1,2}})(?![0-9])",
        rf"(?:{_OR_DAY})?(?P<first>[0-9]{{1,2}}){_BETWEEN}(?P<second>[0-9]{{1,2}}){_BETWEEN}{_YEAR}",
        rf"(?:{_OR_DAY})?(?P<day>{_DAY}){_GAP}(?:of )?{_MONTH}{_GAP}(?:of |in )?{_YEAR}",
        rf"{_MONTH}{_GAP}(?:the )?(?:{_OR_DAY})?(?P<day>{_DAY}){_GAP}(?:of |in )?{_YEAR}",
        rf"{_YEAR}{_GAP}{_MONTH}{_GAP}(?P<day>{_DAY})",
        rf"(?<!guten )(?<!am )(?<!heute )(?<!gestern )(?P<relative>{'|'.join(_OFFSETS)})\b",
        rf"{_DAY}{_GAP}(?:of )?{_MONTH}(?:{_GAP}{_SHORT_YEAR})?",
        rf"{_MONTH}{_GAP}(?:the |of )?(?:{_YEAR}|{_DAY}(?:{_GAP}{_SHORT_YEAR})?)",
        r"[0-9]{1,2}(?:[./-][0-9]{1,2}[./-][0-9]{2}|/[0-9]{1,4}|\.[0-9]{4}|\.[0-9]{1,2}\.)(?![0-9])",
    )
]
_FRAGMENT = re.compile(rf"\b(?:{_MONTH}|(?:19|20)[0-9]{{2}}\b|[0-9]{{1,2}}(?:st|nd|rd|th|\.[0-9]{{1,2}})\b)")
_SHIFT = re.compile(
    r"\b(?:days?|weeks?|months?|years?|fortnight|tagen?|wochen?|monat(?:en?)?|jahr(?:en?)?) "
    r"(?:from|after|before|ago|nach|vor|today|tomorrow|yesterday)\b|\b(?:heute|morgen|gestern) (?:in|vor) "
    r"\w{1,12} (?:tag|woche|monat|jahr)"
)


def find_dates(text: str) -> Iterator[re.Match[str]]:
    """Everything that is written like a date, even a partial or an impossible one."""
    rest = fold(text)
    for spelling in _SPELLINGS:
        yield from spelling.finditer(rest)
        rest = spelling.sub(lambda match: "#" * len(match[0]), rest)


def shifted_from(folded: str, start: int) -> int:
    """Where a date really begins, if words such as "week from" stand before it."""
    shift = _SHIFT.search(folded, max(0, start - 20), start)
    return shift.start() if shift and shift.end() == start - 1 else start


def read_date(text: str, *, locale: str | None, today: date) -> str:
    found = list(find_dates(text))
    whole = [match for match in found if match.groupdict().keys() & {"day", "first", "relative"}]
    if not whole:
        raise Unclear("incomplete_date" if found or _FRAGMENT.search(fold(text)) else "not_a_date")
    each = [_readings(match.groupdict(), locale, today) for match in whole]
    # "A week from today" names a date, but means another.
    if not all(each) or _SHIFT.search(re.sub("day after tomorrow|day before yesterday", "", fold(text))):
        raise Unclear("not_a_date")
    readings = tuple(dict.fromkeys(day.isoformat() for days in each for day in days))
    if len(readings) > 1:
        raise Unclear("ambiguous_date", readings)
    if len(whole) < len(found):
        raise Unclear("ambiguous_date")
    return readings[0]


def _readings(parts: dict[str, str], locale: str | None, today: date) -> list[date]:
    if "relative" in parts:
        return [today + timedelta(days=_OFFSETS[parts["relative"]])]
    year = int(parts["year"])
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        days = _existing(year, (second, first), (first, second))
        if len(days) == 2 and (day_first := _day_comes_first(locale)) is not None:
            days = [days[0 if day_first else 1]]
    else:
        days = _existing(year, (MONTHS.get(parts["month"]) or int(parts["month"]), _day(parts["day"])))
    if days and parts.get("other"):
        return _existing(year, (days[0].month, _day(parts["other"]))) + days
    return days


def _day(text: str) -> int:
    return _ORDINALS.get(text.replace("-", " ")) or int(text.rstrip("stndrh"))


def _existing(year: int, *months_and_days: tuple[int, int]) -> list[date]:
    days = []
    for month, day in months_and_days:
        with suppress(ValueError):
            days.append(date(year, month, day))
    return days if year >= 1000 else []


def _day_comes_first(locale: str | None) -> bool | None:
    known = known_locale(locale)
    if known is None or (known.language == "en" and not known.territory):
        return None
    pattern: str = known.date_formats["short"].pattern
    return None if pattern.startswith("y") else pattern.find("d") < pattern.find("M")
