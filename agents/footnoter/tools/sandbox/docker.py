"""A sandbox that is a container of the image built from Dockerfile.sandbox."""

import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from footnoter.tools.sandbox.limits import Limits
from footnoter.tools.sandbox.running import Started, Unusable, launch_arguments

_REMOVAL_SECONDS = 20
# Docker copies these from its own configuration into every container, passwords included.
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY")


class Docker:
    name = "Docker"

    def __init__(self, image: str) -> None:
        self._image = image
        self.fix = f"To use Docker, start it and run `docker build -t {image} -f Dockerfile.sandbox .`."

    @contextmanager
    def start(self, limits: Limits) -> Iterator[Started]:
        if sys.platform == "win32":
            raise Unusable("on Windows, Footnoter must run under WSL to use it")
        if not (program := shutil.which("docker")):
            raise Unusable("it is not installed")
        container = f"footnoter-sandbox-{uuid.uuid4().hex}"
        command = [program, "run", "--name", container, *_options(limits), self._image]
        command += ["python", *launch_arguments(limits)]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as process:
            try:
                yield Started(process, killed_for="memory")
            finally:
                # Killing the client would leave the container running.
                if process.poll() is None:
                    with suppress(subprocess.TimeoutExpired):
                        removal = [program, "rm", "--force", container]
                        subprocess.run(removal, capture_output=True, timeout=_REMOVAL_SECONDS)
                    process.kill()


def _options(limits: Limits) -> list[str]:
    return [
        *("--rm", "--interactive", "--init", "--pull=never", "--log-driver=none"),
        *("--network=none", "--ipc=none", "--read-only", "--workdir=/tmp"),
        f"--tmpfs=/tmp:size={limits.scratch_mb}m,mode=1777",
        *("--user=65534:65534", "--cap-drop=ALL", "--security-opt=no-new-privileges"),
        *(f"--memory={limits.memory_mb}m", f"--memory-swap={limits.memory_mb}m"),
        *("--cpus=0.5", f"--pids-limit={limits.processes}"),
        *(f"--env={spelling}=" for name in _PROXIES for spelling in (name, name.lower())),
    ]
