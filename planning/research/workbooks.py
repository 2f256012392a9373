"""Describes the sheets of an Excel workbook, unpacking only a bounded part of it."""

import re
import warnings
from functools import partial
from io import BytesIO
from typing import Any, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pandas as pd
from openpyxl import load_workbook
from openpyxl.worksheet._read_only import ReadOnlyWorksheet

from planning.research import tables
from planning.research.layout import find_layout

MAX_SHEETS = 3
MAX_PARTS = 2000
SHEET_BYTES = 500_000
PART_BYTES = 2_000_000
TOTAL_BYTES = 16_000_000
TOO_LARGE = "it unpacks to more than can be looked into. Save the sheet you need as CSV"
NEEDED = re.compile(
    r"\[Content_Types\]\.xml|xl/(?:_rels/|worksheets/|chartsheets/(?:_rels/)?)?[^/]+\.(?:xml|rels)"
)


def describe(path: str, content: bytes, room: int) -> str:
    sample, growth = _sample(content)
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(sample, read_only=True, data_only=True, keep_links=False)
        with pd.ExcelFile(cast(Any, book), engine="openpyxl") as file:
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            found = {
                sheet.title: table
                for sheet in sheets[:MAX_SHEETS]
                if (table := _read(path, file, cast(ReadOnlyWorksheet, sheet), growth))
            }
    lines = [
        tables.describe(f"{path!r}, sheet {name!r}", table, room // len(found))
        for name, table in found.items()
    ]
    if others := [sheet.title for sheet in sheets[MAX_SHEETS:]]:
        lines.append(f"{len(others)} more sheets, starting with {others[:5]!r}.")
    return "\n".join(lines) or f"{path!r} is a workbook without values."


def _read(
    path: str, file: pd.ExcelFile, sheet: ReadOnlyWorksheet, growth: dict[str, float]
) -> tables.Table | None:
    declared = sheet.max_row or 0
    # Some programs declare a wrong size, which would hide cells.
    sheet.reset_dimensions()
    rows: list[list[str]] = []
    width = 0
    scale = growth.get(cast(Any, sheet)._worksheet_path)
    for cells in sheet.iter_rows(values_only=True):
        width = max(width, len(cells))
        if len(rows) == tables.MAX_ROWS or len(rows) * width > tables.MAX_CELLS:
            scale = scale or 1
            break
        rows.append(["" if cell is None else str(cell).strip() for cell in cells])
    if not any(map(any, rows)):
        return None
    # Formatting alone makes empty cells, which pandas drops from the right and the bottom.
    for row in rows:
        while row and not row[-1]:
            row.pop()
    if max(map(len, rows)) > tables.MAX_COLUMNS:
        raise ValueError(f"sheet {sheet.title!r} has more than {tables.MAX_COLUMNS:,} columns")
    layout = find_layout(rows, complete=scale is None)
    estimate = None if scale is None else declared if declared > len(rows) else round(len(rows) * scale)
    load: Any = partial(pd.read_excel, file, nrows=len(rows) - layout.start)
    options = {"sheet_name": sheet.title}
    return tables.settle(f"pd.read_excel({path!r}", load, options, rows, layout, estimate=estimate)


def _sample(content: bytes) -> tuple[BytesIO, dict[str, float]]:
    """The workbook with long sheets cut short, and how many times longer each of those really is."""
    # openpyxl sets no limit on what it unpacks.
    growth = {}
    sample = BytesIO()
    with ZipFile(BytesIO(content)) as whole, ZipFile(sample, "w") as short:
        if len(whole.infolist()) > MAX_PARTS or "xl/workbook.xml" not in whole.namelist():
            raise ValueError("it is a zip archive, but no ordinary Excel workbook")
        for part in whole.infolist():
            if not NEEDED.fullmatch(part.filename) or part.filename == "xl/calcChain.xml":
                continue
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise ValueError("it is packed in a way that Excel does not use")
            is_sheet = part.filename.startswith("xl/worksheets/")
            limit = (
                SHEET_BYTES if is_sheet else TOTAL_BYTES // 2 if "Strings" in part.filename else PART_BYTES
            )
            with whole.open(part) as stream:
                xml = stream.read(limit)
            if part.file_size > limit and is_sheet and b"</row>" in xml:
                xml = xml.rpartition(b"</row>")[0] + b"</row></sheetData></worksheet>"
                growth[part.filename] = part.file_size / len(xml)
            elif part.file_size > limit:
                raise ValueError(TOO_LARGE)
            if sample.tell() > TOTAL_BYTES:
                raise ValueError(TOO_LARGE)
            short.writestr(part.filename, xml)
    return sample, growth
