"""A real S3-compatible server, SeaweedFS, in a temporary folder and on loopback ports."""

import json
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.support.needs import unavailable

BUCKET, KEY, SECRET = "library", "test-key-id", "test-secret-key"
_PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
_START_SECONDS = 120


class S3Server:
    def __init__(self, port):
        self.port = port

    def variables(self):
        """The settings for a new, empty prefix."""
        return {
            "FOOTNOTER_STORAGE_URL": f"s3://{BUCKET}/{uuid.uuid4().hex}",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
        }


@contextmanager
def running_s3():
    if not shutil.which("weed"):
        unavailable("needs SeaweedFS: weed is not on PATH")
    with tempfile.TemporaryDirectory(prefix="s3-") as name:
        folder, ports = Path(name), _free_ports()
        keys = [{"accessKey": KEY, "secretKey": SECRET}]
        identity = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = ports | {
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 4000,
            "volume.max": 32,
            "volume.minFreeSpace": 0,
            "filer.localSocket": folder / "filer.sock",
            "s3": "true",
            "s3.config": folder / "s3.json",
            "s3.localSocket": folder / "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [shutil.which("weed"), "server", *(f"-{key}={value}" for key, value in options.items())]
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env={"HOME": name})
        try:
            _make_bucket(process, ports, folder / "log")
            yield S3Server(ports["s3.port"])
        finally:
            process.kill()
            process.wait()
            for port in ports.values():
                for left in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                    left.unlink(missing_ok=True)


def _free_ports():
    with ExitStack() as stack:
        held = {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))) for name in _PORTS}
        return {name: each.getsockname()[1] for name, each in held.items()}


def _make_bucket(process, ports, log):
    """SeaweedFS makes a bucket at an admin's first write to it, which also waits for its volumes."""
    client = S3Store(
        BUCKET,
        endpoint=f"http://127.0.0.1:{ports['s3.port']}",
        access_key_id=KEY,
        secret_access_key=SECRET,
        client_options={"allow_http": True},
        retry_config={"max_retries": 0},
    )
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(BaseError, FileNotFoundError):
            client.put("ready", b"ready")
            # A young master may take the first write at once, and hold up the next while it makes volumes.
            client.put("ready", b"ready")
            return
        time.sleep(0.2)
    raise AssertionError(f"SeaweedFS did not start:\n{log.read_text()[-3000:]}")
