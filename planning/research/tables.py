"""Settles the pandas call that loads a table, tries it, and puts the result into words."""

import re
import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from planning.research.columns import Spelling, find_spelling
from planning.research.layout import Layout, Row

MAX_ROWS = 5000
MAX_COLUMNS = 2000
MAX_CELLS = 200_000
MAX_PARSING_CHARACTERS = 400
DATE_NAME = re.compile(r"(?<![a-z])(?:date|day)(?![a-z])|datum", re.IGNORECASE)
#: The years 1954 to 2064, as spreadsheets count days.
SERIAL_DAYS = (20_000, 60_000)
KINDS = {"i": "int", "u": "int", "f": "float", "b": "bool", "M": "date"}
NULLABLE = {"dtype_backend": "numpy_nullable"}

Options = dict[str, Any]


@dataclass(frozen=True)
class Table:
    """`frame` is what `code` gives for the part of the file that was looked at."""

    frame: pd.DataFrame
    code: str
    rows: str
    doubts: dict[Hashable, str]
    notes: list[str]


def settle(
    call: str,
    load: Callable[..., pd.DataFrame],
    options: Options,
    rows: Sequence[Row],
    layout: Layout,
    *,
    estimate: int | None,
) -> Table:
    """`call` opens the line of code, and `load` runs it. `estimate` counts the rows of a sampled file."""
    options = options | _placing(rows, layout)
    notes = [] if layout.has_header else ["No header row."]
    is_csv = call.startswith("pd.read_csv")
    with warnings.catch_warnings(action="ignore"):
        if layout.end < len(rows):
            # read_csv does not count the empty lines that it skips, and read_excel does.
            body = range(layout.start + layout.has_header, layout.end)
            kept = [index for index in body if index not in layout.extra_headers]
            options["nrows"] = sum(not is_csv or len(rows[index]) > 1 or any(rows[index]) for index in kept)
            notes.append(f"The closing row {next(filter(None, rows[layout.end]))[:30]!r} is left out.")
        raw = load(**options, dtype=object)
        spelling = _spelling(raw, points_are_usual=is_csv and options.get("sep") != ";")
        parsing = _parsing(spelling)
        if is_csv and not spelling.style.thousands.isascii():
            # The C parser takes only marks of one byte.
            parsing["engine"] = "python"
        if len(repr(parsing)) > MAX_PARSING_CHARACTERS:
            parsing = {"dtype": "str"}
            notes.append("Too many columns need care, so all load as text.")
        options |= parsing
        frame = load(**options)
        if gapped := frame.isna().all(axis=1).any():
            # With pandas' usual types, one blank row turns a column of integers into floats.
            nullable = load(**options, **NULLABLE)
            if _kinds(nullable) != _kinds(frame):
                frame, options = nullable, options | NULLABLE
    code = ", ".join([call, *(f"{key}={value!r}" for key, value in options.items())]) + ")"
    if gapped:
        frame, code = frame.dropna(how="all"), f"{code}.dropna(how='all')"
    doubts = spelling.doubts
    names = [name for name in frame if isinstance(name, str)]
    stripped = {name.strip() for name in names}
    if len(stripped) == len(frame.columns) and stripped != set(names):
        frame, code = frame.rename(columns=str.strip), f"{code}.rename(columns=str.strip)"
        doubts = {str(name).strip(): doubt for name, doubt in doubts.items()}
    if estimate is None:
        return Table(frame, code, f"{len(frame):,} rows", doubts, notes)
    notes.append(f"Types are from the first {len(frame):,} rows.")
    return Table(frame, code, f"about {round(estimate, 2 - len(str(estimate))):,} rows", doubts, notes)


def describe(title: str, table: Table, room: int) -> str:
    """Gives up sample values, and then columns, to fit into `room` characters."""
    count = len(table.frame.columns)
    opening = " ".join([f"{title}: {table.rows}, {count} columns.", *table.notes])
    opening += f"\nLoad: {table.code}\nColumns: "
    room = max(room - len(opening), 150)
    for samples in (3, 2, 1, 0):
        parts = [_column(table, name, samples) for name in table.frame.columns[:100]]
        if len("; ".join(parts)) <= room:
            return opening + "; ".join(parts)
    while parts and len("; ".join(parts)) > room - 16:
        parts.pop()
    return opening + "; ".join([*parts, f"and {count - len(parts)} more"])


def _kinds(frame: pd.DataFrame) -> list[str]:
    return [each.kind for each in frame.dtypes]


def _placing(rows: Sequence[Row], layout: Layout) -> Options:
    options: Options = {}
    if layout.extra_headers:
        options["skiprows"] = [*range(layout.start), *layout.extra_headers]
    elif layout.start:
        options["skiprows"] = layout.start
    if not layout.has_header:
        options["header"] = None
    if len(layout.columns) < max(map(len, rows[layout.start : layout.end])):
        options["usecols"] = layout.columns
    return options


def _spelling(raw: pd.DataFrame, *, points_are_usual: bool) -> Spelling:
    columns = {
        name: [cell for cell in column.dropna().unique() if isinstance(cell, str) and cell.strip()]
        for name, column in raw.items()
    }
    return find_spelling(columns, points_are_usual=points_are_usual)


def _parsing(spelling: Spelling) -> Options:
    forms = set(spelling.dates.values())
    options = {
        "decimal": spelling.style.decimal.strip("."),
        "thousands": spelling.style.thousands,
        "na_values": spelling.missing,
        "dtype": dict.fromkeys(spelling.text, "str"),
        "parse_dates": list(spelling.dates),
        "date_format": forms.pop() if len(forms) == 1 else spelling.dates,
    }
    return {key: value for key, value in options.items() if value}


def _column(table: Table, name: Hashable, samples: int) -> str:
    column = table.frame[name]
    present = column.dropna()
    kind = KINDS.get(column.dtype.kind, "text") if len(present) else "empty"
    words = f"{name!r} {kind}"
    if samples and len(present):
        words += " " + ", ".join(_sample(value) for value in present.drop_duplicates().head(samples))
    remarks = [table.doubts[name]] if name in table.doubts else []
    if kind in ("int", "float") and DATE_NAME.search(str(name)) and present.between(*SERIAL_DAYS).all():
        remarks.append("perhaps days since 1899-12-30")
    if 0 < len(present) < len(column):
        remarks.append(f"{len(column) - len(present)} missing")
    return f"{words} ({', '.join(remarks)})" if remarks else words


def _sample(value: object) -> str:
    if isinstance(value, str):
        return repr(value if len(value) <= 24 else value[:23] + "…")
    return f"{value:.10g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
