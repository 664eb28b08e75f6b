from types import SimpleNamespace

from footnoter.agents.history import with_memory
from footnoter.core.memory import Recollection, SummaryLine
from footnoter.core.model import ModelProfile
from footnoter.orchestrator.execution import memory_without_documents

MEMORY = Recollection(summary=[SummaryLine("Who wrote Emma?", "Austen."), SummaryLine("The rent?", "", True)])


def test_a_small_model_sees_only_the_part_of_a_summary_that_the_request_needs():
    profile = ModelProfile(4096, billions_of_parameters=1.7)
    small = SimpleNamespace(profile=profile, count_tokens=len, clip=lambda text, _: text)
    assert with_memory("Suggest a dinner", MEMORY, small) == "Suggest a dinner"
    about_emma = with_memory("Is Emma long?", MEMORY, small)
    assert "Austen" in about_emma and "rent" not in about_emma
    looking_back = with_memory("What did we cover?", memory_without_documents(MEMORY), small)
    assert "Austen" in looking_back and "rent" not in looking_back
