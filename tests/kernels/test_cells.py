"""What running a cell returns."""

import asyncio
import base64

import pytest

from tests.kernels.harness import started


@pytest.fixture(scope="module")
def cells():
    with started() as cells:
        yield cells


def test_cells_share_variables_and_are_counted(cells):
    first, second = cells.run("x = 20"), cells.run("x + 22")
    assert (first.outputs, first.error, first.limit, first.kernel_lost) == ([], None, False, False)
    assert second.outputs[0]["data"] == {"text/plain": "42"}
    assert second.count == second.outputs[0]["execution_count"] == first.count + 1


def test_output_arrives_while_the_cell_runs_and_is_merged(cells):
    seen = []

    def release(outputs):
        seen.append(outputs)
        cells.folder.write("go", b"")

    result = cells.run("import os\nprint('a')\nwhile not os.path.exists('go'): pass\nprint('b')", release)
    assert seen[0][0]["text"] == "a\n"
    assert seen[-1] == result.outputs == [{"output_type": "stream", "name": "stdout", "text": "a\nb\n"}]


def test_an_analysis_shows_a_table_and_a_chart(cells):
    cells.folder.write("sales.csv", b"month,units\n1,2\n2,4\n")
    result = cells.run(
        "import pandas as pd\n"
        "from sklearn.linear_model import LinearRegression\n"
        "sales = pd.read_csv('sales.csv')\n"
        "sales['slope'] = LinearRegression().fit(sales[['month']], sales.units).coef_[0].round()\n"
        "sales.to_excel('sales.xlsx'); sales.plot(); sales"
    )
    table, chart = (output["data"] for output in result.outputs)
    assert "<td>2.0</td>" in table["text/html"]
    assert "slope" in table["text/plain"]
    assert base64.b64decode(chart["image/png"]).startswith(b"\x89PNG")
    assert cells.folder.read("sales.xlsx", 100_000).startswith(b"PK")


def test_a_process_pool_works(cells):
    code = "import multiprocessing\nwith multiprocessing.Pool(2) as pool: got = pool.map(abs, [-1, -2])\ngot"
    assert cells.value(code) == "[1, 2]"


@pytest.mark.parametrize(
    ("code", "start", "detail"),
    [
        ("y = 0\n1 / y", "ZeroDivisionError: division by zero\n", "1 / y"),
        ("def (", "SyntaxError: ", "def ("),
        ("input()", "StdinNotImplementedError: ", "input()"),
        ("%no_such_magic", "UsageError: ", "no_such_magic"),
        ("raise ValueError('\\x1b[31mred' * 5000)", "ValueError: redred", "red"),
    ],
)
def test_an_exception_is_a_short_plain_error_and_no_limit(cells, code, start, detail):
    result = cells.run(code)
    assert result.error.startswith(start)
    assert detail in result.error
    assert "\x1b" not in result.error
    assert len(result.error) < 4100
    assert (result.outputs[-1]["output_type"], result.limit, result.kernel_lost) == ("error", False, False)


def test_displays_are_cleared_and_updated(cells):
    result = cells.run(
        "from IPython.display import clear_output\n"
        "print('gone'); clear_output(wait=True)\n"
        "display(1, display_id=True).update(2); clear_output(wait=True)"
    )
    assert [output["data"] for output in result.outputs] == [{"text/plain": "2"}]


def test_awkward_values_become_storable(cells):
    result = cells.run(
        "deep = []\nfor _ in range(300): deep = [deep]\n"
        "display({'application/json': {'big': 10**30, 'deep': deep, 'a\\0': float('nan')}}, raw=True)\n"
        "print('a\\0b')"
    )
    assert result.error is None
    outputs = {output.get("name", "shown"): output for output in result.outputs}
    assert float(outputs["shown"]["data"]["application/json"]["big"]) == 1e30
    assert outputs["stdout"]["text"] == "a\ufffdb\n"


def test_cancelling_interrupts_the_cell_and_keeps_the_variables(cells):
    assert cells.cancel_once_it_prints("kept = 7\nprint('on', flush=True)\nwhile True: pass")
    assert cells.value("kept") == "7"


def test_cancelling_twice_before_the_cell_begins_still_interrupts_it(cells):
    async def cancel():
        task = asyncio.create_task(cells.kernel.run("import time; time.sleep(60)", lambda outputs: None))
        for _ in range(2):
            await asyncio.sleep(0)
            task.cancel()
        await asyncio.wait([task])

    cells.wait(cancel())
    assert cells.value("1 + 1") == "2"
