"""The child process. It reads one job from stdin and reports on stdout, a JSON object a line."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from footnoter.core.errors import FootnoterError

PROMPT_CACHE_MIB = 2048
# llama.cpp notices a cancelled request only between batches.
_BATCH_TOKENS = 128


def main() -> None:
    reports = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def send(**message: object) -> None:
        print(json.dumps(message), file=reports, flush=True)

    job = json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        if job.pop("job") == "prepare":
            _prepare(send, **job)
        else:
            _serve(send, **job)
    except FootnoterError as error:
        send(error=error.detail)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        send(error=f"{str(error).rstrip('.')}. Check the model's files and free memory and disk space.")
    os._exit(0)


def _exit_with_parent() -> None:
    # The pipe closes however the parent ends, even by SIGKILL.
    while os.read(0, 1):
        pass
    os._exit(0)


def _prepare(send: Callable[..., None], name: str, folder: str) -> None:
    from footnoter.llm.local.prepare import prepare

    def report(state: str, message: str, fraction: float | None) -> None:
        send(state=state, message=message, fraction=fraction)

    send(result=prepare(name, Path(folder), report).model_dump(mode="json"))


def _serve(send: Callable[..., None], gguf: str, context_tokens: int, key: str) -> None:
    import xllamacpp as llama

    params = llama.CommonParams()
    params.model.path = gguf
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = 1
    params.n_threads_http = 4
    params.n_ctx = context_tokens
    params.n_parallel = 1
    params.n_batch = params.n_ubatch = _BATCH_TOKENS
    params.cache_ram_mib = PROMPT_CACHE_MIB
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _usable_cores()
    # On a CPU it reads no faster, and writes half as fast after a thousand tokens of prompt.
    if sys.platform != "darwin":
        params.flash_attn_type = llama.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.fit_params = False
    params.warmup = False
    # Weights are repacked as they load; mapping the file as well would hold them twice.
    params.load_mode = llama.llama_load_mode.LLAMA_LOAD_MODE_NONE
    server = llama.Server(params)
    send(result=server.listening_address)
    while True:
        time.sleep(3600)


def _usable_cores() -> int:
    import psutil

    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        limits.append(int(quota) // int(period))
    except (OSError, ValueError):
        pass  # Not in a container with a CPU quota.
    return max(1, min(limits))


if __name__ == "__main__":
    main()
