"""A profile's line of code loads a file as it was saved, and doubts are named."""

import re
from datetime import date
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from planning.research.profiles import MAX_CHARACTERS, profile

PLAIN = "city,units,price\nZürich,3,1250.5\nKöln,12,2.25\n"
GERMAN = "city;units;price\nZürich;3;1.250,5\nKöln;12;2,25\n"
SALES = {"city": ["Zürich", "Köln"], "units": [3, 12], "price": [1250.5, 2.25]}
SHEET = [list(SALES), *zip(*SALES.values(), strict=True)]


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, path="sales.csv", table=0):
        content = content.encode() if isinstance(content, str) else content
        (tmp_path / path).write_bytes(content)
        lines = re.findall(r"^Load: (.*)", profile(path, content), re.MULTILINE)
        assert lines, profile(path, content)
        return eval(lines[table], {"pd": pd})

    return run


def workbook(*, streamed=False, **sheets):
    book = Workbook(write_only=streamed)
    for sheet in book.worksheets:
        book.remove(sheet)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := BytesIO())
    return saved.getvalue()


def test_a_plain_file_gets_a_plain_line():
    assert profile("sales.csv", PLAIN.encode()) == (
        "'sales.csv': 2 rows, 3 columns.\nLoad: pd.read_csv('sales.csv')\n"
        "Columns: 'city' text 'Zürich', 'Köln'; 'units' int 3, 12; 'price' float 1250.5, 2.25"
    )


@pytest.mark.parametrize(
    "content",
    [
        *(GERMAN.encode(each) for each in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        *(PLAIN.replace(",", each) for each in ("\t", "|", ", ")),
        *(PLAIN.replace("\n", each) for each in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n")),
        "\ufeffsep=;\n" + GERMAN,
        "Sales, first quarter\n\n" + GERMAN,
        '"Sales\nreport",,\nExported:,2024-01-01,\n,,\n' + PLAIN,
        PLAIN.replace("1250.5", '"1,250.5"'),
        *(GERMAN.replace("1.250", f"1{mark}250") for mark in " \xa0\u202f\u2019"),
        GERMAN.replace("1.250", "1\xa0250").replace("\n", "\r\n;;\r\n").encode("cp1252"),
        PLAIN.replace("units,", "units ,"),
        PLAIN.replace("Köln", "city,units,price\nKöln"),
        PLAIN.replace("Zürich", "-,(boxes),€\nZürich"),
        PLAIN.replace("Köln", "\nKöln") + "Total,15,1252.75\n",
        PLAIN + "\nSource: the till\n",
        "".join(f",{line}\n" for line in PLAIN.splitlines()),
    ],
)
def test_a_table_loads_however_it_was_saved(load, content):
    table = load(content)
    assert (table.to_dict("list"), table["units"].dtype.kind) == (SALES, "i")


def test_blank_rows_leave_integers_whole(load):
    order = 2**53 + 1
    table = load(f"order;paid;sum;day\n{order};True;1.250;13.02.2024\n;;;\n7;False;2,5;14.02.2024\n")
    assert [each.kind for each in table.dtypes] == list("ibfM")
    assert (list(table["order"]), list(table["sum"])) == ([order, 7], [1250, 2.5])
    sheet = load(workbook(Sales=[*SHEET[:2], [], SHEET[2]]), "book.xlsx")
    assert (sheet.to_dict("list"), sheet["units"].dtype.kind) == (SALES, "i")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "utf-8") for text in ("Doë Vémâ", "辐惠毖朗", "👩‍🔧 ✅", "40 ℃")),
        *((text, "cp1252") for text in ("Café", "Größe", "São João", "£5 \u2013 €6", "Åsa", "Peña", "élève")),
    ],
)
def test_text_survives_its_encoding(load, text, encoding):
    assert load(f"name,n\n{text},1\n".encode(encoding))["name"][0] == text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("price\n1,5\n2,25\n", {"price": [1.5, 2.25]}),
        ("1,2\n3,4\n", {0: [1, 3], 1: [2, 4]}),
        ("land,2019,2020\nPeru,1,2\n", {"land": ["Peru"], "2019": [1], "2020": [2]}),
        (",a,b\nx,y,z\nu,v,w\n", {"Unnamed: 0": ["x", "u"], "a": ["y", "v"], "b": ["z", "w"]}),
        ("zip,n\n01067,1\n80331,2\n", {"zip": ["01067", "80331"], "n": [1, 2]}),
        ("a;b\n1.250;2,5\n", {"a": [1250], "b": [2.5]}),
        ("a,b\n1.250,2\n", {"a": [1.25], "b": [2]}),
        ("a;b\n1.250,5;01.02.2024\n", {"a": [1250.5], "b": ["01.02.2024"]}),
        ("a;b\n1.250,5;13.02.2024\n", {"a": [1250.5], "b": [pd.Timestamp("2024-02-13")]}),
        ("a;b\n1.250,5;10.0.0.1\n", {"a": [1250.5], "b": ["10.0.0.1"]}),
    ],
)
def test_values_keep_their_meaning(load, content, expected):
    assert load(content).to_dict("list") == expected


@pytest.mark.parametrize("value", ["01/02/2024", "1.234", "1,234"])
def test_an_ambiguous_value_stays_text_and_is_named(load, value):
    content = f"a;b\n{value};7\n"
    assert load(content)["a"][0] == value
    assert "ambiguous" in profile("sales.csv", content.encode())


def test_an_assumed_encoding_is_named():
    assert "encoding is assumed" in profile("a.csv", GERMAN.encode("cp1252"))


@pytest.mark.parametrize(("value", "words"), [("North ", "stray spaces"), ("$5", "clean before calculating")])
def test_values_that_need_cleaning_are_named(value, words):
    assert words in profile("a.csv", f"a,b\n{value},1\n".encode())


def test_names_cannot_break_out_of_the_code(load):
    name = "x'\"\n) or exit("
    content = pd.DataFrame({name: ["007"], "b": [1]}).to_csv(index=False)
    assert load(content, 'it\'s "a".csv').to_dict("list") == {name: ["007"], "b": [1]}


def test_each_sheet_gets_its_own_line(load):
    content = workbook(
        Sales=[["Report"], [], *([None, *row] for row in SHEET), [], [None, "Total", 15, 1252.75]],
        Empty=[],
        Days=[["day", "n", "code"], [date(2024, 2, 1), 1.5, "007"], [date(2024, 2, 2), "-", "010"]],
    )
    assert load(content, "book.xlsx").to_dict("list") == SALES
    days = load(content, "book.xlsx", table=1)
    assert (days["day"][0], days["n"].sum(), days["code"][0]) == (pd.Timestamp("2024-02-01"), 1.5, "007")


@pytest.mark.parametrize("kind", ["csv", "xlsx", "streamed"])
def test_a_long_file_is_sampled_but_loads_whole(load, kind):
    rows = [["a", "b", "c"], *([n, n, n] for n in range(10_000, 22_000))]
    if kind == "csv":
        path, content = "long.csv", "\n".join(",".join(map(str, row)) for row in rows).encode()
    else:
        path, content = "long.xlsx", workbook(streamed=kind == "streamed", Long=rows)
    assert re.search(r"about 1[12],\d{3} rows", profile(path, content))
    assert len(load(content, path)) == 12_000


@pytest.mark.parametrize("value", ["1", "01/02/2024"])
def test_a_wide_table_is_cut_to_size(value):
    content = pd.DataFrame({f"column_{n}": [value] for n in range(300)}).to_csv(index=False).encode()
    description = profile("wide.csv", content)
    assert len(description) <= MAX_CHARACTERS
    assert re.search(r"300 columns.*and \d+ more$", description, re.DOTALL)


def test_a_workbook_that_unpacks_to_too_much_is_refused():
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        archive.writestr("xl/sharedStrings.xml", b" " * 20_000_000)
    assert "unpacks to more" in profile("big.xlsx", packed.getvalue())


@pytest.mark.parametrize(
    ("path", "content", "words"),
    [
        ("a.csv", b"\n", "is empty"),
        ("a.csv", b",,\n", "holds no values"),
        ("a.csv", b"a,b\n1,2\n3,4,5\n6,7\n", "row 3 has 3 values"),
        ("a.csv", b"a," * 3000, "more than 2,000 columns"),
        ("a.xls", b"\xd0\xcf\x11\xe0 old", "old or password-protected"),
        ("a.xlsx", b"PK\x03\x04 cut short", "not a zip file"),
        ("a.png", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x00\x00", "not text"),
        ("a.md", b"# Notes\nRead me", r"15 bytes of text, starting '# Notes\nRead me'"),
        ("a.jsonl", b'{"a": 1}\n', "Load: pd.read_json('a.jsonl', lines=True)"),
    ],
)
def test_other_files_get_a_sentence(path, content, words):
    assert words in profile(path, content)


@given(st.binary() | st.text('ab1,;."\n\r -').map(str.encode), st.sampled_from(["a.csv", "a.xlsx", "a"]))
def test_any_content_gets_storable_words(content, path):
    description = profile(path, content)
    assert description.startswith(repr(path))
    assert b"\x00" not in description.encode()


def test_serial_dates_and_full_width_digits_are_doubted():
    described = profile("a.csv", "order_date,units,price\n46045,46045,\uff11.5\n46067,46067,2.5\n".encode())
    assert "46067 (perhaps days since 1899-12-30); 'units' int 46045, 46067; " in described
    assert described.endswith("(clean before calculating)")
