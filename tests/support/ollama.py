"""A real Ollama on a free loopback port, with its own models folder."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support.needs import unavailable

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODEL_NAME = "smollm2:test"
START_SECONDS = 60
CHATML = (
    'TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n'
    '{{ end }}<|im_start|>assistant\n"""\nPARAMETER stop <|im_end|>\n'
)


@contextmanager
def running_ollama(weights=None, name=MODEL_NAME):
    """Yield the address of an Ollama that has `weights` (a GGUF file or a safetensors folder) as `name`."""
    binary = shutil.which("ollama") or unavailable("ollama is not on PATH")
    with tempfile.TemporaryDirectory(prefix="footnoter-ollama-") as folder:
        home = Path(folder)
        (home / "Modelfile").write_text(f"FROM {weights or _copy_of_small_model(home / 'weights')}\n{CHATML}")
        host = f"http://127.0.0.1:{_free_port()}"
        own = {"HOME": folder, "OLLAMA_MODELS": str(home / "models"), "OLLAMA_HOST": host}
        environment = {**os.environ, **own, "OLLAMA_NO_CLOUD": "1"}
        log = home / "ollama.log"
        with log.open("w") as output:
            server = subprocess.Popen([binary, "serve"], env=environment, stdout=output, stderr=output)
        try:
            _wait_until_up(host, server, log)
            command = [binary, "create", name, "-f", str(home / "Modelfile")]
            made = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
            assert made.returncode == 0, made.stderr[-2000:]
            yield host
        finally:
            server.terminate()
            try:
                server.wait(30)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()


def _copy_of_small_model(folder):
    """A copy, because Ollama won't follow the cache's links out of the folder."""
    from huggingface_hub import try_to_load_from_cache

    weights = try_to_load_from_cache(SMALL_MODEL, "model.safetensors")
    if not isinstance(weights, str):
        unavailable(f"{SMALL_MODEL} is not in the Hugging Face cache")
    folder.mkdir()
    for file in [Path(weights), *Path(weights).parent.glob("*.json")]:
        shutil.copyfile(file, folder / file.name)
    return folder


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_until_up(host, server, log):
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            httpx.get(f"{host}/api/version", trust_env=False).raise_for_status()
            return
        except httpx.HTTPError:
            time.sleep(0.1)
    raise RuntimeError(f"Ollama did not start:\n{log.read_text()[-2000:]}")
