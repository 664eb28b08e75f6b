from footnoter.core.model import ToolRequest
from footnoter.llm.local.wire import Reply, is_looping


def test_only_endless_repetition_is_a_loop():
    assert is_looping("Well. " + "The plug is type L. " * 13)
    assert not is_looping("".join(f"Model {n} runs on 230 V and costs 1,000,000.\n" for n in range(40)))


def test_a_tool_call_is_gathered_from_its_pieces():
    reply = Reply(str)
    for part in (
        {"id": "c1", "function": {"name": "add", "arguments": '{"a"'}},
        {"function": {"arguments": ":1}"}},
    ):
        reply.add({"choices": [{"delta": {"tool_calls": [{"index": 0, **part}]}}]})
    assert reply.completion().tool_requests == (ToolRequest("c1", "add", '{"a":1}'),)
