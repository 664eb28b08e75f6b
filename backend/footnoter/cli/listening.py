"""Opens the port that a command serves on."""

import os
import socket

from footnoter.core.errors import FootnoterError


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise FootnoterError(
            "port_unavailable", f"Can't listen on port {port}: {reason}. Try --port."
        ) from error
    # Accepted sockets inherit this. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
