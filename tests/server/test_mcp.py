import asyncio

from tests.support.accounts import new_user
from tests.support.app import WAIT_SECONDS, Held, ok, problem
from tests.support.library import KETTLE
from tests.support.mcp_client import ACCEPT, called, mcp_client, refused, rpc
from tests.support.model import plan_reply
from tests.support.tooling import native_call


async def test_each_user_lists_searches_reads_and_asks_their_own_behind_a_proxy(open_app):
    api = open_app(FOOTNOTER_AUTH="accounts", FOOTNOTER_PROVIDER="extractive")
    ann, bob = new_user(api, "ann"), new_user(api, "bob", admin=True)
    document = ann.upload("Italy-111.pdf", *KETTLE)
    assert problem(api.post("/mcp", json=rpc("tools/list"), headers=ACCEPT)) == (401, "not_signed_in")
    unintroduced = ann.post("/mcp", json=rpc("tools/list"), headers=ACCEPT)
    assert "read_document" in unintroduced.text and "mcp-session-id" not in unintroduced.headers
    assert problem(ann.get("/mcp", headers=ACCEPT)) == (405, "method_not_allowed")
    assert problem(ann.post("/mcp", content=iter([b" " * 3_000_000]), headers=ACCEPT)) == (413, "too_large")

    for mode in ("auto", "legacy"):
        async with mcp_client(ann, mode, Host="footnoter.example") as hers, mcp_client(bob, mode) as his:
            tools = (await hers.list_tools()).tools
            assert [t.name for t in tools if not t.annotations.read_only_hint] == ["ask"] and len(tools) == 4
            for tool in tools:
                assert tool.output_schema and all(
                    map(_is_described, tool.input_schema["properties"].values())
                )
            assert [d["id"] for d in (await called(hers, "list_documents"))["documents"]] == [document["id"]]
            assert (await called(hers, "search_documents", query="warranty"))["results"][0]["page"] == 3
            read = await called(hers, "read_document", document="Italy-111.pdf", pages=2)
            assert "2200 W" in read["pages"][0]["text"] and (len(read["pages"]), read["next_page"]) == (2, 3)
            assert "pages 1 to 3" in await refused(hers, "read_document", document=document["id"], page=9)

            steps = []

            async def note(progress, total, message, steps=steps):
                steps.append((progress, message))

            asked = await hers.call_tool(
                "ask", {"question": "How long is the warranty?"}, progress_callback=note
            )
            answer = asked.structured_content
            assert (
                answer["citations"][0]["page"] == 3 and "- [1] Italy-111.pdf, page 3" in asked.content[0].text
            )
            assert steps[:2] == [(1, "Planning"), (2, "Asking internal_agent")]

            assert (await called(his, "list_documents"))["documents"] == []
            assert (await called(his, "search_documents", query="warranty"))["results"] == []
            assert "unknown_document" in await refused(his, "read_document", document=document["id"])
            assert "unknown_document" in await refused(his, "ask", question="So?", documents=[document["id"]])
            hers_id = answer["conversation_id"]
            assert "unknown_conversation" in await refused(
                his, "ask", question="So?", conversation_id=hers_id
            )


def _is_described(parameter):
    return bool(parameter.get("description"))


async def test_a_caller_cannot_approve_and_one_that_leaves_cancels(post, api, llm):
    async with mcp_client(api) as client:
        llm.will_say(plan_reply("post_agent"), native_call("send_letter", to="Bob", text="Hello"))
        paused = await called(client, "ask", question="Send a letter to Bob saying Hello")
        assert (
            paused["status"] == "needs_approval" and f"/#/c/{paused['conversation_id']}" in paused["answer"]
        )
        llm.otherwise = "Approved."
        await client.call_tool(
            "ask", {"question": "Yes, I approve", "conversation_id": paused["conversation_id"]}
        )
        assert post.letters == [] and ok(api.get(f"/runs/{paused['run_id']}"))["status"] == "needs_approval"

    llm.will_say(plan_reply("external_agent"), held := Held("Grass is"))
    call = rpc("tools/call", name="ask", arguments={"question": "Why is grass green?"})
    with api.stream("POST", "/mcp", json=call, headers=ACCEPT):
        assert await asyncio.to_thread(held.reached.wait, WAIT_SECONDS)
    assert await asyncio.to_thread(held.ended.wait, WAIT_SECONDS)
