"""Packs the TypeScript client and installs the tarball in an empty project."""

import os
import subprocess
from functools import cache
from pathlib import Path

from planloom.demo.programs import NODE, locate
from planloom.home import home

CLIENT = Path(__file__).parents[2] / "frontend" / "client"


def npm_environment():
    return {**os.environ, "PATH": os.pathsep.join([str(locate(NODE).parent), *os.get_exec_path()])}


@cache
def packed_client():
    (project := home() / "packed-client").mkdir()
    (project / "package.json").write_text("{}")

    def npm(*arguments, cwd):
        done = subprocess.run(
            ["npm", *arguments], cwd=cwd, env=npm_environment(), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    npm("pack", "--pack-destination", project, cwd=CLIENT)
    npm("install", "--offline", "--no-audit", "--no-fund", next(project.glob("*.tgz")), cwd=project)
    return project
