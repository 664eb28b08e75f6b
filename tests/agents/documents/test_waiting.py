from footnoter.agents.documents import waiting
from tests.support.library import MemoryLibrary
from tests.support.model import ScriptedModel, plan_reply
from tests.support.orchestration import ask

PLAN = plan_reply("internal_agent")


async def test_many_pending_pages_are_named_in_a_not_found():
    library = MemoryLibrary()
    library.add("scan.pdf", ["The rent is €900.", *[""] * 8], pending_pages=list(range(2, 10)))
    run = await ask("Who signed?", ScriptedModel(PLAN, "NOT_FOUND"), library=library, ticked=["scan.pdf"])
    assert "OCR is still reading pages 2, 3" in run.result.answer and not run.result.coverage[0].complete


async def test_a_question_waits_for_a_short_scan(monkeypatch):
    library, read = MemoryLibrary(), MemoryLibrary({"scan.pdf": ["The rent is €900."]})
    library.add("scan.pdf", [""], pending_pages=[1])

    async def finish_reading(_):
        vars(library).update(vars(read))

    monkeypatch.setattr(waiting, "sleep", finish_reading)
    model = ScriptedModel(PLAN, "The rent is €900 [1].")
    run = await ask("What is the rent?", model, library=library, ticked=["scan.pdf"])
    assert [citation.quote for citation in run.result.citations] == ["The rent is €900."]
    assert any("OCR" in event.message for event in run.events if event.type == "progress")
