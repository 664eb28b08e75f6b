"""The sandbox's first program: gives up what it must, says that it is ready, and runs the code it is sent."""

import errno
import gc
import json
import linecache
import os
import resource
import signal
import site
import sys
import threading
import traceback
from types import ModuleType
from typing import Any

READY = b"\x06"
# How a limit that the kernel enforced is reported.
EXIT_CODES = {"memory": 201, "processes": 202, "scratch": 203}
_OPEN_FILES = 128
# The usual 8 MB each would use up the address space long before the limit on threads.
_THREAD_STACK_BYTES = 2 * 1024 * 1024


def confine(terms: dict[str, Any]) -> None:
    if user := terms.get("user"):
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    if not os.geteuid():
        sys.exit("The sandbox would have run as root.")
    limits = {
        resource.RLIMIT_AS: terms["memory"],
        resource.RLIMIT_NPROC: terms.get("processes"),
        resource.RLIMIT_NOFILE: _OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        if most is not None:
            resource.setrlimit(kind, (most, most))
    # The soft limit ends it with SIGXCPU, which tells the cause. The hard one is for code that ignores that.
    resource.setrlimit(resource.RLIMIT_CPU, (terms["cpu"], terms["cpu"] + 1))
    # For a container that outlives Footnoter.
    signal.alarm(terms["alarm"])
    threading.stack_size(_THREAD_STACK_BYTES)


def run_as_main(code: str, filename: str) -> None:
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = filename
    sys.argv = [filename]
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    exec(compile(code, filename, "exec"), vars(module))


def exit_if_limit(error: BaseException) -> None:
    number = error.errno if isinstance(error, OSError) else None
    if isinstance(error, MemoryError) or number == errno.ENOMEM:
        os._exit(EXIT_CODES["memory"])
    if number == errno.EAGAIN or (isinstance(error, RuntimeError) and "start new thread" in str(error)):
        os._exit(EXIT_CODES["processes"])
    if number == errno.ENOSPC:
        os._exit(EXIT_CODES["scratch"])


def main() -> None:
    terms = json.loads(sys.argv[1])
    confine(terms)
    sys.path += terms.get("path", [])
    site.setquit()
    # Loading the MCP SDK makes many objects and little garbage.
    gc.set_threshold(100_000)
    # Lets the program that follows use the two functions above.
    sys.modules["launch"] = sys.modules["__main__"]
    os.write(1, READY)
    job = json.loads(sys.stdin.buffer.readline())
    try:
        run_as_main(job["code"], job["filename"])
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != job["filename"]:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        exit_if_limit(error)
        sys.exit(1)


if __name__ == "__main__":
    main()
