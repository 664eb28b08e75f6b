"""What the benchmarks that use a real model share."""

import hashlib
import json
import time
from pathlib import Path

from footnoter.settings import Settings


def add_model_arguments(parser):
    parser.add_argument("--provider", default="local")
    parser.add_argument("--model", help="one of the provider's models; for `local`, a hub name or path")
    parser.add_argument("--verbose", action="store_true", help="print each failure")


def settings_for(arguments, data_dir, **others):
    return Settings(data_dir=data_dir, provider=arguments.provider, model=arguments.model, **others)


def load_cases(name):
    lines = (Path(__file__).with_name("cases") / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines if line.strip()]


class RememberingModel:
    """Answers a prompt that it has seen from memory. Decoding is greedy, so the reply would be the same.

    Strategies and wirings share most of their prompts, and a CPU takes seconds over each.
    """

    def __init__(self, model, replies):
        self._model = model
        self._replies = replies
        # What the remembered replies took when they were made.
        self.seconds_saved = 0.0

    def __getattr__(self, name):
        return getattr(self._model, name)

    async def stream(self, prompt):
        key = hashlib.sha256(f"{self._model.name}{prompt!r}".encode()).hexdigest()
        if key in self._replies:
            completion, seconds = self._replies[key]
            self.seconds_saved += seconds
        else:
            started = time.perf_counter()
            completion = [piece async for piece in self._model.stream(prompt)][-1]
            self._replies[key] = completion, time.perf_counter() - started
            if hasattr(self._replies, "sync"):
                # A run that is stopped keeps what it has paid for.
                self._replies.sync()
        yield completion.text
        yield completion
