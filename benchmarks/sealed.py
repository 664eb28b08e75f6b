"""Settings under which a server has nothing to contact, whatever it is sent."""

import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from unittest.mock import patch

_KEPT = ("PATH", "HOME", "LANG", "TMPDIR")


@contextmanager
def sealed_environment(**settings: str) -> Iterator[None]:
    """For this process and its children: an empty data folder, and none of your keys, addresses or `.env`."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder), socket.socket() as no_ollama:
        # Ours, and not listening. Left unset, the server would look for Ollama on its usual port.
        no_ollama.bind(("127.0.0.1", 0))
        sealed = {name: os.environ[name] for name in _KEPT if name in os.environ} | {
            "FOOTNOTER_DATA_DIR": f"{folder}/data",
            "FOOTNOTER_CACHE_DIR": f"{folder}/cache",
            "FOOTNOTER_PROVIDER": "extractive",
            "FOOTNOTER_LOCAL_MODEL": f"{folder}/absent.gguf",
            "FOOTNOTER_EMBEDDING_MODEL": "none",
            "FOOTNOTER_RERANKER_MODEL": "none",
            "FOOTNOTER_OCR": "false",
            "FOOTNOTER_SANDBOX": "off",
            "FOOTNOTER_TOOL_SERVERS": "none",
            "FOOTNOTER_MAX_RETRIES": "0",
            "HF_HUB_OFFLINE": "1",
            "OLLAMA_HOST": f"http://127.0.0.1:{no_ollama.getsockname()[1]}",
        }
        with patch.dict(os.environ, sealed | settings, clear=True):
            yield
