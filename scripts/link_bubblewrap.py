"""Links a bubblewrap that is new enough beside this Python, where the notebook's sandbox looks for it."""

import sys
from pathlib import Path

from planloom.demo.errors import SetupError
from planloom.demo.programs import BUBBLEWRAP, locate

try:
    if sys.platform != "linux":
        raise SetupError("bubblewrap needs Linux.")
    program = locate(BUBBLEWRAP).resolve()
except SetupError as error:
    # Everything but running cells works without it.
    sys.stderr.write(f"planloom: notebook cells will be refused: {error}\n")
else:
    link = Path(sys.executable).with_name("bwrap")
    if link.resolve() != program:
        link.unlink(missing_ok=True)
        link.symlink_to(program)
