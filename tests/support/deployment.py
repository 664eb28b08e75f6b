"""The shipped compose file and nginx configuration, read by the real programs."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import unavailable

ROOT = Path(__file__).parents[2]
_NGINX_FOLDERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def compose_services(*options, **variables):
    """What `docker compose config` makes of the files. It needs no engine, and reads no `.env`."""
    program = shutil.which("docker-compose") or unavailable("docker-compose is not on PATH")
    command = [program, "--env-file", os.devnull, *options, "config", "--no-env-resolution", "--format=json"]
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def wait_for_port(host, port, process):
    while True:
        assert process.poll() is None, f"{process.args} ended before it listened"
        try:
            return socket.create_connection((host, port)).close()
        except ConnectionError:
            time.sleep(0.05)


@contextmanager
def running_nginx(site, folder, port, replacements):
    """Serves deploy/nginx/`site` on a loopback port, with its addresses and paths replaced."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or unavailable("needs nginx")
    text = (ROOT / "deploy/nginx" / site).read_text().replace("/etc/nginx/", f"{ROOT}/deploy/nginx/")
    for shipped, local in replacements.items():
        assert shipped in text, shipped
        text = text.replace(shipped, str(local))
    temporary = "".join(f"{name}_temp_path {folder}/{name};" for name in _NGINX_FOLDERS)
    config = folder / "nginx.conf"
    config.write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"http {{ access_log off; {temporary}\n{text}}}"
    )
    with subprocess.Popen([program, "-c", config, "-e", folder / "nginx.log"]) as process:
        try:
            wait_for_port("127.0.0.1", port, process)
            yield
        finally:
            process.terminate()
