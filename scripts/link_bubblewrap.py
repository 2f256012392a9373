"""Links a bubblewrap that is new enough beside this Python, where the notebook's sandbox looks for it."""

from planloom.demo.bubblewrap import BESIDE_PYTHON, locate_bubblewrap

if (program := locate_bubblewrap()) and BESIDE_PYTHON.resolve() != program.resolve():
    BESIDE_PYTHON.unlink(missing_ok=True)
    BESIDE_PYTHON.symlink_to(program.resolve())
