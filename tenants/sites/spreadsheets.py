"""CSV downloads that stream, and whose text a spreadsheet will not run."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

CHUNK_CHARACTERS = 64_000


def csv_response(name: str, rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    """`rows` is read after the view has returned, so it must enter a tenant's scope itself."""
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(_chunks(rows), content_type="text/csv; charset=utf-8", headers=headers)


def _chunks(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    text = StringIO()
    # Some locales split on semicolons, which would start a cell inside one that is not quoted.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow(map(_inert, row))
        if text.tell() > CHUNK_CHARACTERS:
            yield text.getvalue()
            text.seek(0)
            text.truncate()
    yield text.getvalue()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
