"""The seccomp filter for system calls that would get around the sandbox's namespaces or its watchdog."""

import errno
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager

MACHINES = ("x86_64", "aarch64")
# Each pair has a number for each machine.
ARCHITECTURE = (0xC000003E, 0xC00000B7)
SOCKET = (41, 198)
DENIED = {
    # These hold memory that belongs to no process.
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    # The server's keyring is inherited.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # It makes calls that no filter sees.
    "io_uring_setup": (425, 425),
}
# A network namespace does not confine every family: vsock reaches a virtual machine's host.
FAMILIES = ("AF_UNIX", "AF_INET", "AF_INET6", "AF_NETLINK")

LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06
NUMBER_AT, ARCHITECTURE_AT, FIRST_ARGUMENT_AT = 0, 4, 16
X32_CALLS = 0x40000000
ALLOW = (RETURN, 0, 0, 0x7FFF0000)
DENY = (RETURN, 0, 0, 0x00050000 | errno.ENOSYS)


@contextmanager
def syscall_filter(machine: str) -> Iterator[int]:
    """A descriptor from which bubblewrap can read the compiled filter."""
    column = MACHINES.index(machine)
    # An instruction is an operation, how many to skip if true, how many if false, and an operand.
    program = [(LOAD, 0, 0, ARCHITECTURE_AT), (IF_EQUAL, 1, 0, ARCHITECTURE[column]), DENY]
    program += [(LOAD, 0, 0, NUMBER_AT), (IF_AT_LEAST, 0, 1, X32_CALLS), DENY]
    for numbers in DENIED.values():
        program += [(IF_EQUAL, 0, 1, numbers[column]), DENY]
    program += [(IF_EQUAL, 1, 0, SOCKET[column]), ALLOW, (LOAD, 0, 0, FIRST_ARGUMENT_AT)]
    for family in FAMILIES:
        program += [(IF_EQUAL, 0, 1, getattr(socket, family)), ALLOW]
    program.append(DENY)
    reader, writer = os.pipe()
    with os.fdopen(writer, "wb") as pipe:
        pipe.writelines(struct.pack("=HBBI", *instruction) for instruction in program)
    try:
        yield reader
    finally:
        os.close(reader)
