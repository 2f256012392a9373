"""Notebooks come in as people have them, and go out valid."""

import json

import nbformat
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient

from execution.projects.ipynb import PlainCell, read_notebook, write_notebook
from tenants.problems import Invalid, Malformed, Problem, TooLarge

JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["tags", "name", "a/b"]), inner)
    ),
    max_leaves=4,
)


def notebook(*cells, **fields):
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells, **fields}).encode()


def code(source="", **fields):
    return {"cell_type": "code", "source": source, **fields}


def exported(metadata, cells):
    document = orjson.loads(write_notebook(metadata, cells))
    assert list(nbformat.validator.iter_validate(document)) == []
    return document


def test_a_round_trip_keeps_everything():
    picture = {"attachments": {"a.png": {"image/png": "AAAA"}}, "metadata": {"tags": ["intro"]}}
    result = {"output_type": "execute_result", "execution_count": 2, "metadata": {}}
    metadata, cells = read_notebook(
        notebook(
            {"cell_type": "markdown", "id": "m", "source": ["# Größe\n", "text"], **picture},
            code(
                "1",
                id="c",
                execution_count=2,
                outputs=[result | {"data": {"text/plain": ["a\n", "b"], "application/json": ["x"]}}],
            ),
            metadata={"title": "Sizes"},
        )
    )
    assert cells == [
        PlainCell("m", "markdown", "# Größe\ntext", None, [], picture),
        PlainCell(
            "c", "code", "1", 2, [result | {"data": {"text/plain": "a\nb", "application/json": ["x"]}}], {}
        ),
    ]
    assert exported(metadata, cells)["metadata"]["title"] == "Sizes"
    assert read_notebook(write_notebook(metadata, cells))[1] == cells


def test_version_3_is_upgraded():
    heading = {"cell_type": "heading", "level": 10**12, "source": ["Title"]}
    output = {"output_type": "pyout", "prompt_number": 1, "text": ["2"], "metadata": {}}
    cell = {"cell_type": "code", "input": ["1 + 1"], "prompt_number": 1, "outputs": [output]}
    _, cells = read_notebook(notebook(nbformat=3, worksheets=[{"cells": [heading, cell]}]))
    assert [(each.source, each.count) for each in cells] == [("###### Title", None), ("1 + 1", 1)]
    assert cells[1].outputs[0]["data"] == {"text/plain": "2"}


def test_missing_repeated_and_bad_ids_are_replaced():
    _, cells = read_notebook(notebook(code(id="a"), code(id="a"), code(), code(id="no good"), code(id=7)))
    assert cells[0].id == "a"
    assert len({cell.id for cell in cells} - {"no good", ""}) == 5


def test_what_a_database_refuses_is_replaced():
    metadata, cells = read_notebook(
        notebook(code("a\x00\ud800"), metadata={"\x00": [float("nan"), 2**70, 1e300]})
    )
    assert metadata == {"\ufffd": [None, str(2**70), "1e+300"]}
    assert cells[0].source == "a\ufffd\ufffd"


@pytest.mark.parametrize(
    ("content", "problem", "words"),
    [
        (b"print(1)", Malformed, "not valid JSON"),
        (b"\xff\xfe\xfd", Malformed, "not valid JSON"),
        (b"[" * 100_000, Malformed, "nested"),
        (notebook(metadata=json.loads("[" * 99 + "]" * 99)), Malformed, "nested"),
        (b"[]", Invalid, "not a Jupyter notebook"),
        (notebook(nbformat=5), Invalid, "formats 3 and 4"),
        (notebook(nbformat=3), Invalid, "damaged"),
        (notebook(code(), {"cell_type": "sql"}), Invalid, r"cells\[1\]"),
        (notebook(code([1])), Invalid, "should be text"),
        (notebook(*[code()] * 1001), TooLarge, "1,001 cells"),
        (notebook(code("a" * 100_001)), TooLarge, "Cell 1 has"),
        (notebook(*[code("a" * 100_000)] * 21), TooLarge, "2,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(content, problem, words):
    with pytest.raises(problem, match=words):
        read_notebook(content)


@given(
    JUNK,
    JUNK,
    st.sampled_from(["code", "markdown", "raw"]),
    st.sampled_from(["stream", "error", "execute_result", "new"]),
)
def test_whatever_was_read_is_exported_valid(a, b, cell_type, output_type):
    output = {"output_type": output_type, "data": a, "text": a, "traceback": b, "transient": b}
    cell = code(cell_type=cell_type, id=a, metadata=a, attachments=b, execution_count=b, outputs=[output, a])
    document = exported(*read_notebook(notebook(cell, metadata={"language_info": a, "title": b})))
    assert document["cells"][0]["cell_type"] == cell_type


@given(JUNK, JUNK, st.sampled_from(["code", "heading", "html", "other"]))
def test_a_damaged_version_3_is_read_or_refused(a, b, cell_type):
    cell = {"cell_type": cell_type, "input": a, "source": a, "metadata": b, "outputs": [b]}
    try:
        read = read_notebook(notebook(nbformat=3, metadata=b, worksheets=[{"cells": [cell]}]))
    except Problem:
        return
    assert len(exported(*read)["cells"]) == 1


def test_an_export_runs_in_nbclient():
    cells = [PlainCell("a", "code", source, None, [], {}) for source in ("x = 6", "print(x * 7)")]
    document = nbformat.reads(write_notebook({"kernelspec": {"name": "gone"}}, cells).decode(), 4)
    NotebookClient(document, timeout=60).execute()
    assert document.cells[1].outputs[0].text == "42\n"
