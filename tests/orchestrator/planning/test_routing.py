import pytest

from tests.support.library import MemoryLibrary
from tests.support.tooling import ToolModel, act


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Send reminders to the addresses in emails.txt", ["workspace_agent", "party_agent"]),
        ("book a hotel in Leeds + a dj for saturday", ["travel_agent", "party_agent"]),
        ("I just booked a hotel, and how do jet engines work?", ["external_agent"]),
        ("Save the kettle's warranty terms to terms.txt", ["internal_agent", "workspace_agent"]),
        ("What does notes.md say about the roof?", ["internal_agent"]),
        ("Write hello to notes.md", ["workspace_agent"]),
        ("Compose a poem, make it short", ["external_agent"]),
        ('Write "descale the kettle" to todo.txt', ["workspace_agent"]),
    ],
)
async def test_each_request_in_a_message_reaches_its_agent_in_order(hub, message, expected):
    library = MemoryLibrary()
    library.add("k1.pdf", ["The warranty terms: 24 months. Descale the kettle monthly."], title="Kettle K1")
    library.add("notes.md", ["The roof leaks."])
    run = await act(hub, message, ToolModel(small=True, agents=expected[:1]), library=library)
    assert [step.agent for step in run.result.plan.steps] == expected
