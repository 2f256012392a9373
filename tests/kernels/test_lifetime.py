"""How a kernel is refused, dies and is cleaned up."""

import asyncio
import subprocess
import sys
import uuid
import venv
from contextlib import suppress

import psutil
import pytest

from execution.kernels.kernel import NoSandbox
from tests.kernels.harness import CHECKOUT, PYTHON, assert_stopped, scratches_holding, started
from tests.support.api import until

SERVER = """
import sys
from tests.kernels.harness import started
with started() as cells:
    cells.run("import subprocess; subprocess.Popen(['sleep', '300'], start_new_session=True)")
    cells.folder.write(sys.argv[1], b"")
    print("ready", flush=True)
    cells.run("sum(range(10**11))")
"""


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def bare_python(tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    return tmp_path / "bare/bin/python"


def refusal(python):
    with pytest.raises(NoSandbox) as refused, started(python):
        pass
    assert "/" not in str(refused.value)
    return str(refused.value)


def test_without_bubblewrap_cells_are_refused(bare_python, monkeypatch):
    monkeypatch.setenv("PATH", str(bare_python.parent))
    monkeypatch.setattr(sys, "executable", str(bare_python))
    assert "not installed on the server. Run `make setup`" in refusal(bare_python)


def test_without_namespaces_cells_are_refused(bare_python, caplog):
    bubblewrap = bare_python.with_name("bwrap")
    bubblewrap.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n")
    bubblewrap.chmod(0o755)
    assert "allow unprivileged user namespaces" in refusal(bare_python)
    assert "No permissions to create new namespace" in caplog.text


def test_a_python_that_is_missing_or_has_no_kernel_is_refused(bare_python):
    assert "ipykernel" in refusal(bare_python)
    assert "ipykernel" in refusal(bare_python.with_name("missing"))


def test_a_crash_is_an_error_and_leaves_the_files_readable():
    with started() as cells:
        result = cells.run("import os, pathlib; pathlib.Path('saved').write_text('a'); os._exit(1)")
        assert_stopped(result, "ended unexpectedly", lost=True)
        assert not cells.kernel.alive
        assert cells.folder.read("saved", 10) == b"a"


def test_a_cell_that_ignores_an_interrupt_is_killed():
    with started() as cells:
        assert cells.cancel_once_it_prints(
            "import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); print('on'); time.sleep(60)"
        )
        assert not cells.kernel.alive


def test_closing_ends_the_running_cell_its_processes_and_its_folder():
    async def close_during_a_cell(kernel):
        begun = asyncio.Event()
        cell = asyncio.create_task(kernel.run("!echo on; sleep 30", lambda outputs: begun.set()))
        await begun.wait()
        processes = set(psutil.Process().children(recursive=True)) - before
        await kernel.close()
        return await cell, processes

    name, before = uuid.uuid4().hex, set(psutil.Process().children(recursive=True))
    with started() as cells:
        cells.folder.write(name, b"")
        assert scratches_holding(name)
        result, processes = cells.wait(close_during_a_cell(cells.kernel))
    assert_stopped(result, "was closed", lost=True)
    assert len(processes) >= 5
    assert not any(map(running, processes))
    assert not scratches_holding(name)


def test_the_sandbox_dies_with_the_server_and_its_folder_is_swept():
    name = uuid.uuid4().hex
    with subprocess.Popen([PYTHON, "-c", SERVER, name], cwd=CHECKOUT, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout.readline() == b"ready\n"
            processes = psutil.Process(server.pid).children(recursive=True)
            assert "sleep" in [process.name() for process in processes]
            assert scratches_holding(name)
        finally:
            server.kill()
    until(lambda: not any(map(running, processes)), seconds=20)
    assert not scratches_holding(name)
