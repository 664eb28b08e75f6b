"""The system calls that a bubblewrap sandbox is refused, as a classic BPF program."""

import errno
import socket
import struct

# Each pair is for x86-64 and ARM64.
MACHINES = ("x86_64", "aarch64")
_ARCHITECTURE = (0xC000003E, 0xC00000B7)
_CLONE, _MMAP, _SOCKET = (56, 220), (9, 222), (41, 198)
_REFUSED = {
    # Memory that belongs to no process, and so could not be counted.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    "mq_open": (240, 180),
    # New namespaces, the user's keyring, and parts of the kernel that a tool has no use for.
    "unshare": (272, 97),
    "setns": (308, 268),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "ptrace": (101, 117),
    "process_vm_writev": (311, 271),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
    "syslog": (103, 116),
}
_CLONE3 = 435
_X32_CALLS = 0x40000000
_CLONE_NEWUSER = 0x10000000
_MAP_SHARED_ANONYMOUS = 0x21

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _FAIL_WITH, _KILL = 0x7FFF0000, 0x00050000, 0x80000000


def program(machine: str) -> bytes:
    column = MACHINES.index(machine)
    allow, refuse = _step(_RETURN, _ALLOW), _step(_RETURN, _FAIL_WITH | errno.EPERM)

    def refused_with(argument: int, flags: int) -> list[bytes]:
        return [_argument(argument), _step(_AND, flags), *_when(flags, [refuse]), allow]

    # A network namespace does not contain every family: a virtual machine's sockets reach its host.
    families = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6)
    sockets = [_argument(0), *(step for family in families for step in _when(family, [allow])), refuse]
    steps = [
        _step(_LOAD, _ARCHITECTURE_AT),
        _step(_IF_EQUAL, _ARCHITECTURE[column], skip_if_true=1),
        _step(_RETURN, _KILL),
        _step(_LOAD, _NUMBER_AT),
        _step(_IF_AT_LEAST, _X32_CALLS, skip_if_false=1),
        refuse,
        *(step for numbers in _REFUSED.values() for step in _when(numbers[column], [refuse])),
        # Its flags can't be inspected. Told that it does not exist, the C library uses clone.
        *_when(_CLONE3, [_step(_RETURN, _FAIL_WITH | errno.ENOSYS)]),
        *_when(_CLONE[column], refused_with(0, _CLONE_NEWUSER)),
        *_when(_MMAP[column], refused_with(3, _MAP_SHARED_ANONYMOUS)),
        *_when(_SOCKET[column], sockets),
        allow,
    ]
    return b"".join(steps)


def _when(value: int, steps: list[bytes]) -> list[bytes]:
    return [_step(_IF_EQUAL, value, skip_if_false=len(steps)), *steps]


def _argument(position: int) -> bytes:
    return _step(_LOAD, _ARGUMENTS_AT + 8 * position)


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)
