"""The bubblewrap command that decides what a cell can see."""

import json
import logging
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from execution.kernels.interpreter import installation
from execution.kernels.limits import MB, Limits
from execution.kernels.scratch import Scratch, open_to_all
from execution.kernels.syscalls import MACHINES

MISSING = (
    "Cells run only in a sandbox, and bubblewrap is not installed on the server. "
    "Run `make setup`, or install bubblewrap 0.8 or later so that `bwrap` is on PATH."
)
UNSUPPORTED = "Cells run only in a sandbox, which needs Linux on x86-64 or ARM64. Run the server on one."
REFUSED = (
    "Cells run only in a sandbox, and bubblewrap could not create one on the server. Use bubblewrap 0.8 "
    "or later (`make setup` installs it) and allow unprivileged user namespaces, which a sysctl, AppArmor "
    "or a container's seccomp profile may forbid. The server's log has bubblewrap's own message."
)
NO_KERNEL = (
    "The Python that runs cells did not start in the sandbox. Check that it exists, is readable by all "
    "users and has ipykernel installed (`make setup` provides one). The server's log has the details."
)
# Not all of /usr: applications are often deployed under /usr/src or /usr/local.
SYSTEM = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/bin", "/lib", "/lib64"),
    *("/usr/share/fonts", "/usr/share/fontconfig", "/etc/fonts"),
    *("/usr/share/zoneinfo", "/etc/alternatives", "/etc/ld.so.cache"),
)
ENVIRONMENT = {
    "HOME": "/tmp",
    "USER": "cell",
    "LANG": "C.UTF-8",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    # Each of these otherwise takes memory or threads in proportion to the machine's cores.
    "MALLOC_ARENA_MAX": "1",
    "OMP_NUM_THREADS": "2",
    "OPENBLAS_NUM_THREADS": "2",
    "LOKY_MAX_CPU_COUNT": "2",
}
SHARED_MEMORY_MB = 64
HERE = Path(__file__).parent

logger = logging.getLogger(__name__)


class NoSandbox(Exception):
    """Cells cannot run here. The message tells a person what to do about it."""


def find_bubblewrap(python: Path) -> Path:
    if platform.system() != "Linux" or platform.machine() not in MACHINES:
        raise NoSandbox(UNSUPPORTED)
    # `make setup` links one that is new enough beside the interpreter, so that comes first.
    folders = [str(python.parent), str(Path(sys.executable).parent), *os.get_exec_path()]
    found = shutil.which("bwrap", path=os.pathsep.join(folders))
    if found is None:
        raise NoSandbox(MISSING)
    return Path(found).resolve()


def command(*, bubblewrap: Path, python: Path, scratch: Scratch, limits: Limits, seccomp: int) -> list[str]:
    """The command that runs the relay in a new sandbox. Blocks."""
    try:
        wanted = {*map(Path, SYSTEM), *installation(python).paths}
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        logger.error("The Python for cells did not answer: %s", error)
        raise NoSandbox(NO_KERNEL) from error
    shown = sorted(path for path in wanted if path.exists() and wanted.isdisjoint(path.parents))
    reach = _Reach(scratch)
    # conda-forge's build finds its libraries relative to itself.
    reach(bubblewrap.parent.parent / "lib")
    line = [str(reach(bubblewrap)), "--unshare-all", "--unshare-user", "--disable-userns"]
    line += ["--cap-drop", "ALL", "--die-with-parent", "--new-session", "--hostname", "sandbox", "--clearenv"]
    line += ["--seccomp", str(seccomp)]
    for name, value in {**ENVIRONMENT, "PATH": f"{python.parent}:/usr/bin:/bin"}.items():
        line += ["--setenv", name, value]
    line += ["--bind", str(scratch.project), "/project", "--bind", str(scratch.temporary), "/tmp"]
    for path in shown:
        line += ["--ro-bind", str(reach(path.resolve())), str(path)]
    for link in _links(python):
        if wanted.isdisjoint(link.parents):
            line += ["--symlink", str(python.resolve()), str(link)]
    line += ["--proc", "/proc", "--dev", "/dev", "--size", str(SHARED_MEMORY_MB * MB), "--tmpfs", "/dev/shm"]
    line += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/project"]
    line += [str(python), "-I", "-c", (HERE / "relay.py").read_text(), json.dumps(_relay_settings(limits))]
    if scratch.owner is None:
        return line
    user, group = scratch.owner
    order = {"user": user, "group": group, "mounts": reach.mounts, "command": line}
    return [sys.executable, "-I", "-S", str(HERE / "unroot.py"), json.dumps(order)]


def _relay_settings(limits: Limits) -> dict[str, object]:
    # These only bound what can happen between two looks of the watchdog, which names the limit.
    ceilings = {
        "RLIMIT_DATA": (limits.memory_mb * 2 + 512) * MB,
        "RLIMIT_FSIZE": (limits.disk_mb + 1) * MB,
        # This one counts threads too.
        "RLIMIT_NPROC": limits.processes * 4 + 64,
        "RLIMIT_NOFILE": 1024,
        "RLIMIT_CORE": 0,
    }
    return {"ceilings": ceilings, "output_bytes": limits.output_bytes}


def _links(path: Path) -> list[Path]:
    if not path.is_symlink():
        return []
    return [path, *_links(Path(os.path.normpath(path.parent / path.readlink())))]


class _Reach:
    """Gives each path that the kernel's user cannot reach a mount point that it can."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self.mounts: dict[str, str] = {}

    def __call__(self, path: Path) -> Path:
        if not self._scratch.owner or not path.exists() or open_to_all(*path.parents):
            return path
        point = self._scratch.path / "mounts"
        for part in path.parts[1:]:
            point.mkdir(exist_ok=True)
            point.chmod(0o755)
            point /= part
        if path.is_dir():
            point.mkdir(exist_ok=True)
        else:
            point.touch()
        self.mounts[str(path)] = str(point)
        return point
