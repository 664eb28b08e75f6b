import pytest

from tests.support.library import EXAMPLES, MemoryLibrary
from tests.support.orchestration import ask, planned

SPEC, OTHER, RULES = "Italy-111.pdf", "japan-111.pdf", "australia-rules.pdf"
TEXT = (
    "Rules for kettles\n\nThe plug must be Type I. The rated voltage must be 230 V. The kettle must be quiet."
)
CONTRACT = "The supplier shall deliver within {} days. The customer shall pay within 30 days."


def library():
    return MemoryLibrary(EXAMPLES | {RULES: [TEXT]})


async def roles(question, **options):
    plan = (await planned(question, **{"library": library()} | options)).plan
    return {document.filename: document.role for document in plan.documents if document.role}


@pytest.mark.parametrize(
    "question",
    [
        "Does Italy-111.pdf meet the rules in australia-rules.pdf?",
        "Does australia-rules.pdf comply with Italy-111.pdf?",
        "Using australia-rules, check whether italy-111 complies",
        "Is my italy document compliant with the Australian rules?",
        "australia-rules vs italy-111: which requirements are not met?",
        "Check the italy spec against australia-rules",
        "Compare the italy spec with the australia rules",
        "can you tell me from my italy-111 document what i need to change for it to work in australia",
        "What must change for Australia?",
        "What must change for Australia in the italy spec?",
        "Can we sell the kettle in Australia?",
        "What would it take to sell the kettle in Australia?",
        "Is the kettle Australia compliant?",
        "Which of the australia rules does the italy spec fail?",
        "How does italy-111 measure up against the australia rules?",
        "Why does italy-111 not meet australia-rules?",
        "Is italy-111 in accordance with australia-rules?",
        "italy-111 vs australia-rules",
        "Assess the compliance of italy-111 with australia-rules",
        "How compliant is italy-111 with australia-rules?",
        "Has italy-111 met australia-rules?",
        "Which regulations in australia-rules does italy-111 violate?",
        "List the gaps between italy-111 and australia-rules",
    ],
)
async def test_the_subject_and_the_rules_are_told_apart(question):
    assert await roles(question) == {SPEC: "subject", RULES: "rules"}


@pytest.mark.parametrize("ticked", [[SPEC, RULES], [RULES, SPEC], [SPEC], [RULES]])
@pytest.mark.parametrize("question", ["Is it compliant?", "Does this meet the requirements?"])
async def test_ticked_documents_take_their_roles_from_what_they_say(question, ticked):
    assert await roles(question, ticked=ticked) == {SPEC: "subject", RULES: "rules"}


@pytest.mark.parametrize(
    "question",
    [
        "What must change in the italy spec for Japan?",
        "Can I sell the kettle in the Japanese market?",
        "Is the kettle GDPR compliant?",
        "What changes does italy-111 need for the US?",
    ],
)
async def test_another_products_file_or_another_markets_rules_are_not_the_rules(question):
    assert await roles(question) == {SPEC: "subject"}


@pytest.mark.parametrize(
    "question",
    [
        "Compare italy-111 and japan-111",
        "Which is cheaper, italy-111 or japan-111?",
        "What do the australia rules require of the plug?",
        "Which standards does the kettle comply with?",
        "Does the kettle comply with CEI 23-50?",
        "Did the kettle meet its sales target?",
        "When does the committee meet?",
        "Is it legal to jaywalk in Australia?",
        "Can I use my phone in Japan?",
        "How do I change the filter in the kettle?",
        "Do I need to change the filter in the kettle?",
        "Does a 3 kW toaster meet the australia rules?",
    ],
)
@pytest.mark.parametrize("ticked", [[], [SPEC]])
async def test_other_questions_keep_their_usual_plan(question, ticked):
    assert await roles(question, ticked=ticked) == {}


@pytest.mark.parametrize(
    "question",
    [
        "Can I use it in the rain?",
        "Will it work for a family of four?",
        "Did revenue meet the target?",
        "Does the company meet its debt obligations?",
        "Can we meet demand in Japan?",
        "Is the kettle sold in Japan?",
        "Does it mention a data breach?",
        "What happens if I violate the australia rules?",
        "What are the requirements that must be met in the australia rules?",
        "Does a toaster comply with the australia rules?",
    ],
)
@pytest.mark.parametrize("ticked", [[SPEC], [SPEC, RULES]])
async def test_ticked_rules_do_not_turn_other_questions_into_checks(question, ticked):
    assert await roles(question, ticked=ticked) == {}


async def test_two_markets_rules_are_compared_as_equals():
    files = MemoryLibrary({RULES: [TEXT], "japan-rules.pdf": [TEXT]})
    assert await roles("Compare the japan rules with the australia rules", library=files) == {}


async def test_two_contracts_are_compared_as_equals_unless_one_is_to_meet_the_other():
    files = MemoryLibrary({"offer-a.pdf": [CONTRACT.format(5)], "offer-b.pdf": [CONTRACT.format(9)]})
    assert await roles("Compare offer-a.pdf and offer-b.pdf", library=files) == {}
    found = await roles("Does offer-b.pdf satisfy offer-a.pdf?", library=files)
    assert found == {"offer-b.pdf": "subject", "offer-a.pdf": "rules"}


async def test_a_follow_up_moves_to_another_market_or_takes_up_new_rules():
    files = MemoryLibrary(EXAMPLES)
    first = await ask("What must change in italy-111 for Australia?", library=files)
    assert first.result.comparison.rules is None
    assert await roles("and for Japan?", library=files, after=[first]) == {SPEC: "subject"}
    files.add(RULES, [TEXT])
    assert await roles("try again", library=files, after=[first]) == {SPEC: "subject", RULES: "rules"}


async def test_rules_that_were_not_named_and_may_not_apply_come_with_a_warning():
    planning = await planned("What must change in japan-111 for Australia?", library=library())
    assert planning.warnings == [f"{RULES} was taken as the rules. Check that they apply."]
