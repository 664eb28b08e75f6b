"""With the real openai SDK."""

import json
from contextlib import closing
from http.client import HTTPConnection

import openai
import pytest

from footnoter.core.events import AnswerDelta, AnswerReset
from footnoter.core.results import Result
from footnoter.server.completions.replies import Reply as Completion
from tests.support.accounts import new_user
from tests.support.app import WAIT_SECONDS, Held, ok, problem
from tests.support.library import KETTLE
from tests.support.model import plan_reply
from tests.support.providers import Reply
from tests.support.tooling import native_call

WARRANTY = "how long is the warranty in my italy document?"


def sdk(api, key="anything"):
    return openai.OpenAI(base_url=str(api.base_url.join("/v1")), api_key=key, timeout=WAIT_SECONDS)


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def complete(client, *texts, model="footnoter", **options):
    return client.chat.completions.create(model=model, messages=chat(*texts), **options)


def text_of(completion):
    return completion.choices[0].message.content


def refusal(kind, code):
    return pytest.raises(kind, check=lambda error: error.code == code)


def conversations(api):
    return [each["id"] for each in ok(api.get("/conversations"))["conversations"]]


def test_a_chat_gets_its_footnotes_and_stays_one_conversation(api, llm):
    api.upload("Italy-111.pdf", *KETTLE)
    client = sdk(api)
    ids = [model.id for model in client.models.list()]
    assert (
        ids[0] == "footnoter" and "footnoter/compatible/other-model" in ids and "footnoter/openai" not in ids
    )
    assert client.models.retrieve("footnoter/extractive").id == "footnoter/extractive"

    script = (plan_reply("internal_agent"), "The warranty lasts 24 months [7]. It also covers flood damage.")
    llm.will_say(*script)
    whole = client.chat.completions.create(
        model="footnoter/compatible/other-model",
        messages=[
            {"role": "system", "content": "Be a pirate."},
            {"role": "developer", "content": [{"type": "text", "text": "Be brief."}]},
            {"role": "user", "content": [{"type": "text", "text": WARRANTY}]},
        ],
        tools=[{"type": "function", "function": {"name": "theirs"}}],
        temperature=0.3,
        top_p=0.5,
        extra_body={"selected_documents": ["Italy-111.pdf"], "unheard_of": 1},
    )
    first, result = text_of(whole), whole.footnoter
    assert first.startswith("The warranty lasts 24 months. [1] It also covers flood damage. ‡")
    assert first.endswith("**Sources**\n\n- [1] Italy-111.pdf, page 3: “The warranty lasts 24 months.”")
    assert all(first[claim["start"] : claim["end"]] == claim["text"] for claim in result["claims"])
    assert result["citations"][0]["boxes"] and whole.usage.total_tokens > whole.usage.prompt_tokens > 0
    assert (llm.calls[-1]["model"], llm.calls[-1]["temperature"]) == ("other-model", 0.3)

    # The same again as a follow-up, through the SDK's accumulating helper.
    llm.will_say(*script)
    options = {"messages": chat(WARRANTY, first, WARRANTY), "stream_options": {"include_usage": True}}
    with client.chat.completions.stream(model="footnoter", **options) as stream:
        chunks = [event.chunk for event in stream if event.type == "chunk"]
        assert text_of(stream.get_final_completion()) == first
    assert chunks[-1].choices == [] and chunks[-1].usage.total_tokens > 0
    assert chunks[-2].choices[0].finish_reason == "stop" and chunks[-2].footnoter["citations"]
    assert conversations(api) == [result["conversation_id"]]

    # An edited history is another conversation, which holds the answer without its sources.
    quoting = {"model": "extractive", "extra_body": {"selected_documents": ["Italy-111.pdf"]}}
    branch = complete(client, "Edited", first, "Who won the chess olympiad?", **quoting)
    assert branch.footnoter["status"] == "not_found" and text_of(branch) == branch.footnoter["answer"]
    turns = ok(api.get(f"/conversations/{branch.footnoter['conversation_id']}"))["turns"]
    assert (turns[0]["query"], turns[0]["result"]["answer"]) == ("Edited", result["answer"])
    with refusal(openai.NotFoundError, "unknown_document"):
        complete(client, "Other", "Yes", "And?", extra_body={"selected_documents": ["absent.pdf"]})
    assert len(conversations(api)) == 2

    picture = [{"type": "text", "text": "hello"}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    assert "Only the message's text was read" in text_of(complete(client, picture, model="extractive"))


def test_a_draft_that_is_taken_back_never_becomes_content():
    reply = Completion("run", "footnoter", "http://localhost", [], include_usage=False)
    draft = [AnswerDelta(text="It is 9 kg."), AnswerReset(), AnswerDelta(text="Not found.")]
    result = Result(
        run_id="run", conversation_id="c", status="not_found", answer="Not found.", provider="p", model=None
    )
    sent = b"".join([reply.opening(), *map(reply.meanwhile, draft), reply.ending(result)]).decode()
    *chunks, done = [frame.removeprefix("data: ") for frame in sent.strip().split("\n\n")]
    deltas = [json.loads(chunk)["choices"][0]["delta"] for chunk in chunks]
    assert (
        "".join(delta.get("content", "") for delta in deltas) == text_of(reply.whole(result)) == "Not found."
    )
    assert (
        "".join(delta.get("reasoning_content", "") for delta in deltas) == "Draft: It is 9 kg.\n\nNot found."
    )
    assert done == "[DONE]"


def test_no_line_of_a_stream_is_too_long_for_aiohttp():
    reply = Completion("run", "footnoter", "http://localhost", [], include_usage=False)
    answer = "Een lange regel.\n" * 10_000
    result = Result(
        run_id="run", conversation_id="c", status="answered", answer=answer, provider="p", model=None
    )
    *_, last, _ = lines = reply.ending(result).strip().split(b"\n\n")
    assert max(map(len, lines)) < 2**17
    assert json.loads(last.removeprefix(b"data: "))["footnoter"]["run_id"] == "run"


def test_failures_are_raised_and_hanging_up_cancels(api, llm):
    client = sdk(api)
    broken = Reply({"error": {"message": "out of order"}}, 500)
    llm.will_say(plan_reply("external_agent"), broken)
    with pytest.raises(openai.InternalServerError, match="out of order") as raised:
        complete(client, "Why is the sky blue?")
    assert raised.value.body["run_id"] and len(conversations(api)) == 1, "The SDK must not retry."
    llm.will_say(plan_reply("external_agent"), broken)
    with pytest.raises(openai.APIError, match="out of order"):
        list(complete(client, "Why is the sea blue?", stream=True))

    def ended():
        (turn,) = ok(api.get(f"/conversations/{conversations(api)[0]}"))["turns"]
        return api.events(turn["result"]["run_id"])[-1]["result"]["status"]

    llm.will_say(plan_reply("external_agent"), held := Held("Grass is green because"))
    with complete(client, "Why is grass green?", stream=True) as stream:
        next(c for c in stream if "Grass" in getattr(c.choices[0].delta, "reasoning_content", ""))
    assert held.ended.wait(WAIT_SECONDS) and ended() == "cancelled"

    llm.will_say(plan_reply("external_agent"), held := Held("Snow is"))
    body = json.dumps({"messages": chat("Why is snow white?")})
    with closing(HTTPConnection(api.base_url.host, api.base_url.port)) as connection:
        connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
        assert held.reached.wait(WAIT_SECONDS)
    assert held.ended.wait(WAIT_SECONDS) and ended() == "cancelled"

    with refusal(openai.NotFoundError, "model_not_found"):
        complete(client, "hello", model="gpt-4o")
    for texts in ([], ["hello", "Hi"], [" "], ["x" * 20_001]):
        with pytest.raises(openai.BadRequestError, match=r"messages|message may"):
            complete(client, *texts)
    assert problem(api.post("/v1/embeddings")) == (404, "unknown_route")
    assert problem(api.post("/v1/chat/completions", content=b" " * 3_000_000)) == (413, "too_large")


def test_a_key_signs_in_and_an_approval_is_made_elsewhere(post, open_app, llm):
    api = open_app(FOOTNOTER_AUTH="accounts")
    with refusal(openai.AuthenticationError, "invalid_api_key"):
        sdk(api).models.list()
    ann = new_user(api, "ann", admin=True)
    client, request = (
        sdk(api, ok(ann.post("/keys", json={"name": "chat"}))["key"]),
        "Send Bob a letter saying Hi",
    )
    llm.will_say(native_call("send_letter", to="Bob", text="Hi"))
    chunks = list(complete(client, request, stream=True, extra_body={"domain": "post"}))
    text, paused = "".join(c.choices[0].delta.content or "" for c in chunks), chunks[-1].footnoter
    assert f"<{api.base_url.join('/')}#/c/{paused['conversation_id']}>" in text and '"to": "Bob"' in text
    assert post.letters == []

    llm.will_say("The letter was posted.")
    assert ok(ann.decide(paused, "approve"))["status"] == "answered" and len(post.letters) == 1
    complete(client, request, text, "thanks", model="extractive")
    assert conversations(ann) == [paused["conversation_id"]]
