"""Root runs the sandbox's tests once more as an ordinary user, for whom they take other paths."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from execution.kernels.sandbox import find_bubblewrap
from execution.kernels.scratch import kernel_user, open_to_all
from tests.kernels.harness import CHECKOUT, PYTHON

SUITES = [f"tests/kernels/test_{name}.py" for name in ("isolation", "limits", "lifetime", "folder")]


def mounts_that_reveal(paths, stage):
    """Cover each closed folder, such as root's home, with one that holds only these paths."""
    mounts, covers = {}, {}
    for path in sorted(paths):
        if closed := next((folder for folder in reversed(path.parents) if not open_to_all(folder)), None):
            point = stage / path.relative_to("/")
            point.mkdir(parents=True, exist_ok=True)
            mounts[str(path)] = str(point)
            covers[str(stage / closed.relative_to("/"))] = str(closed)
    for folder in stage.rglob("*"):
        folder.chmod(0o755)
    return mounts | covers


# Anyone else has just run them as an ordinary user.
if owner := kernel_user():

    @pytest.mark.timeout(600)
    def test_the_sandbox_holds_for_an_ordinary_user(tmp_path):
        bubblewrap = find_bubblewrap(PYTHON)
        needed = {CHECKOUT, Path(sys.prefix), Path(sys.base_prefix), Path(sys.base_prefix).resolve()}
        mounts = mounts_that_reveal({*needed, bubblewrap.parent.parent}, tmp_path)
        with tempfile.TemporaryDirectory(dir="/tmp") as home:
            os.chown(home, *owner)
            command = ["/usr/bin/env", f"HOME={home}", f"TMPDIR={home}", f"PATH={bubblewrap.parent}"]
            command += [str(PYTHON), "-m", "pytest", "-q", "--noconftest", "-p", "no:cacheprovider", *SUITES]
            order = {"user": owner[0], "group": owner[1], "mounts": mounts, "command": command}
            run = subprocess.run(
                [PYTHON, "-I", CHECKOUT / "execution/kernels/unroot.py", json.dumps(order)],
                cwd=CHECKOUT,
                capture_output=True,
                text=True,
            )
        assert run.returncode == 0, run.stdout + run.stderr
        assert "skipped" not in run.stdout
