"""A sandbox made of Linux namespaces."""

import json
import os
import platform
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from footnoter.tools.sandbox import seccomp, usage
from footnoter.tools.sandbox.limits import MEGABYTE, Limits
from footnoter.tools.sandbox.running import Started, Unusable, launch_arguments
from footnoter.tools.sandbox.runtime import PACKAGES, Runtime, find_runtime

# The last stops each thread from reserving 64 MB of address space.
_ENVIRONMENT = {"HOME": "/tmp", "LANG": "C.UTF-8", "MALLOC_ARENA_MAX": "1"}
_NOBODY = "65534"
# Above the ids that Linux distributions give to people, services and containers.
_UNUSED_IDS = range(0x70000000, 0x7FFE0000)
_DYING_SECONDS = 10


class Bubblewrap:
    name = "bubblewrap"
    fix = (
        "On Linux, install bubblewrap 0.8 or later (`apt install bubblewrap`), "
        "and allow it to make user namespaces."
    )

    def __init__(self, private: Sequence[Path] = ()) -> None:
        """`private` paths are hidden even if they lie inside a folder that the sandbox needs."""
        self._private = private

    @contextmanager
    def start(self, limits: Limits) -> Iterator[Started]:
        if sys.platform != "linux" or platform.machine() not in seccomp.MACHINES:
            raise Unusable("it needs Linux on x86-64 or ARM64")
        if not (program := shutil.which("bwrap")):
            raise Unusable("it is not installed")
        runtime = find_runtime()
        # The kernel exempts root from the limit on processes, under whatever id a user namespace shows it.
        # So root's sandbox really becomes another user, and one of its own, since the count is by user.
        user = secrets.choice(_UNUSED_IDS) if _is_real_root() else None
        with ExitStack() as stack:
            rules, report = (stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(2))
            rules.write(seccomp.program(platform.machine()))
            rules.seek(0)
            command = [
                program,
                *_isolation(as_root=user is not None),
                *("--seccomp", str(rules.fileno()), "--info-fd", str(report.fileno())),
                *_file_system(runtime, self._private, limits),
                *(str(runtime.python), "-S"),
                *launch_arguments(limits, user=user, processes=limits.processes, path=[str(PACKAGES)]),
            ]
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                # Its first process keeps this environment, where the others could read it.
                env={},
                pass_fds=(rules.fileno(), report.fileno()),
                start_new_session=True,
            )
            stack.enter_context(process)
            first = _FirstProcess(report.fileno())
            stack.callback(first.end, process)
            yield Started(process, lambda: usage.exceeded(first.root(), limits))


class _FirstProcess:
    """Process 1 of the sandbox. The kernel lets it end only after all the others have."""

    def __init__(self, report: int) -> None:
        self._report = report
        self._process: psutil.Process | None = None
        self._root: int | None = None

    def root(self) -> Path:
        """Opened before any code runs, so that the code can't put it out of reach."""
        if self._root is None:
            self._process = psutil.Process(json.loads(os.pread(self._report, 4096, 0))["child-pid"])
            self._root = os.open(f"/proc/{self._process.pid}/root", os.O_RDONLY)
        return Path(f"/proc/self/fd/{self._root}")

    def end(self, bubblewrap: subprocess.Popen[bytes]) -> None:
        if self._root is not None:
            os.close(self._root)
        if self._process:
            with suppress(psutil.NoSuchProcess):
                self._process.kill()
                deadline = time.monotonic() + _DYING_SECONDS
                while self._process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                    time.sleep(0.002)
        bubblewrap.kill()


def _is_real_root() -> bool:
    """In a rootless container, root is an ordinary user of the machine."""
    return os.getuid() == 0 and Path("/proc/self/uid_map").read_text().split()[:2] == ["0", "0"]


def _isolation(as_root: bool) -> list[str]:
    options = ["--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try"]
    options += ["--hostname", "sandbox", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    if as_root:
        # inside/launch.py uses these to change user, which ends them.
        return [*options, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    return [*options, "--unshare-user", "--disable-userns", "--uid", _NOBODY, "--gid", _NOBODY]


def _file_system(runtime: Runtime, private: Sequence[Path], limits: Limits) -> list[str]:
    options = ["--proc", "/proc", "--perms", "1777", "--size", str(limits.scratch_mb * MEGABYTE)]
    options += ["--tmpfs", "/tmp", "--chdir", "/tmp", "--perms", "0755", "--dir", "/dev"]
    # No /dev/zero, whose shared mappings are memory that could not be counted.
    for device in ("/dev/null", "/dev/random", "/dev/urandom"):
        options += ["--dev-bind", device, device]
    options += ["--symlink", "/tmp", "/dev/shm"]
    secret = {path.resolve() for path in (*runtime.hidden, *private) if path.exists()}
    folders = {up for place in runtime.files for up in place.parents[:-1]}
    for folder in sorted(folders):
        options += ["--perms", "0755", "--dir", str(folder)]
    for place, source in runtime.files.items():
        options += ["--ro-bind", str(source), str(place)]
        real = source.resolve()
        within = {path for path in secret if real in path.parents}
        for path in within:
            # One that is inside another is hidden with it.
            if within.isdisjoint(path.parents):
                inside = str(place / path.relative_to(real))
                empty_folder = ["--tmpfs", inside, "--remount-ro", inside]
                options += empty_folder if path.is_dir() else ["--ro-bind", "/dev/null", inside]
    for name, value in (_ENVIRONMENT | runtime.environment).items():
        options += ["--setenv", name, value]
    return [*options, "--remount-ro", "/"]
