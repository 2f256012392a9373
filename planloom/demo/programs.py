"""Finds a program on this machine, or installs conda-forge's build of it into a cache folder."""

import asyncio
import os
import pwd
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rattler
from filelock import FileLock
from rattler.exceptions import GatewayError, InstallerError, SolverError

from planloom.demo.errors import SetupError
from planloom.demo.progress import task


@dataclass(frozen=True, kw_only=True)
class Program:
    names: tuple[str, ...]
    conda_spec: str
    # Searched for in the output of `--version`: a build that does not match is too old.
    versions: str
    # Some distributions package this tool apart from the program.
    comes_with: str | None = None
    other_folders: str | None = None
    refuses_root: bool = False

    @property
    def run_as(self) -> dict[str, Any]:
        """The arguments with which `subprocess` runs this program as a user that it accepts."""
        if not self.refuses_root or os.geteuid() != 0:
            return {}
        nobody = pwd.getpwnam("nobody")
        return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": [], "cwd": "/"}


POSTGRES = Program(
    names=("postgres",),
    conda_spec="postgresql >=15",
    versions=r"\(PostgreSQL\) (1[5-9]|[2-9]\d)",
    comes_with="initdb",
    other_folders="usr/lib/postgresql/*/bin",
    refuses_root=True,
)
REDIS = Program(
    names=("valkey-server", "redis-server"), conda_spec="valkey-server", versions=r"v=([6-9]|\d\d)\."
)
# Schemas, and deriving a model through the API, arrived during the 0.5 releases.
OLLAMA = Program(names=("ollama",), conda_spec="ollama * cpu*", versions=r"is (0\.([6-9]|\d\d)|[1-9]\d*)\.")
# What Vite runs on: 20.19 or later in the 20 line, or anything from 22.12.
NODE = Program(
    names=("node",),
    conda_spec="nodejs 24.*",
    versions=r"^v(20\.(19|[2-9]\d)|22\.(1[2-9]|[2-9]\d)|2[3-9]|[3-9]\d)\.",
    comes_with="npm",
)
# 0.8 can stop a cell from making namespaces of its own.
BUBBLEWRAP = Program(
    names=("bwrap",), conda_spec="bubblewrap >=0.8", versions=r"bubblewrap (0\.([89]|\d\d)|[1-9]\d*)\."
)


def cache_folder() -> Path:
    """The folder for downloads that every clone and every home can share."""
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser().resolve() / "planloom"


def locate(program: Program) -> Path:
    """Return the program's executable, installing it if this machine has no build that will do."""
    return next((path for path in _candidates(program) if _usable(program, path)), None) or _install(program)


def _candidates(program: Program) -> Iterator[Path]:
    folders = os.get_exec_path()
    if program.other_folders:
        folders += sorted(map(str, Path("/").glob(program.other_folders)), reverse=True)
    for name in program.names:
        for folder in folders:
            if found := shutil.which(name, path=folder):
                yield Path(found).absolute()


def _usable(program: Program, path: Path) -> bool:
    if program.comes_with and not path.with_name(program.comes_with).exists():
        return False
    try:
        answer = subprocess.run(
            [path, "--version"], capture_output=True, text=True, timeout=30, **program.run_as
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return re.search(program.versions, answer.stdout) is not None


def _install(program: Program) -> Path:
    # The user that root hands such a program to cannot enter root's home.
    cache = Path("/var/cache/planloom") if program.run_as else cache_folder()
    package = program.conda_spec.split()[0]
    prefix = cache / "programs" / package
    prefix.parent.mkdir(parents=True, exist_ok=True)
    # Conda packages have their folder written into them, so a marker stands in for an atomic rename.
    finished = prefix / ".finished"
    with FileLock(prefix.with_suffix(".lock")):
        if not finished.exists() or finished.read_text() != program.conda_spec:
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                with task(f"Installing {package} from conda-forge"):
                    asyncio.run(_solve_and_link(program.conda_spec, prefix, cache / "conda"))
            except (GatewayError, InstallerError, SolverError) as error:
                raise SetupError(
                    f"could not install {package} from conda-forge ({error}). "
                    f"Check the network and try again, or put {program.names[0]} on PATH."
                ) from error
            finished.write_text(program.conda_spec)
    return prefix / "bin" / program.names[0]


async def _solve_and_link(spec: str, prefix: Path, downloads: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
