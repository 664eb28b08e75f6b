"""The `footnoter` command with a stand-in embedding model, which a test can hold up in the middle of a job."""

import os
import time
from pathlib import Path

from footnoter import wiring
from footnoter.cli.main import main
from tests.support.embedder import WordEmbedder


class HeldEmbedder(WordEmbedder):
    """While the folder `hold` exists, it leaves its process's id there and waits."""

    problem = None

    def start(self):
        pass

    def wait(self, timeout):
        return True

    def embed_passages(self, texts):
        if (hold := Path("hold")).exists():
            (hold / str(os.getpid())).touch()
        while hold.exists():
            time.sleep(0.02)
        return self.embed_queries([text.replace("lutra", "otters") for text in texts])


if __name__ == "__main__":
    wiring.build_embedder = lambda _: HeldEmbedder()
    wiring.ExampleVectors = lambda *_: None
    main()
