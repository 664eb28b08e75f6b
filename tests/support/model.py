"""A scripted `core.model.Model`."""

import json
import re
from dataclasses import replace

import pytest

from footnoter.core.model import Completion, ModelProfile
from footnoter.llm.tokens import estimate_prompt_tokens, estimate_tokens


def plan_reply(*steps, **fields):
    """A reply to the analysis pass. A step is an agent's name, or (name, task)."""
    pairs = [(step, "") if isinstance(step, str) else step for step in steps]
    return json.dumps({**fields, "steps": [{"agent": agent, "task": task} for agent, task in pairs]})


def text_of(prompt):
    return "\n".join(message.content for message in prompt.messages)


class Always:
    """A last step that is given for any number of calls, where their number is the code's choice."""

    def __init__(self, step):
        self.step = step


class ScriptedModel:
    """Gives `steps` in turn, and keeps every prompt in `prompts`. Other keywords go to its profile.

    A step is a text, a Completion, an exception to raise, a list of pieces (which may end in an exception),
    or a function from the prompt to one of those. Leaving a `with` block fails if any step is unused.
    """

    provider = "scripted"
    name = "scripted-model"

    def __init__(self, *steps, context_tokens=8192, **profile):
        self.profile = ModelProfile(context_tokens, **profile)
        self.prompts = []
        self._steps = list(steps)

    def __enter__(self):
        return self

    def __exit__(self, error_type, *_):
        unused = [step for step in self._steps if not isinstance(step, Always)]
        assert error_type or not unused, f"unused steps: {unused}"

    def count_tokens(self, text):
        return estimate_tokens(text)

    async def stream(self, prompt):
        # A copy, since a loop goes on adding to its list of messages.
        self.prompts.append(replace(prompt, messages=list(prompt.messages)))
        if not self._steps:
            # Not an Exception, so the code under test can't turn it into a warning.
            pytest.fail(f"an unscripted call to the model:\n{text_of(prompt)[-600:]}")
        step = self._steps[0].step if isinstance(self._steps[0], Always) else self._steps.pop(0)
        step = step(prompt) if callable(step) else step
        text = step.text if isinstance(step, Completion) else step
        pieces = re.findall(r"\s*\S+|\s+", text) if isinstance(text, str) else text
        for piece in [pieces] if isinstance(pieces, Exception) else pieces:
            if isinstance(piece, Exception):
                raise piece
            yield piece
        if not isinstance(step, Completion):
            step = Completion("".join(pieces), estimate_prompt_tokens(prompt), len(pieces))
        yield step


def small_model(*steps, **profile):
    """One that code overrules, like the embedded 1.7B model."""
    return ScriptedModel(*steps, billions_of_parameters=1.7, **profile)
