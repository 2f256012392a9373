"""Describes a project file in a few lines, for a planner that cannot open it."""

from pathlib import PurePosixPath

from tenants.text import printable

MAX_CHARACTERS = 600
SAMPLE_CHARACTERS = 200


def profile(path: str, content: bytes) -> str:
    """Never raises. A line of code is never cut, so a long one may exceed `MAX_CHARACTERS`."""
    if not content or content.isspace():
        return f"{path!r} is empty."
    try:
        return _describe(path, content)
    except Exception as error:
        # Parsers meet damaged files with errors of every class.
        cause = printable(str(error)[:200]).strip(" .")
        return f"{path!r} ({len(content):,} bytes) cannot be read: {cause or type(error).__name__}."


def _describe(path: str, content: bytes) -> str:
    # These import pandas, which takes a second and which most processes never need.
    from planning.research import delimited, tables, workbooks

    suffix = PurePosixPath(path).suffix.lower()
    is_table = suffix in (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls")
    if is_table and content.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("it is an old or password-protected Excel file. Save it as plain .xlsx or CSV")
    if is_table and content.startswith(b"PK\x03\x04"):
        return workbooks.describe(path, content, MAX_CHARACTERS)
    if is_table:
        return tables.describe(repr(path), delimited.read(path, content), MAX_CHARACTERS)
    opening = f"{path!r}: {len(content):,} bytes"
    try:
        text, _ = delimited.decode(content)
    except ValueError:
        return f"{opening}, not text."
    description = f"{opening} of text, starting {text[:SAMPLE_CHARACTERS]!r}"[:MAX_CHARACTERS]
    if suffix in (".jsonl", ".ndjson") and text.lstrip().startswith("{"):
        return f"{description}\nLoad: pd.read_json({path!r}, lines=True)"
    return description
