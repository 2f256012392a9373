"""Gets the sandbox for notebook cells where `make setup` has not."""

import os
import sys
from pathlib import Path

from planloom.demo.errors import SetupError
from planloom.demo.programs import BUBBLEWRAP, locate

BESIDE_PYTHON = Path(sys.executable).with_name("bwrap")


def locate_bubblewrap() -> Path | None:
    try:
        if sys.platform != "linux":
            raise SetupError("bubblewrap needs Linux.")
        return locate(BUBBLEWRAP)
    except SetupError as error:
        # Everything but running cells works without it.
        sys.stderr.write(f"planloom: notebook cells will be refused: {error}\n")
        return None


def put_bubblewrap_on_path() -> None:
    """For this process alone, since an installed package's folders may not be ours to write in."""
    if not BESIDE_PYTHON.exists() and (program := locate_bubblewrap()):
        os.environ["PATH"] = os.pathsep.join([str(program.parent), *os.get_exec_path()])
