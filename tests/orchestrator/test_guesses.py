import pytest

from tests.support.library import MemoryLibrary
from tests.support.model import ScriptedModel, plan_reply, small_model
from tests.support.orchestration import ask

PAGES = [
    "Harbour survey\n\nBy Ines Vidal",
    "The crane was repaired in the harbour. Gulls nest on the pier. The plug is Type A.\n\n"
    "The red tug weighs 40 tonnes. The blue tug weighs 55 tonnes. The ferry is the fastest boat. "
    "The pilots sail a Corvo 12 launch.",
    "Services\n• Towing\n• Fuel\n• Mooring\n• Painting\n• Diving\n• Salvage\n• Pilots",
]


async def result_of(question, *replies, model=small_model):
    library = MemoryLibrary({"survey.pdf": PAGES})
    scripted = model(plan_reply("internal_agent"), *replies)
    return (await ask(question, scripted, library=library, ticked=["survey.pdf"])).result


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("Who repaired the crane in the harbour?", "The crane was repaired in the harbour."),
        ("Who built the pilots' launch?", "The pilots' launch is built by Corvo."),
        ("How many gulls nest here?", "Gulls nest on the pier."),
        ("Which tug is heavier?", "The red tug is the heavier tug."),
        ("Who repaired the crane?", "A welder from Oslo did the job. Gulls nest on the pier."),
    ],
)
async def test_a_small_models_non_answer_is_not_found(question, reply):
    assert (await result_of(question, reply)).status == "not_found"
    assert (await result_of(question, reply, model=ScriptedModel)).status == "answered"


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("Was the crane repaired in the harbour?", "Yes, the crane was repaired in the harbour."),
        ("What type is the plug?", "The plug is Type A."),
        ("Which tug is heavier?", "The blue tug weighs 55 tonnes."),
        ("Which boat is fastest?", "The ferry is the fastest boat."),
        ("Where do gulls nest?", "Gulls nest on the pier. They lay three speckled eggs."),
        (
            "What services exist?",
            "Services include towing, fuel, mooring, painting, diving, salvage and pilots.",
        ),
    ],
)
async def test_a_real_answer_stands(question, reply):
    result = await result_of(question, reply)
    assert result.status == "answered" and result.claims[0].source == "document"


async def test_the_author_is_quoted_from_the_first_page():
    result = await result_of("Who wrote this report?")
    assert [citation.quote for citation in result.citations] == ["Harbour survey", "By Ines Vidal"]
