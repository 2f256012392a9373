"""A script that gives up root and becomes bubblewrap, keeping the paths that it needs in reach.

The kernel's user cannot enter root's home, where Python may live. Such paths are first mounted on
reachable ones, in a mount namespace that nothing else sees.
"""

import ctypes
import json
import os
import sys

CLONE_NEWNS = 0x20000
MS_BIND = 0x1000
MS_REC = 0x4000
MS_SLAVE = 0x80000


def main(user: int, group: int, mounts: dict[str, str], command: list[str]) -> None:
    libc = ctypes.CDLL(None, use_errno=True)

    def check(result: int) -> None:
        if result != 0:
            sys.exit(f"Could not mount Python for the kernel's user: {os.strerror(ctypes.get_errno())}")

    if mounts:
        check(libc.unshare(CLONE_NEWNS))
        check(libc.mount(None, b"/", None, ctypes.c_ulong(MS_REC | MS_SLAVE), None))
    for source, target in mounts.items():
        flags = ctypes.c_ulong(MS_BIND | MS_REC)
        check(libc.mount(os.fsencode(source), os.fsencode(target), None, flags, None))
    os.setgroups([])
    os.setgid(group)
    os.setuid(user)
    os.execve(command[0], command, {})


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
