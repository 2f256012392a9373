"""Describes the sheets of an Excel workbook, unpacking only a bounded part of it."""

import re
import warnings
from contextlib import closing
from functools import partial
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pandas as pd
from openpyxl import load_workbook

from planning.research import tables
from planning.research.layout import find_layout

MAX_SHEETS = 3
MAX_PARTS = 2000
MAX_SHEET_COLUMNS = 200
SHEET_BYTES = 500_000
PART_BYTES = 2_000_000
TOTAL_BYTES = 16_000_000
NEEDED = re.compile(
    r"\[Content_Types\]\.xml|xl/(?:_rels/|worksheets/|chartsheets/(?:_rels/)?)?[^/]+\.(?:xml|rels)"
)


def describe(path: str, content: bytes, room: int) -> str:
    with warnings.catch_warnings(action="ignore"):
        sample = _sample(content)
        book = load_workbook(sample, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        found = {}
        for sheet in sheets[:MAX_SHEETS]:
            declared = sheet.max_row or 0
            sheet.reset_dimensions()
            rows = []
            for cells in sheet.iter_rows(max_row=tables.MAX_ROWS, values_only=True):
                rows.append(["" if cell is None else str(cell).strip() for cell in cells])
                if any(rows[-1][MAX_SHEET_COLUMNS:]):
                    raise ValueError(f"sheet {sheet.title!r} has more than {MAX_SHEET_COLUMNS} columns")
                del rows[-1][MAX_SHEET_COLUMNS:]
            if not any(map(any, rows)):
                continue
            complete = declared <= len(rows)
            found[sheet.title] = tables.settle(
                f"pd.read_excel({path!r}",
                partial(_load, sample, len(rows)),
                {"sheet_name": sheet.title},
                rows,
                find_layout(rows, complete=complete),
                estimate=None if complete else declared,
            )
    lines = [
        tables.describe(f"{path!r}, sheet {name!r}", table, room // len(found))
        for name, table in found.items()
    ]
    if others := [sheet.title for sheet in sheets[MAX_SHEETS:]]:
        lines.append(f"{len(others)} more sheets, starting with {others[:5]!r}.")
    return "\n".join(lines) or f"{path!r} is a workbook without values."


def _load(sample: BytesIO, rows: int, **options: object) -> pd.DataFrame:
    frame: pd.DataFrame = pd.read_excel(sample, **{"nrows": rows, **options})  # type: ignore[call-overload]
    return frame


def _sample(content: bytes) -> BytesIO:
    """The workbook with its sheets cut short, since openpyxl sets no limit on what it unpacks."""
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
            elif part.file_size > limit or sample.tell() > TOTAL_BYTES:
                raise ValueError("it unpacks to more than can be looked into. Save the sheet you need as CSV")
            short.writestr(part.filename, xml)
    return sample
