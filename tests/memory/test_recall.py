import uuid

import pytest

from footnoter.core.results import Plan, PlannedDocument, Request, Result
from footnoter.memory import keeping
from footnoter.memory.forgetting import forget
from footnoter.memory.recall import Recaller
from footnoter.memory.summary import MOST_CHARACTERS, summarise
from footnoter.store import memories, runs
from tests.support.embedder import WordEmbedder


@pytest.fixture
def database(database):
    with database.writing() as db:
        runs.add_conversation(db, "me", "chat", "Chat")
    return database


def say(database, *messages, answer="Yes.", documents=()):
    with database.writing() as db:
        for message in messages:
            id, plan = str(uuid.uuid4()), Plan(question=message, documents=documents, source="llm")
            result = Result(
                run_id=id,
                conversation_id="chat",
                status="answered",
                answer=answer,
                plan=plan,
                provider="p",
                model=None,
            )
            runs.add_run(db, "me", id, "chat", Request(query=message).model_dump_json())
            runs.update_run(db, id, result=result.model_dump_json())
            keeping.keep(db, "me", "chat", id, message)


def recalled(database, message, owner="me", embedder=None):
    found = Recaller(database, embedder).recall(owner, message, "now")
    return [item.text + item.answer for item in (*found.facts, *found.turns)]


def summary(database):
    with database.writing() as db:
        summarise(db, "chat", 1)
        return memories.summary_of(db, "chat")


def test_only_what_bears_on_a_message_is_recalled_and_only_for_its_owner(database):
    say(database, "I'm vegetarian", "My sister lives in Rome", "My dog's name is Rex")
    assert recalled(database, "Suggest a dinner") == ["I'm vegetarian"]
    for message in ("Who founded Rome?", "Where do I live?", "What's my name?"):
        assert recalled(database, message) == []
    assert recalled(database, "What do you know about me?", owner="you") == []


@pytest.mark.parametrize(
    ("older", "newer", "both_stand"),
    [
        ("I fly from Lisbon", "My home airport is Porto", False),
        ("I'm vegetarian", "I'm not vegetarian any more", False),
        ("I like coffee", "I hate coffee", False),
        ("I live in Porto", "I moved to Oslo", False),
        ("Our VAT number is 1", "Remember that our new VAT number is 2", False),
        ("I live in Porto", "I don't live in Paris", True),
        ("I'm allergic to nuts", "I'm allergic to eggs", True),
        ("I'm a nurse", "I'm a father", True),
        ("I'm a nurse", "I'm a keen cyclist", True),
        ("I'm a nurse", "I'm a biologist", False),
        ("My name is Ana", "I'm Xhosa", True),
        ("My name is Ana", "Call me Bea", False),
        ("I'm Duncan", "I'm Irish", True),
        ("I'm Irish", "I'm Catholic", True),
        ("I live in Porto", "I live in a flat", True),
        ("I live in Porto", "I live in a flat in Oslo", False),
        ("I live in Porto", "My home is small", True),
        ("I live in Porto", "Remember that I live in Oslo if it is summer", True),
        ("I fly from Lisbon", "I fly from time to time", True),
        ("My allergy is peanuts", "My allergy is shellfish", True),
        ("My car is a Tesla", "My car is red", True),
        ("My car is a Tesla", "My car is a Fiat", False),
        ("My car is blue", "My car is red now", False),
        ("My favourite colour is blue", "My favourite colour is red", False),
    ],
)
def test_a_newer_fact_replaces_only_one_that_it_contradicts(database, older, newer, both_stand):
    say(database, older, newer)
    newest, *rest = recalled(database, "What do you know about me?")
    assert newest in newer and rest == [older] * both_stand


def test_a_forgotten_fact_leaves_its_turn_the_summary_and_the_index(database):
    say(
        database,
        "I fly from Lisbon. Find a flight to Rome.",
        "I fly from Porto",
        "Who wrote Emma?",
        "And when?",
    )
    assert "Lisbon" in str(summary(database))
    with database.writing() as db:
        forget(db, "me", memories.newest(db, "me", kind="fact"))
        assert memories.summary_of(db, "chat") == []
        index = "words FROM memory_words" if database.is_shared else "block FROM memory_words_data"
        assert "lisbon" not in str(db.exec_driver_sql(f"SELECT {index}").all())
    assert [line["asked"] for line in summary(database)] == ["Who wrote Emma?"]
    assert recalled(database, "What did I ask you about Rome?") == []


def test_a_question_is_answered_from_memory_only_by_a_fact_that_settles_it(database):
    say(database, "I fly from Lisbon", "Remember that the board meets on Tuesdays")
    purposes = {
        "When does the board meet?": "asking",
        "Going by what I told you, where do I fly from?": "asking",
        "When is my flight?": "perhaps_asking",
        "Who flies from Lisbon?": "other",
        "Where do I eat in Rome?": "other",
    }
    assert {q: Recaller(database, None).recall("me", q, "now").purpose for q in purposes} == purposes


def test_a_fact_can_be_forgotten_by_asking(database):
    say(database, "I fly from Lisbon", "I'm vegan", "Forget that I fly from Lisbon", "Who wrote Emma?")
    assert recalled(database, "What do you know about me?") == ["I'm vegan"]
    assert "Lisbon" not in str(summary(database))


def test_documents_and_passwords_reach_no_summary_and_no_recalled_turn(database):
    lease = PlannedDocument(id="d", filename="lease.pdf", reason="named")
    say(database, "How much is the rent?", answer="The rent is 913.", documents=[lease])
    say(database, "Is the password hunter2 strong?", "Who wrote Emma?")
    assert summary(database) == [{"asked": "How much is the rent?", "answered": "", "about_documents": True}]
    assert recalled(database, "What did I ask you about?") == ["Who wrote Emma?", "How much is the rent?"]
    assert recalled(database, "What did you tell me about the rent?") == []


def test_the_summary_and_the_number_of_memories_are_bounded(database, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_TURNS", 10)
    say(database, *(f"Explain rule {n} " + "at length " * 30 for n in range(30)), answer="It is so. " * 50)
    lines = summary(database)
    assert sum(len(line["asked"] + line["answered"]) for line in lines) <= MOST_CHARACTERS
    assert "rule 0" in lines[0]["asked"] and "rule 28" in lines[-1]["asked"]
    with database.reading() as db:
        assert len(memories.newest(db, "me")) == 10


def test_memories_are_embedded_once_and_again_for_another_model(database):
    say(database, "I collect radios")
    first, second = WordEmbedder("first"), WordEmbedder("second")
    first.embed_passages, second.embed_passages = first.embed_queries, second.embed_queries
    for embedder in (first, first, second):
        assert recalled(database, "What do I collect?", embedder=embedder) == ["I collect radios"]
    assert first.seen.count("I collect radios") == second.seen.count("I collect radios") == 1


def test_a_forgotten_fact_does_not_return_through_a_turn_that_was_shown_its_turn(database):
    say(database, "I fly from Lisbon. Find a flight to Rome.")
    say(database, "Plan the trip we discussed", answer="Leave Lisbon on Monday.")
    say(database, "Who wrote Emma?")
    with database.writing() as db:
        _, later, first = memories.newest(db, "me", kind="turn")
        memories.link(db, "me", later.run_id, [first.id])
    assert "Lisbon" in str(recalled(database, "What did you tell me about the trip?"))
    with database.writing() as db:
        forget(db, "me", memories.newest(db, "me", kind="fact"))
    assert recalled(database, "What did you tell me about the trip?") == []
    assert recalled(database, "What did I ask you about?") == ["Who wrote Emma?"]


def test_a_forgotten_fact_does_not_return_through_a_follow_up_that_saw_it_in_the_history(database):
    say(database, "What is Portugal's capital?", answer="Lisbon.")
    say(database, "I fly from Lisbon. Find a flight to Rome.")
    say(database, "And how long is the trip?", answer="From Lisbon it takes three hours.")
    say(database, "Who wrote Emma?", "Thanks")
    assert "Lisbon" in str(recalled(database, "What did you tell me about the trip?"))
    with database.writing() as db:
        forget(db, "me", memories.newest(db, "me", kind="fact"))
        assert len(memories.withheld_runs(db, "chat")) == 2
    assert recalled(database, "What did you tell me about the trip?") == []
    assert [line["asked"] for line in summary(database)] == ["What is Portugal's capital?", "Who wrote Emma?"]


@pytest.mark.parametrize(
    ("request_", "gone"),
    [
        ("Forget that I have a dog", {"I have a dog"}),
        ("Forget my dog", {"I have a dog", "My dog is called Rex"}),
        ("Forget that the boiler is in the loft", {"the boiler is in the loft"}),
        ("Forget that boiler", set()),
    ],
)
def test_forgetting_takes_what_is_named_and_no_more(database, request_, gone):
    say(database, "I have a dog", "My dog is called Rex", "Remember that the boiler is in the loft")
    before = set(recalled(database, "What do you know about me?"))
    say(database, request_)
    assert before - set(recalled(database, "What do you know about me?")) == gone


def test_a_fact_that_is_too_long_is_refused_in_words(database):
    found = Recaller(database, None).recall("me", f"Remember that the list is {'long ' * 70}", "now")
    assert found.purpose == "overlong"
