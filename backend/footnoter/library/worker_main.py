"""A worker process: one JSON request per line on standard input, one reply per line on standard output."""

import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from footnoter.core.errors import FootnoterError
from footnoter.library.pdf.boxes import Locator


def _limit_resources(memory_mb: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    # A core dump would hold the document, and perhaps its password.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The parent enforces the cap. This stops an allocation too sudden for it to see; macOS refuses it.
    backstop = (2 * memory_mb + 1024) * 2**20
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (backstop, backstop))


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _function(name: str) -> Any:
    """As in "pdf.text.read". A worker imports only the readers that it is asked for."""
    module, _, function = name.rpartition(".")
    return getattr(import_module(f"footnoter.library.{module}"), function)


def main(memory_mb: int) -> None:
    # A signal to the whole group is the parent's to handle; dying of it would look like a bad file.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    _limit_resources(memory_mb)
    # Whatever a library prints must not land among the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    locator = Locator()
    held: dict[str, Callable[..., Any]] = {"locate": locator.locate, "forget": locator.forget}
    for line in sys.stdin.buffer:
        task, arguments = json.loads(line)
        try:
            reply = {"result": (held.get(task) or _function(task))(**arguments)}
        except FootnoterError as error:
            reply = {"code": error.code, "detail": error.detail}
        except MemoryError:
            reply = {"out_of_memory": True}
        except Exception as error:
            detail = f"This file could not be read ({type(error).__name__}). Export it again."
            reply = {"code": "unreadable", "detail": detail}
        print(json.dumps(reply, default=vars), file=replies, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
