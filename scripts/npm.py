"""Runs npm in frontend/, on a Node that is new enough."""

import os
import sys
from pathlib import Path

from planloom.demo.errors import SetupError
from planloom.demo.programs import NODE, locate

try:
    folder = locate(NODE).parent
except SetupError as error:
    sys.exit(f"planloom: {error}")
os.environ["PATH"] = os.pathsep.join([str(folder), *os.get_exec_path()])
os.chdir(Path(__file__).parent.parent / "frontend")
os.execv(folder / "npm", ["npm", *sys.argv[1:]])
