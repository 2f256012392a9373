"""What a cell cannot see, reach or change."""

import os
import socket
import uuid

import pytest

from tests.kernels.harness import CHECKOUT, started

SECRET = uuid.uuid4().hex


@pytest.fixture(scope="module")
def cells():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLANLOOM_TEST_SECRET", SECRET)
        with started() as cells:
            cells.run("import ctypes, glob, os, socket, subprocess, sys")
            yield cells


def test_the_servers_files_are_not_there(cells, tmp_path):
    (tmp_path / "secret").write_text(SECRET)
    for path in (tmp_path / "secret", CHECKOUT / "pyproject.toml", CHECKOUT / "execution"):
        assert path.exists()
        assert cells.value(f"os.path.exists({str(path)!r})") == "False"


def test_another_projects_files_are_not_there(cells):
    with started() as other:
        other.folder.write(SECRET, b"")
        search = f"subprocess.getoutput('find /project /tmp /dev /proc/*/cwd/ -name {SECRET} 2>/dev/null')"
        assert SECRET in other.value(f"import subprocess; {search}")
        assert cells.value(search) == "''"


def test_no_visible_process_has_the_servers_environment(cells):
    seen = cells.value("subprocess.getoutput('cat /proc/[0-9]*/environ')")
    assert "MPLBACKEND" in seen
    assert SECRET not in seen


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_a_server_on_this_machine_is_out_of_reach(cells, family):
    address = ("127.0.0.1", 0) if family == socket.AF_INET else f"\0planloom-test-{SECRET}"
    with socket.socket(family) as server:
        server.bind(address)
        server.listen()
        result = cells.run(f"socket.socket({family:d}).connect({server.getsockname()!r})")
    assert result.error.startswith("ConnectionRefusedError")


def test_there_is_no_network_but_its_own_loopback(cells):
    assert cells.value("[line.split()[0] for line in open('/proc/net/dev')][2:]") == "['lo:']"


@pytest.mark.parametrize("folder", ["'/'", "'/dev'", "'/usr/lib'", "sys.prefix + '/lib'"])
def test_only_its_own_folders_are_writable(cells, folder):
    assert cells.value(f"bool(os.statvfs({folder}).f_flag & os.ST_RDONLY)") == "True"


def test_it_has_no_privileges_and_can_gain_none(cells):
    status = cells.value("open('/proc/self/status').read()")
    assert r"CapEff:\t0000000000000000" in status
    assert r"NoNewPrivs:\t1" in status
    assert cells.value("subprocess.call(['unshare', '--user', 'true'], stderr=subprocess.DEVNULL)") == "1"


@pytest.mark.parametrize(
    "call", ["os.memfd_create('unseen')", "socket.socket(socket.AF_PACKET, socket.SOCK_RAW)"]
)
def test_calls_that_would_get_around_the_sandbox_are_filtered(cells, call):
    assert "Function not implemented" in cells.run(call).error


def test_it_can_change_what_the_server_wrote(cells):
    cells.folder.write("data/in.txt", b"a")
    cells.run("with open('data/in.txt', 'a') as file: file.write('b')\nos.rename('data/in.txt', 'data/out')")
    assert cells.folder.read("data/out", 10) == b"ab"
    assert cells.value("os.getuid()") != "0"


def test_a_link_that_it_leaves_is_not_followed(cells, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text(SECRET)
    assert cells.run(f"os.symlink({os.fspath(secret)!r}, 'report.csv')").error is None
    assert "report.csv" not in cells.folder.scan()
    assert cells.folder.read("report.csv", 100) is None
    cells.folder.write("report.csv", b"new")
    assert secret.read_text() == SECRET
