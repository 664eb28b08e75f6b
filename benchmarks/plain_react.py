"""The peer for the tool benchmark: a ReAct loop with no help from code beyond a JSON schema."""

from footnoter.core.arguments import compact, parameters_of, required_of, signature
from footnoter.core.model import Message, Prompt
from footnoter.core.replies import object_schema, read_object

INSTRUCTIONS = """Do the user's task with the tools. Each turn, reply in JSON with a short thought and one action.
You will be shown its result. When the task is done, or if it needs no tool, use "finish" with your answer.
Tools:
"""


async def plain_react(task, tools, call, model, max_steps, hopeless):
    """`call(name, arguments)` gives the observation. `hopeless()` ends a run that can no longer pass."""
    actions = {tool.name: object_schema(parameters_of(tool), required_of(tool)) for tool in tools}
    actions["finish"] = object_schema({"answer": {"type": "string", "maxLength": 300}})
    choice = [
        object_schema({"tool": {"const": name}, "arguments": schema}) for name, schema in actions.items()
    ]
    schema = object_schema({"thought": {"type": "string", "maxLength": 70}, "action": {"anyOf": choice}})
    listed = "\n".join(f"{signature(tool)}: {tool.description}" for tool in tools)
    messages = [Message("system", INSTRUCTIONS + listed), Message("user", task)]
    for _ in range(max_steps):
        turn = read_object((await model.ask("react", Prompt(messages, 250, schema))).text)
        action = turn.get("action") or {}
        if action.get("tool", "finish") == "finish":
            return str(action.get("arguments", {}).get("answer", ""))
        observation = await call(action["tool"], action.get("arguments") or {})
        if hopeless():
            break
        messages += [Message("assistant", compact(turn)), Message("user", observation)]
    return ""
