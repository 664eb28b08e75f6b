"""What the scripted model behind the `compatible` provider says."""

import json
import threading

PAUSE = object()


class Script:
    """`pieces` is the reply to every call but planning. At a PAUSE it waits for `resume()`."""

    def __init__(self):
        self._go = threading.Semaphore(0)
        self.reset()

    def reset(self):
        self.resume(10)
        self._go = threading.Semaphore(0)
        self.agents = ["internal_agent"]
        self.pieces = ["Nothing was scripted."]
        self.refusal = None

    def resume(self, pauses=1):
        self._go.release(pauses)

    def answer(self, body):
        if self.refusal:
            return self.refusal
        if "response_format" in body:
            return json.dumps({"steps": [{"agent": agent, "task": ""} for agent in self.agents]})
        return self._write(self.pieces, self._go)

    @staticmethod
    def _write(pieces, go):
        for piece in pieces:
            if piece is PAUSE:
                go.acquire(timeout=60)
            else:
                yield piece
