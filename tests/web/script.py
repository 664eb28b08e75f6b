"""What the scripted model behind the `compatible` provider says."""

import json
import threading

PAUSE = object()


class Script:
    """`pieces` is the reply to every call without a schema. At a PAUSE it waits for `resume()`.

    A skill gets `tools` as its steps and takes their values from `arguments`. ReAct takes `actions` in turn.
    """

    def __init__(self):
        self._go = threading.Semaphore(0)
        self.reset()

    def reset(self):
        self.resume(10)
        self._go = threading.Semaphore(0)
        self.agents = ["internal_agent"]
        self.pieces = ["Nothing was scripted."]
        self.refusal = None
        self.tools = []
        self.arguments = {}
        self.actions = []

    def resume(self, pauses=1):
        self._go.release(pauses)

    def answer(self, body):
        if self.refusal:
            return self.refusal
        if "response_format" in body:
            return json.dumps(self._fill(body["response_format"]["json_schema"]["schema"]["properties"]))
        return self._write(self.pieces, self._go)

    def _fill(self, wanted):
        if "steps" in wanted:
            return {"steps": [{"agent": agent, "task": ""} for agent in self.agents]}
        if "tools" in wanted:
            return {"tools": self.tools}
        if "action" in wanted:
            tool, arguments = self.actions.pop(0) if self.actions else ("finish", {})
            return {"thought": f"Next is {tool}.", "action": {"tool": tool, "arguments": arguments}}
        return {
            name: self.arguments.get(name, schema.get("enum", [""])[0]) for name, schema in wanted.items()
        }

    @staticmethod
    def _write(pieces, go):
        for piece in pieces:
            if piece is PAUSE:
                go.acquire(timeout=60)
            else:
                yield piece
