"""Reads and writes Jupyter's .ipynb format."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from execution.projects.rules import MAX_CELLS, MAX_SOURCES
from tenants.problems import Fault, Invalid, Malformed, TooLarge, read_json
from tenants.text import storable

MAX_SOURCE_CHARACTERS = 100_000
MAX_DEPTH = 64
MAX_COUNT = 2**31 - 1
CELL_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
OUTPUT_FIELDS: dict[str, dict[str, Any]] = {
    "stream": {"name": "stdout", "text": ""},
    "display_data": {"data": {}, "metadata": {}},
    "execute_result": {"data": {}, "metadata": {}, "execution_count": None},
    "error": {"ename": "", "evalue": "", "traceback": []},
}

Json = dict[str, Any]


class PlainCell(NamedTuple):
    id: str
    type: Literal["code", "markdown", "raw"]
    source: str
    count: int | None  # type: ignore[assignment]
    outputs: list[Json]
    extras: Json


def read_notebook(content: bytes) -> tuple[Json, list[PlainCell]]:
    """The metadata and cells of a version 3 or 4 notebook, holding only what a JSON column accepts."""
    document = read_json(content)
    if not isinstance(document, dict) or "nbformat" not in document:
        raise _refusal("", "This is JSON, but not a Jupyter notebook: it has no nbformat version.")
    if document["nbformat"] not in (3, 4):
        raise _refusal("nbformat", "Only notebook formats 3 and 4 can be read. Save it again in Jupyter.")
    document = _storable(document)
    if document["nbformat"] == 3:
        document = _upgrade(document)
    if not isinstance(document.get("cells"), list):
        raise _refusal("cells", "This is not a Jupyter notebook: it has no list of cells.")
    _limit_cells(len(document["cells"]))
    cells = [_read_cell(cell, index) for index, cell in enumerate(document["cells"])]
    if sum(len(cell.source) for cell in cells) > MAX_SOURCES:
        raise TooLarge(f"The cells hold more than {MAX_SOURCES:,} characters. Split the notebook.")
    return _mapping(document.get("metadata")), list(_with_unique_ids(cells))


def write_notebook(metadata: Json, cells: Sequence[PlainCell]) -> bytes:
    """A valid nbformat 4.5 notebook. Metadata that the format forbids is left out."""
    kept = {
        key: value
        for key, value in metadata.items()
        if _validator("#/properties/metadata").is_valid({key: value})
    }
    document = {
        "cells": [_write_cell(cell) for cell in _with_unique_ids(cells)],
        "metadata": kept | {"kernelspec": KERNELSPEC},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return storable(json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode()


def _refusal(place: str, detail: str) -> Invalid:
    return Invalid([Fault("bad_notebook", place, detail)])


def _limit_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TooLarge(f"The notebook has {count:,} cells, and at most {MAX_CELLS:,} fit. Split it.")


def _storable(value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise Malformed(f"The notebook is nested more than {MAX_DEPTH} levels deep.")
    match value:
        case str():
            return storable(value)
        case dict():
            return {storable(key): _storable(each, depth + 1) for key, each in value.items()}
        case list():
            return [_storable(each, depth + 1) for each in value]
        case float() if not math.isfinite(value):
            return None
        # jsonb writes a large float out in full, so it would come back as an integer that orjson refuses.
        case int() | float() if abs(value) >= 2**63:
            return str(value)
    return value


def _upgrade(document: Json) -> Any:
    from nbformat.v3 import to_notebook_json
    from nbformat.v4.convert import upgrade_cell

    try:
        _limit_cells(sum(len(sheet["cells"]) for sheet in document["worksheets"]))
        old = to_notebook_json(document)  # type: ignore[no-untyped-call]
        cells = [cell for sheet in old.worksheets for cell in sheet.cells]
        for cell in cells:
            # A heading becomes as many "#" as its level says.
            cell["level"] = min(cell.get("level", 1), 6)
        # Upgrading the whole notebook at once would log its content wherever it breaks the schema.
        upgraded = list(map(upgrade_cell, cells))
        # Upgrading parses JSON outputs, which version 3 kept as text.
        return _storable({"metadata": document.get("metadata"), "cells": upgraded})
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError, OverflowError):
        raise _refusal(
            "worksheets", "This version 3 notebook is damaged. Save it again in Jupyter."
        ) from None


def _read_cell(cell: object, index: int) -> PlainCell:
    if not isinstance(cell, dict) or cell.get("cell_type") not in ("code", "markdown", "raw"):
        raise _refusal(f"cells[{index}]", "This is not a code, markdown or raw cell.")
    source = _joined(cell.get("source", ""))
    if not isinstance(source, str):
        raise _refusal(f"cells[{index}].source", "This should be text, or a list of lines.")
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise TooLarge(f"Cell {index + 1} has more than {MAX_SOURCE_CHARACTERS:,} characters. Split it.")
    id = cell["id"] if isinstance(cell.get("id"), str) else ""
    extras = {key: cell[key] for key in ("metadata", "attachments") if _mapping(cell.get(key))}
    if cell["cell_type"] != "code":
        return PlainCell(id, cell["cell_type"], source, None, [], extras)
    outputs = cell.get("outputs") or []
    if not isinstance(outputs, list):
        raise _refusal(f"cells[{index}].outputs", "This should be a list.")
    return PlainCell(id, "code", source, _count(cell.get("execution_count")), _outputs(outputs), extras)


def _with_unique_ids(cells: Sequence[PlainCell]) -> Iterator[PlainCell]:
    seen = set()
    for cell in cells:
        usable = CELL_ID.fullmatch(cell.id) and cell.id not in seen
        seen.add(cell.id)
        yield cell if usable else cell._replace(id=uuid4().hex[:12])


def _outputs(outputs: Sequence[object]) -> list[Json]:
    """Those that Jupyter could show, with exactly the format's fields and with their lines joined."""
    kept = []
    for output in map(_mapping, outputs):
        kind = str(output.get("output_type"))
        if kind not in OUTPUT_FIELDS:
            continue
        fields = {key: output.get(key, _storable(empty)) for key, empty in OUTPUT_FIELDS[kind].items()}
        if "text" in fields:
            fields["text"] = _joined(fields["text"])
        if "data" in fields:
            fields["data"] = {
                mime: value if mime.endswith(("/json", "+json")) else _joined(value)
                for mime, value in _mapping(fields["data"]).items()
            }
        if "execution_count" in fields:
            fields["execution_count"] = _count(fields["execution_count"])
        if _validator(f"#/definitions/{kind}").is_valid(tidy := {"output_type": kind, **fields}):
            kept.append(tidy)
    return kept


def _write_cell(cell: PlainCell) -> Json:
    definition = f"#/definitions/{cell.type}_cell/properties"
    written: Json = {
        "cell_type": cell.type,
        "id": cell.id,
        "metadata": {
            key: value
            for key, value in _mapping(cell.extras.get("metadata")).items()
            if _validator(f"{definition}/metadata").is_valid({key: value})
        },
        "source": cell.source.splitlines(keepends=True),
    }
    if cell.type == "code":
        return written | {"execution_count": _count(cell.count), "outputs": _outputs(cell.outputs)}
    if _validator(f"{definition}/attachments").is_valid(cell.extras.get("attachments")):
        written["attachments"] = cell.extras["attachments"]
    return written


@cache
def _validator(reference: str) -> Any:
    """Checks one part of a notebook against the format's own schema."""
    from importlib.resources import files

    from jsonschema import Draft4Validator

    schema = json.loads(files("nbformat.v4").joinpath("nbformat.v4.5.schema.json").read_bytes())
    return Draft4Validator(schema).evolve(schema={"$ref": reference})


def _joined(value: object) -> object:
    return (
        "".join(value) if isinstance(value, list) and all(isinstance(each, str) for each in value) else value
    )


def _mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _count(value: object) -> int | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return int(value) if 0 <= value <= MAX_COUNT and value % 1 == 0 else None
