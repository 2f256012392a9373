"""Works out how a table's numbers and dates are spelled, and which spellings could mean two things."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

Columns = Mapping[Hashable, Sequence[str]]

PLACEHOLDERS = {"-", "--", "\u2013", "\u2014", "?", ".", "n.a.", "N.A.", "#DIV/0!", "#VALUE!", "#REF!"}
CODE = re.compile(r"0\d+|\d{19,}")
DRESSED = re.compile(r"[-+(\u2212]?[$€£¥]?\s?-?\d[\d.,'\u2019\s]*(?:[$€£¥%)-]|[A-Za-z]{1,3})?")
DATE = re.compile(r"\d{1,4}[-/. ]+(?:\d\d?|[A-Za-z]{3,9})[-/. ]+\d{1,4}\b.*|[A-Za-z]{3,9} \d\d?, \d{4}.*")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[-+]\d\d:?\d\d)?)?")
DAYS = [
    *(
        mark.join(order)
        for mark in "/.-"
        for order in (
            ("%Y", "%m", "%d"),
            *((*two, year) for year in ("%Y", "%y") for two in (("%d", "%m"), ("%m", "%d"))),
        )
    ),
    *("%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
]
DATE_FORMATS = [
    day + time for day in DAYS for time in ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
]


@dataclass(frozen=True)
class Style:
    decimal: str
    thousands: str = ""

    def fits(self, values: Sequence[str]) -> bool:
        point = re.escape(self.decimal)
        grouped = rf"|[1-9]\d{{0,2}}(?:{re.escape(self.thousands)}\d{{3}})+" if self.thousands else ""
        number = re.compile(
            rf"[-+]?(?:(?:\d+{grouped})(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?|-?inf", re.ASCII
        )
        return all(map(number.fullmatch, values))


#: French spreadsheets group digits with no-break spaces, and Swiss ones with a typographic apostrophe.
GROUPS = ",. '\xa0\u202f\u2019"
STYLES = [Style(point, group) for group in ("", *GROUPS) for point in ".," if point != group]


@dataclass
class Spelling:
    """Columns in `text` must not be parsed. Those in `doubts` carry a warning for the planner."""

    style: Style = STYLES[0]
    text: list[Hashable] = field(default_factory=list)
    dates: dict[Hashable, str] = field(default_factory=dict)
    missing: dict[Hashable, list[str]] = field(default_factory=dict)
    doubts: dict[Hashable, str] = field(default_factory=dict)


def find_spelling(columns: Columns, *, points_are_usual: bool) -> Spelling:
    """`columns` hold each column's distinct values as text."""
    spelling = Spelling()
    numbers: dict[Hashable, list[Style]] = {}
    for name, cells in columns.items():
        values = [cell.strip() for cell in cells if cell not in PLACEHOLDERS]
        if not values:
            # In a workbook these are all the text that a column of true numbers holds.
            spelling.missing |= {name: sorted(set(cells))} if cells else {}
            continue
        if any(map(CODE.fullmatch, values)) and all(value.isdigit() for value in values):
            spelling.text.append(name)
        elif styles := [style for style in STYLES if style.fits(values)]:
            numbers[name] = styles
        elif all(map(DATE.fullmatch, values)):
            _spell_dates(spelling, name, values)
        else:
            _leave_text(spelling, name, values)
            if any(cell != cell.strip() for cell in cells):
                spelling.doubts.setdefault(name, "strip stray spaces")
        if (name in numbers or name in spelling.dates) and len(values) < len(cells):
            spelling.missing[name] = sorted(PLACEHOLDERS.intersection(cells))
    _spell_numbers(spelling, numbers, points_are_usual)
    return spelling


def _leave_text(spelling: Spelling, name: Hashable, values: Sequence[str]) -> None:
    odd = [value for value in values if not DRESSED.fullmatch(value)]
    if not odd:
        spelling.text.append(name)
        spelling.doubts[name] = "clean before calculating"
    elif len(odd) * 4 <= len(values):
        spelling.doubts[name] = f"numbers mixed with {odd[0][:20]!r}"


def _spell_numbers(spelling: Spelling, numbers: dict[Hashable, list[Style]], points_are_usual: bool) -> None:
    marks = {name: {style.decimal for style in styles} for name, styles in numbers.items()}
    proven = {mark for found in marks.values() if len(found) == 1 for mark in found}
    candidates = [style for style in STYLES if style.decimal in (proven or ".")]
    spelling.style = max(candidates, key=lambda style: sum(style in each for each in numbers.values()))
    for name, styles in numbers.items():
        if len(styles) == len(STYLES):
            continue
        settled = len(marks[name]) == 1 or len(proven) == 1 or (points_are_usual and STYLES[0] in styles)
        if not settled:
            spelling.doubts[name] = "ambiguous: decimal or thousands mark"
        elif spelling.style not in styles:
            spelling.doubts[name] = "clean before calculating"
        else:
            continue
        spelling.text.append(name)
    parsed = [styles for name, styles in numbers.items() if name not in spelling.text]
    spelling.style = next(style for style in STYLES if all(style in styles for styles in parsed))


def _spell_dates(spelling: Spelling, name: Hashable, values: Sequence[str]) -> None:
    iso = [ISO_DATE.fullmatch(value) for value in values]
    if all(iso) and len({found[1] for found in iso if found}) == 1:
        spelling.dates[name] = "ISO8601"
        return
    readings = {}
    for form in DATE_FORMATS:
        try:
            readings[tuple(datetime.strptime(value, form).replace(tzinfo=UTC) for value in values)] = form
        except ValueError:
            continue
    if len(readings) == 1:
        (spelling.dates[name],) = readings.values()
        return
    spelling.text.append(name)
    spelling.doubts[name] = "ambiguous dates: day or month first" if readings else "not in one date format"
