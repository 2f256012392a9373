"""Each limit stops a cell, and the error names it."""

import asyncio
import tracemalloc

import pytest

from tests.kernels.harness import assert_stopped, started


@pytest.fixture(scope="module")
def cells():
    with started(output_bytes=20_000) as cells:
        cells.run("kept = 7")
        yield cells


def test_a_slow_cell_is_interrupted():
    with started(seconds=2) as cells:
        result = cells.run("import time; kept = 7; print('begun'); time.sleep(60)")
        assert cells.value("kept") == "7"
    assert_stopped(result, "time limit of 2 s", lost=False)
    assert [output["output_type"] for output in result.outputs] == ["stream", "error"]


@pytest.mark.parametrize(
    "code", ["print('x' * 10_000_000)", "display({'text/html': 'x' * 10_000_000}, raw=True)"]
)
def test_a_flood_of_output_never_reaches_the_servers_memory(cells, code):
    tracemalloc.start()
    try:
        result = cells.wait(cells.kernel.run(code, lambda outputs: None))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert_stopped(result, "output limit of 20,000 bytes", lost=False)
    assert peak < 2_000_000
    assert cells.value("kept") == "7"


def test_endless_output_is_interrupted(cells):
    result = cells.run("while True: print('x' * 99, flush=True)")
    assert_stopped(result, "output limit", lost=False)
    assert 19_000 < len(result.outputs[0]["text"]) <= 20_000


def test_one_huge_allocation_is_refused(cells):
    assert_stopped(cells.run("held = bytes(8 * 10**9)"), "memory limit of 2,048 MB", lost=False)


def test_memory_is_added_up_across_processes():
    with started(memory_mb=300) as cells:
        result = cells.run(
            "import subprocess, sys, time\n"
            "hold = 'import time; held = b\"x\" * 100_000_000; time.sleep(20)'\n"
            "for _ in range(3): subprocess.Popen([sys.executable, '-c', hold])\n"
            "time.sleep(20)"
        )
    assert_stopped(result, "memory limit of 300 MB", lost=True)


def test_detached_processes_are_counted_between_cells():
    async def death(kernel):
        async with asyncio.timeout(18):
            while kernel.alive:  # noqa: ASYNC110
                await asyncio.sleep(0.05)

    with started(processes=6) as cells:
        script = "until [ -e go ]; do sleep 0.05; done; for n in 1 2 3 4 5 6 7 8; do (sleep 20 &); done"
        launch = f"import subprocess; subprocess.Popen({script!r}, shell=True, start_new_session=True)"
        assert cells.run(launch).error is None
        cells.folder.write("go", b"")
        cells.wait(death(cells.kernel))
        assert_stopped(cells.run("1"), "process limit of 6", lost=True)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param("open('big', 'wb').write(bytes(20_000_000))", id="one file"),
        pytest.param(
            "import os, tempfile\nos.mkdir('locked')\n"
            "for file in open('locked/a', 'wb'), open('/tmp/b', 'wb'), tempfile.TemporaryFile():\n"
            "    file.write(bytes(2_000_000)); file.flush(); os.chmod('locked', 0)",
            id="locked, temporary and deleted files",
        ),
    ],
)
def test_files_are_added_up(code):
    with started(disk_mb=5) as cells:
        assert_stopped(cells.run(code), "disk limit of 5 MB", lost=True)
