"""Finds the prices, percentages, clock times and durations in a text, however they are spelled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from planning.checklists.dates import find_dates
from planning.checklists.numbers import Figure, find_numbers
from planning.checklists.spelling import fold

Kind = Literal["price", "percentage", "time", "duration", "bare"]
#: A unit, and an amount of it.
Reading = tuple[str, Decimal]

_CURRENCIES = {
    "eur": r"€|eur|euros?",
    "usd": r"\$|usd|dollars?|bucks",
    "gbp": r"£|gbp|pounds?|pfund",
    "chf": r"chf|francs?|franken",
    "jpy": r"¥|jpy|yen",
    "inr": r"₹|inr|rupees?",
    "cent": r"cents?|pence",
} | {code: code for code in ("aed", "aud", "cad", "sek", "nok", "dkk", "pln", "czk", "sgd", "cny")}
#: The spellings, and how many of which unit they come to, so that two weeks are 14 days.
_DURATIONS = {
    "second": (r"seconds?|sekunden?", "seconds", 1),
    "minute": (r"minutes?|mins?|minuten|minutig\w{0,2}", "seconds", 60),
    "hour": (r"hours?|hrs?|h|stunden?|std|stundig\w{0,2}", "seconds", 3600),
    "day": (r"days?|(?:werk|arbeits|kalender)?tag(?:e[ns]?)?|tagig\w{0,2}", "seconds", 86_400),
    "week": (r"weeks?|wochen?|wochig\w{0,2}", "seconds", 604_800),
    "month": (r"months?|monat(?:e[ns]?|s)?|monatig\w{0,2}", "months", 1),
    "year": (r"years?|jahr(?:e[ns]?)?|jahrig\w{0,2}", "months", 12),
}
_UNITS = _CURRENCIES | {"percent": r"%|percent|per cent|prozent"}
_UNITS |= {name: spelling for name, (spelling, _, _) in _DURATIONS.items()}
_UNIT_AFTER = re.compile(
    r"(?:[.,]-{1,2}|\+|\.)?[ -]{0,3}(?:(?:business|working|calendar|full|more|further|extra"
    r"|additional|us|swiss|weitere[n]?|volle[n]?|schweizer)[ -])?"
    rf"(?:{'|'.join(f'(?P<{name}>{spelling})' for name, spelling in _UNITS.items())})(?![a-z])"
)
_UNIT_BEFORE = re.compile(
    rf"(?:{'|'.join(f'(?P<{name}>{spelling})' for name, spelling in _CURRENCIES.items())}) {{0,3}}\Z"
)
_RANGE = re.compile(r" {0,2}(?:-|\u2013|\u2014|to|and|or|bis|und|oder) {0,2}")
_ONE = re.compile(
    r"\b(?:(?P<half>half an?|eine[rn]? halben?)|(?:within|takes?|for|in|after|about|to) an?|ein(?:e[mnrs]?)?)"
    r"(?= (?!second|tages))"
)
_MERIDIEM = r"[ap]\.?m\b\.?"
_CLOCK = (
    r"(?<![\w:.,])(?P<hour{0}>[0-2]?[0-9])(?:(?P<mark{0}>[:.])(?P<minute{0}>[0-5][0-9])(?::00)?)?(?![0-9])"
)
_CLOCK += rf"(?: ?(?P<tag{{0}}>{_MERIDIEM}(?<!am(?= [0-9]))|uhr\b|o'clock))?"
_TIMES = re.compile(
    r"(?P<lead>\b(?:from|von|open|hours:?|geoffnet) )?"
    + _CLOCK.format(1)
    + r"(?: ?(?:-|\u2013|\u2014|to|until|till|and|bis|und) ?"
    + _CLOCK.format(2).replace(r"(?<![\w:.,])", "")
    + ")?"
)
_GERMAN = re.compile(r"\b(?:der|die|das|ist|sind|und|wir|sie|ich|fur|bitte)\b")
_HOUR_WORD = re.compile(rf" (?:{_MERIDIEM}(?! \w)|pm\b|uhr\b|o'clock)")


@dataclass(frozen=True)
class Quantity:
    kind: Kind
    #: Several where the spelling leaves it open: "1.200", or "5 o'clock".
    readings: frozenset[Reading]
    #: The figure as written, whatever its unit.
    amounts: frozenset[Decimal]


def quantities(text: str) -> list[Quantity]:
    folded = re.sub(r"[*_`]", "", fold(text))
    # In "Zimmer 12 am Markt", "am" is no time of day.
    lines = (line.replace(" am ", " an ") if _GERMAN.search(line) else line for line in folded.split("\n"))
    folded = "\n".join(lines)
    folded = re.sub(r"(?m)^ {0,8}[0-9]{1,2}[.)] ", "", folded)
    folded = re.sub(r"\b(?:noon|midday)\b", "12 pm", re.sub(r"\bmidnight\b", "12 a.m.", folded))
    letters = list(folded)
    for match in find_dates(folded):
        # The day of a date is no bare number that could vouch for a price.
        if match.groupdict().get("year") and not _UNIT_AFTER.match(folded, match.end()):
            letters[slice(*match.span())] = "#" * len(match[0])
    folded = "".join(letters)
    found: list[Quantity] = []
    for match in _TIMES.finditer(folded):
        if times := _times(match, folded):
            found += times
            letters[slice(*match.span())] = "#" * len(match[0])
    folded = "".join(letters)
    return [*found, *_measured(folded), *_single_durations(folded)]


def _times(match: re.Match[str], folded: str) -> list[Quantity]:
    ends = [end for end in "12" if match[f"hour{end}"]]
    explicit = any(match[f"tag{end}"] or match[f"mark{end}"] == ":" for end in ends)
    # "From 9 to 17" is a time unless a unit or another word follows: "from 2 to 4 people".
    closed = not re.match(r" ?(?!on|daily|every|mon|at)[a-z€$£%]|[.,][0-9]", folded[match.end() :][:8])
    if not explicit and not (match["lead"] and len(ends) == 2 and closed):
        return []
    times = []
    for end in ends:
        hour, minute = int(match[f"hour{end}"]), int(match[f"minute{end}"] or 0)
        tag = match[f"tag{end}"] or ""
        if tag.startswith(("a", "p")):
            hours = {hour % 12 + (12 if tag[0] == "p" else 0)}
        elif hour > 12 or "uhr" in match[0] or match[f"hour{end}"][0] == "0":
            hours = {hour % 24}
        elif hour >= 8 and not tag and not (match["tag2"] or "").startswith("p"):
            # Without am or pm, "9:00" is the morning, whereas "5:00" may well be the afternoon.
            hours = {hour}
        else:
            hours = {hour, (hour + 12) % 24}
        readings = frozenset(("clock", Decimal(each * 60 + minute)) for each in hours)
        times.append(Quantity("time", readings, frozenset(() if minute else map(Decimal, hours | {hour}))))
    return times


def _measured(folded: str) -> Iterator[Quantity]:
    figures = list(find_numbers(folded))
    units = [_unit(figure, folded) for figure in figures]
    ranges = [
        at
        for at in range(1, len(figures))
        if _RANGE.fullmatch(folded, figures[at - 1].end, figures[at].start)
    ]
    for at in reversed(ranges):
        units[at - 1] = units[at - 1] or units[at]
    for at in ranges:
        if units[at - 1] in _CURRENCIES:
            units[at] = units[at] or units[at - 1]
    for figure, unit in zip(figures, units, strict=True):
        if unit:
            yield _quantity(unit, figure.readings)
        elif _HOUR_WORD.match(folded, figure.end):
            clock = frozenset(
                ("clock", (hour + half) % 24 * 60)
                for hour in figure.readings
                if hour <= 24
                for half in (0, 12)
            )
            yield Quantity("time", clock, frozenset(figure.readings))
        elif _stands_alone(figure, folded):
            yield Quantity("bare", frozenset(), frozenset(figure.readings))


def _unit(figure: Figure, folded: str) -> str | None:
    before = _UNIT_BEFORE.search(folded, max(0, figure.start - 12), figure.start)
    if before and before[0][0].isalpha() and folded[before.start() - 1 : before.start()].isalpha():
        before = None
    after = _UNIT_AFTER.match(folded, figure.end)
    if after and after[0].startswith(". "):
        after = None
    # In "€300 14 days" the sign is the first number's, and in "300 € 14 days" it is not the second's.
    match = before if before and not (after and before[0].endswith(" ")) else after
    return match.lastgroup if match else None


def _stands_alone(figure: Figure, folded: str) -> bool:
    """Whether it fills a table cell or a field, where the unit is in the header or the label."""
    before, after = folded[max(0, figure.start - 40) : figure.start], folded[figure.end : figure.end + 40]
    opens = re.search(r"(?:^|[|:=\n\[,] *)[\"']?\Z", before.rstrip(" "))
    return bool(opens and re.match(r"[\"']? *(?:$|[|\n;}\])]|[.,](?![0-9]))", after))


def _single_durations(folded: str) -> Iterator[Quantity]:
    for one in _ONE.finditer(folded):
        unit = _UNIT_AFTER.match(folded, one.end())
        if unit and unit.lastgroup in _DURATIONS:
            yield _quantity(unit.lastgroup, (Decimal("0.5" if one["half"] else 1),))


def _quantity(unit: str, amounts: tuple[Decimal, ...]) -> Quantity:
    kind: Kind = "percentage" if unit == "percent" else "price"
    factor = 1
    if unit in _DURATIONS:
        kind, (_, unit, factor) = "duration", _DURATIONS[unit]
    # "1,200" read as 1.2 would vouch for a price of 1.20, and nobody writes those with three decimals.
    amounts = amounts[:1]
    return Quantity(kind, frozenset((unit, amount * factor) for amount in amounts), frozenset(amounts))
