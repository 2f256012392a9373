"""Reads CSV and TSV files in whatever encoding and with whatever separator they were saved."""

import csv
import re
from collections import Counter
from contextlib import suppress
from io import StringIO
from itertools import islice
from json import detect_encoding
from typing import Any

import pandas as pd

from planning.research.layout import find_layout
from planning.research.tables import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Options, Table, settle

SAMPLE_CHARACTERS = 2_000_000
# Commas come last, since they also turn up inside numbers and prose.
SEPARATORS = "\t;|,"
ONE_COLUMN_OF_NUMBERS = re.compile(r"[^\t;|,\r\n]++(?=[^,]*,)(?:[\r\n]++-?[\d.]*+(?:,\d*+)?+)++")


def decode(content: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    # Statistical detectors take a short Western file for Cyrillic or Japanese, so none is used.
    for encoding in (detect_encoding(content), "cp1252"):
        with suppress(UnicodeDecodeError):
            if "\x00" in (text := content.decode(encoding)):
                raise ValueError("it holds NUL bytes, so it is not text. Save it as CSV UTF-8")
            return text, encoding
    raise ValueError("it is not text in Unicode or Windows-1252. Save it as CSV UTF-8")


def read(path: str, content: bytes) -> Table:
    text, encoding = decode(content)
    head = text[:SAMPLE_CHARACTERS]
    declared = re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head, re.IGNORECASE)
    separator = declared[1] if declared else _separator(head)
    rows, length = _records(head, separator)
    complete = length == len(text)
    if declared:
        rows[0] = []
    options: Options = {} if separator == "," else {"sep": separator}
    if encoding != "utf-8":
        options["encoding"] = encoding
    if _is_padded(head, separator):
        options["skipinitialspace"] = True

    def load(**chosen: Any) -> pd.DataFrame:
        frame: pd.DataFrame = pd.read_csv(StringIO(head[:length], newline=""), **chosen)
        return frame

    layout = find_layout(rows, complete=complete)
    for number, row in enumerate(rows[layout.start : layout.end], layout.start + 1):
        if any(row[len(rows[layout.start]) :]):
            raise ValueError(
                f"row {number} has {len(row)} values, but the table has {len(rows[layout.start])} columns. "
                f"Put quotes around values that hold {separator!r}"
            )
    estimate = None if complete else len(rows) * len(text) // length
    table = settle(f"pd.read_csv({path!r}", load, options, rows, layout, estimate=estimate)
    if encoding == "cp1252":
        table.notes.append("Not Unicode, so the encoding is assumed.")
    return table


def _separator(head: str) -> str:
    def agreement(separator: str) -> int:
        reader = csv.reader(StringIO(head[:100_000], newline=""), delimiter=separator, skipinitialspace=True)
        widths = Counter(len(row) for row in islice(reader, 200) if row)
        return max((count for width, count in widths.items() if width > 1), default=0)

    if ONE_COLUMN_OF_NUMBERS.fullmatch(head[:100_000]):
        return ";"
    best = max(SEPARATORS, key=agreement)
    return best if agreement(best) else ","


def _is_padded(head: str, separator: str) -> bool:
    rows = islice(csv.reader(StringIO(head[:100_000], newline=""), delimiter=separator), 200)
    return any(cell.startswith(" ") for row in rows for cell in row[1:])


def _records(head: str, separator: str) -> tuple[list[list[str]], int]:
    """The first rows, and how many characters they take."""
    stream = StringIO(head, newline="")
    rows: list[list[str]] = []
    length = width = 0
    for row in islice(csv.reader(stream, delimiter=separator, skipinitialspace=True), MAX_ROWS):
        width = max(width, len(row))
        if width > MAX_COLUMNS:
            raise ValueError(f"it has more than {MAX_COLUMNS:,} columns")
        if stream.tell() == SAMPLE_CHARACTERS or len(rows) * width > MAX_CELLS:
            break
        rows.append([cell.strip() for cell in row])
        length = stream.tell()
    return rows, length
