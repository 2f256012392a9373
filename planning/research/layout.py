"""Finds the table among the title rows, blank rows and totals that people put around it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

Row = Sequence[str]

FIGURE = re.compile(r"[-+]?\d[\d.,:/ -]*")
YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d){0,2}(?: 00:00:00)?")
UNIT = re.compile(r"[-$€£¥%]?|[(\[].{1,12}[)\]]|°[CF]|[kmc]?[gm]|EUR|USD|GBP")
TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?|summe:?|gesamt:?|totaal:?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    start: int
    has_header: bool
    columns: range
    end: int
    extra_headers: list[int]


def find_layout(rows: Sequence[Row], *, complete: bool) -> Layout:
    """`rows` hold stripped text. A footer is looked for only if they are the `complete` file."""
    filled = {index: count for index, row in enumerate(rows) if (count := sum(map(bool, row)))}
    if not filled:
        raise ValueError("it holds no values")
    counts = Counter(filled.values())
    usual = max(counts, key=lambda count: (counts[count] * count, count))
    start = _start(rows, filled, usual)
    body = [index for index in filled if index > start]
    has_header = _is_header(rows[start], [rows[index] for index in body[:50]])
    end = _end(rows, body, filled) if complete else len(rows)
    used = {place for row in rows[start:end] for place, cell in enumerate(row) if cell}
    repeated = [index for index in body if has_header and index < end and rows[index] == rows[start]]
    if len(body) > 1 and not _figures(rows[body[0]]) and all(map(UNIT.fullmatch, rows[body[0]])):
        repeated = sorted({body[0], *repeated}) if _figures(rows[body[1]]) else repeated
    return Layout(start, has_header, range(min(used), max(used) + 1), end, repeated)


def _start(rows: Sequence[Row], filled: dict[int, int], usual: int) -> int:
    first = next(index for index, count in filled.items() if count >= usual)
    above = first - 1
    if above in filled:
        # A header may leave some columns unnamed, as pandas does with its index.
        unnamed_index = not rows[above][0] and filled[above] == usual - 1
        most_named = filled[above] * 2 > usual
        heads_figures = _figures(rows[first]) > _figures(rows[above])
        if unnamed_index + most_named + heads_figures >= 2:
            return above
    return first


def _figures(row: Row) -> set[int]:
    return {place for place, cell in enumerate(row) if FIGURE.fullmatch(cell)}


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    figures = _figures(row)
    if not figures or not below:
        return True
    if any(row[place] for place in set.intersection(*map(_figures, below)) - figures if place < len(row)):
        return True
    periods = [row[place] for place in sorted(figures)]
    return len(periods) > 1 and all(map(YEAR.fullmatch, periods))


def _end(rows: Sequence[Row], body: list[int], filled: dict[int, int]) -> int:
    end = len(rows)
    for position in reversed(range(max(1, len(body) - 5), len(body))):
        index = body[position]
        label = next(filter(None, rows[index]))
        above = body[:position]
        if TOTAL.fullmatch(label) and not any(label in rows[each] for each in above):
            return index
        if label == "```":
            return index
        if filled[index] > 1:
            break
        # A lone value straight under the table is a row with gaps; a note stands apart.
        if index - above[-1] > 1 and filled[above[-1]] > 1 and not FIGURE.fullmatch(label):
            end = index
    return end
